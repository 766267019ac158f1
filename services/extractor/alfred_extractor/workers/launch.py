"""Starts worker processes. It imports next to nothing, so a command can call it first of all."""

import os
import socket
import subprocess
import sys
from typing import NamedTuple

# Workers open strangers' files, so they get no variable that could hold a secret.
_PASSED_ON = ("PATH", "HOME", "TMPDIR", "LANG", "LC_", "PYTHON", "LD_LIBRARY_PATH")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Launched(NamedTuple):
    process: "subprocess.Popen[bytes]"
    channel: socket.socket


_early: list[Launched] = []


def start_early() -> None:
    """Let a worker load while this process still does. The first pool to need one adopts it."""
    if not _early:
        _early.append(_start())


def launch() -> Launched:
    return _early.pop() if _early else _start()


def _start() -> Launched:
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "alfred_extractor.workers.main"],
            stdin=theirs.fileno(),
            # The libraries' complaints quote the document.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={k: v for k, v in os.environ.items() if k.startswith(_PASSED_ON)} | _ONE_THREAD,
            # Ctrl-C is for the parent, which lets the file in hand finish.
            start_new_session=True,
        )
    return Launched(process, ours)
