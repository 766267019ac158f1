"""Starts worker processes. Has few imports, so a command can use it before all others."""

import os
import socket
import subprocess
import sys
from typing import NamedTuple

# Workers open untrusted files, so they get no variable that could hold a secret.
_PASSED_ON = ("PATH", "HOME", "TMPDIR", "LANG", "LC_", "PYTHON", "LD_LIBRARY_PATH")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_NO_PLUGINS = {"PYDANTIC_DISABLE_PLUGINS": "__all__"}  # Saves a search of all installed packages.
# As `python -m`, but without collecting garbage during the imports. `serve_jobs` resumes it.
_RUN = "import gc, runpy; gc.set_threshold(0); runpy.run_module({!r}, None, '__main__', True)"


class Launched(NamedTuple):
    process: "subprocess.Popen[bytes]"
    channel: socket.socket


_early: dict[str, Launched] = {}


def start_early(module: str) -> None:
    """Start a worker that loads alongside this process. The first pool to need one adopts it."""
    if module not in _early:
        _early[module] = _start(module)


def launch(module: str) -> Launched:
    return _early.pop(module, None) or _start(module)


def _start(module: str) -> Launched:
    passed_on = {k: v for k, v in os.environ.items() if k.startswith(_PASSED_ON)}
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _RUN.format(module)],
            stdin=theirs.fileno(),
            # The libraries' warnings quote the document.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=passed_on | _ONE_THREAD | _NO_PLUGINS,
            # Ctrl-C is for the parent, which lets the current job finish.
            start_new_session=True,
        )
    return Launched(process, ours)
