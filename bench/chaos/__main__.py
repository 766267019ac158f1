"""Faults under load, judged from the API's own log. Exits 1 if a guarantee was broken."""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from bench.chaos.judge import Evidence, judge
from bench.chaos.report import report
from bench.chaos.scenarios import CLUSTER, FULL, SHORT
from bench.chaos.storm import run
from tools.processes import LaunchError, exit_on_signals


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="fixes the requests and the faults")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--short", action="store_true", help="the version that the tests run")
    which.add_argument("--cluster", action="store_true", help="three brokers, SCRAM and PgBouncer")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a run that passes")
    options = parser.parse_args()
    exit_on_signals()
    # The replicas inherit the environment, and must not reach the user's model or blob store.
    for name in [name for name in os.environ if name.startswith("ALFRED_")]:
        del os.environ[name]
    folder, began = Path(tempfile.mkdtemp(prefix="alfred-chaos-")), time.monotonic()

    def tell(line: str) -> None:
        print(f"{time.monotonic() - began:4.0f} s  {line}", file=sys.stderr, flush=True)

    tell(f"logs in {folder}")
    scenario = SHORT if options.short else CLUSTER if options.cluster else FULL
    evidence = run(scenario, options.seed, folder, tell=tell)
    violations = judge(evidence)
    print(report(evidence, violations))
    verdict = "FAILED" if violations else "Passed"
    print(f"{verdict} with seed {options.seed}, in {time.monotonic() - began:.0f} s.")
    if violations or options.keep:
        _save(evidence, folder)
        print(f"The services' logs, the API's log, the faults and the results are in {folder}.")
    else:
        shutil.rmtree(folder)
    return 1 if violations else 0


def _save(evidence: Evidence, folder: Path) -> None:
    files = {
        "calls": [json.dumps(asdict(call)) for call in evidence.calls],
        "faults": [json.dumps(asdict(strike)) for strike in evidence.strikes],
        "results": [r.model_dump_json() for history in evidence.results.values() for r in history],
        "dead-letters": [letter.model_dump_json() for letter in evidence.dead_letters],
    }
    for name, lines in files.items():
        (folder / f"{name}.jsonl").write_text("".join(f"{line}\n" for line in lines), "utf-8")


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LaunchError as error:
        sys.exit(str(error))
