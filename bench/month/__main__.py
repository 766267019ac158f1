"""Mails a generated quarter through Dovecot into Celerp, and judges Celerp's ledger.

Exits 1 if the ledger is wrong, or if too little of months 2 and 3 was booked untouched.
"""

import argparse
import asyncio
import os
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from alfred_shared.config.settings import Settings
from alfred_shared.telemetry.logs import configure_logging
from bench.month.firm import run_quarter
from bench.month.quarter import FULL, SHORT
from bench.month.report import GOAL, counted, report, untouched
from tools.infra import infra
from tools.processes import LaunchError, exit_on_signals
from tools.servers import celerp, dovecot

_TOKEN_MINUTES = 15


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.month", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="fixes the documents")
    parser.add_argument("--short", action="store_true", help="the version that the tests run")
    parser.add_argument("--hurry", action="store_true", help="do not wait for a token to expire")
    parser.add_argument("--keep", action="store_true", help="keep the files of a run that passes")
    options = parser.parse_args()
    exit_on_signals()
    # The services must not reach the user's LLM, database or blob store.
    for name in [name for name in os.environ if name.startswith("ALFRED_")]:
        del os.environ[name]
    folder, began = Path(tempfile.mkdtemp(prefix="alfred-month-")), time.monotonic()
    configure_logging(Settings(log_level="warning"))

    def tell(line: str) -> None:
        print(f"{time.monotonic() - began:4.0f} s  {line}", file=sys.stderr, flush=True)

    with ExitStack() as servers:
        env = servers.enter_context(infra(durable=False)).env
        env |= servers.enter_context(celerp.for_tests(token_minutes=_TOKEN_MINUTES))
        env |= servers.enter_context(dovecot.for_tests())
        env |= {"ALFRED_HOME": str(folder / "home"), "ALFRED_KAFKA_PARTITIONS": "2"}
        size = SHORT if options.short else FULL
        wait = 0 if options.hurry or options.short else 60 * (_TOKEN_MINUTES + 1)
        outcome = asyncio.run(
            run_quarter(size, options.seed, env, folder, at_least_seconds=wait, tell=tell)
        )
    print(report(outcome))
    later = counted(outcome)
    passed = not outcome.faults and untouched(outcome, later) >= GOAL * len(later)
    print(f"{'Passed' if passed else 'FAILED'} with seed {options.seed}.")
    if passed and not options.keep:
        shutil.rmtree(folder)
        return 0
    for name, results in (("first", outcome.first), ("last", outcome.last)):
        lines = (f"{result.model_dump_json()}\n" for result in results.values())
        (folder / f"{name}.jsonl").write_text("".join(lines), "utf-8")
    print(f"Each run's first and last result, and the intake's log, are in {folder}.")
    return 0 if passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LaunchError as error:
        sys.exit(str(error))
