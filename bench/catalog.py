"""Time from a cold start until a spec is ready to route, beside `FastMCP.from_openapi`.

    python -m bench.catalog SPEC... [--repeat 3] [--no-peer]

Each measurement is a new process, and counts its CPU time, imports included, and its peak memory.
Alfred loads the spec, builds its index, routes one intent and resolves the best operation. It
keeps no cache on disk. FastMCP builds its server and lists its tools, which is what a model needs
in order to route. It is installed on first use into a virtual environment under `.cache/`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PEER = Path(__file__).parents[1] / ".cache" / "fastmcp"

_ALFRED = """
import sys
from alfred_operator.catalog import load_catalog
from alfred_operator.planning.allowed_operations import Menu
from alfred_shared.config.profiles import Profile

profile = Profile(spec=sys.argv[1])
catalog = load_catalog(profile)
found = Menu(profile, catalog).index().route("create a new invoice or issue")
catalog.operation(found.candidates[0].operation.id)
"""
_FASTMCP = """
import asyncio, json, sys
from fastmcp import FastMCP

data = open(sys.argv[1], "rb").read()
if sys.argv[1].endswith(".json"):
    spec = json.loads(data)
else:
    import yaml
    spec = json.loads(json.dumps(yaml.load(data, yaml.CSafeLoader), default=str))
assert asyncio.run(FastMCP.from_openapi(spec).list_tools())
"""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    megabytes: float


def measure(python: str, program: str, spec: Path, repeat: int) -> Cost | None:
    """The median, or None if the program fails on this spec."""
    seconds, peaks = [], []
    quiet = os.environ | {"FASTMCP_CHECK_FOR_UPDATES": "off"}
    for _ in range(repeat):
        command = [python, "-c", program, str(spec)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=quiet) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            return None
        seconds.append(usage.ru_utime + usage.ru_stime)
        peaks.append(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
    return Cost(round(statistics.median(seconds), 3), round(statistics.median(peaks)))


def peer_python() -> str:
    python = PEER / "bin" / "python"
    if not (PEER / "bin" / "fastmcp").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, PEER], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", str(python), "fastmcp"]
        subprocess.run([*uv, *install], check=True)
    return str(python)


def main() -> None:
    parser = argparse.ArgumentParser(description="Cold start on a spec, beside FastMCP.")
    parser.add_argument("specs", nargs="+", type=Path, metavar="SPEC")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    peer = None if options.no_peer else peer_python()
    for spec in options.specs:
        ours = measure(sys.executable, _ALFRED, spec.absolute(), options.repeat)
        theirs = measure(peer, _FASTMCP, spec, options.repeat) if peer else None
        record = {
            "spec": spec.name,
            "alfred": ours and vars(ours),
            "fastmcp": theirs and vars(theirs),
            "times_sooner": ours and theirs and round(theirs.cpu_seconds / ours.cpu_seconds, 1),
        }
        print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main()
