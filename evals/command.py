"""Runs the `alfred` command as a new user would: embedded, and in an empty folder."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tools.processes import LaunchError

Json = dict[str, Any]

ALFRED = (sys.executable, "-m", "alfred")


def environment(folder: Path) -> dict[str, str]:
    """Return the variables of an Alfred that keeps its state in the folder."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("ALFRED_")
    }
    return inherited | {"ALFRED_HOME": str(folder / "home"), "ALFRED_LLM": "none"}


def alfred(
    folder: Path, *arguments: str | Path, stdin: str = "", results: int, llm: Mapping[str, str] = {}
) -> list[Json]:
    """Return the command's JSON lines. Raise LaunchError unless there are as many as expected."""
    done = subprocess.run(
        [*ALFRED, *arguments, "--json"],
        cwd=folder,
        env=environment(folder) | dict(llm),
        input=stdin.encode(),
        capture_output=True,
    )
    lines = done.stdout.splitlines()
    if len(lines) != results:
        problem = f"alfred {arguments[0]} gave {len(lines)} results, not {results}"
        raise LaunchError(f"{problem}:\n{done.stderr.decode()[-3000:]}")
    return [json.loads(line) for line in lines]
