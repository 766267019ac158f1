"""Folders in the user's cache that are named by their inputs and built once."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from tools.programs import CACHE


def digest(*inputs: str | Path) -> str:
    """Return a short hash of the given texts and files."""
    parts = (each.read_bytes() if isinstance(each, Path) else each.encode() for each in inputs)
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def cached_folder(name: str, key: str, build: Callable[[Path], object]) -> Path:
    """Return the folder for a key. `build` fills it unless an earlier call has finished that."""
    folder = CACHE / "evals" / f"{name}-{key}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / ".complete").touch()
    return folder
