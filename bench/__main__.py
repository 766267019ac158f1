"""Speed, side by side: `python -m bench [NAME...]`. Exits 1 on a missed goal. Linux only.

Without a name it runs the pipeline's benchmarks, on Kafka and PostgreSQL with fsync, metrics and
traces on, then `extraction` and `cold`. It wants an idle machine.
"""

import argparse
import logging
import os
import subprocess
import sys
import time
import traceback
from collections.abc import Sequence

import uvloop

from bench.pipeline.growth import growth
from bench.pipeline.models import calls, slow
from bench.pipeline.report import Row
from bench.pipeline.scale import scale
from bench.pipeline.scans import scans
from bench.pipeline.wirings import warm_broker, wirings
from tools.infra import Infra, infra
from tools.processes import LaunchError, exit_on_signals

PIPELINE = {each.__name__: each for each in (wirings, slow, scans, calls, growth, scale)}
BY_THEMSELVES = {
    "cold": ["bench.interfaces", "--cold"],
    **{
        name: [f"bench.{name}"] for name in ("extraction", "interfaces", "mapping", "chats", "desk")
    },
}
USUAL = (*PIPELINE, "extraction", "cold")


async def measure(servers: Infra, names: Sequence[str]) -> bool:
    """Whether every goal was met."""
    met = True
    await warm_broker(servers)
    for name in names:
        started = time.monotonic()
        print(f"\n{name}", flush=True)
        try:
            async for line in PIPELINE[name](servers):
                print(line, flush=True)
                met &= line.met if isinstance(line, Row) else True
        except Exception:  # The other benchmarks still give their figures.
            traceback.print_exc()
            met = False
        print(f"({time.monotonic() - started:.0f} s)", flush=True)
    return met


def main() -> int:
    known = [*PIPELINE, *BY_THEMSELVES]
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or USUAL
    if unknown := [name for name in names if name not in known]:
        parser.error(f"{unknown[0]} is not one of {', '.join(known)}")
    exit_on_signals()
    # It reports each partition of a new topic that has no leader yet.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start", flush=True)
    met = True
    if ours := [name for name in names if name in PIPELINE]:
        with infra(tuned=True) as servers:
            met = uvloop.run(measure(servers, ours))
    for name in (name for name in names if name in BY_THEMSELVES):
        print(f"\n{name}", flush=True)
        met &= subprocess.run([sys.executable, "-m", *BY_THEMSELVES[name]]).returncode == 0
    return 0 if met else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LaunchError as error:
        sys.exit(str(error))
