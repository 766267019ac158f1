"""CPU time and memory of a process with its descendants, from /proc."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_TICKS = os.sysconf("SC_CLK_TCK")
_RESET_PEAK = "5"
_TIMES = slice(11, 15)
"""After the name: user and system time, then those of the children that have ended."""


def cpu_seconds(pid: int, *, children: bool = True) -> float:
    ticks = 0
    for member in _family(pid) if children else [pid]:
        with suppress(OSError):
            fields = Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[_TIMES]))
    return ticks / _TICKS


def peak_megabytes(pid: int) -> float:
    pages = (Path(f"/proc/{member}/status").read_text() for member in _family(pid))
    return sum(int(page.partition("VmHWM:")[2].split()[0]) for page in pages) / 1024


def forget_peak(pid: int) -> None:
    for member in _family(pid):
        Path(f"/proc/{member}/clear_refs").write_text(_RESET_PEAK)


def _family(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            yield from _family(int(child))
