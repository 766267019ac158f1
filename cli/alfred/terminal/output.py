"""Where output goes: JSON lines on stdout, or text for people."""

import json
import re
import sys
from functools import cache
from typing import TYPE_CHECKING, Any

from alfred_shared.errors import AlfredError

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def emit(record: dict[str, Any]) -> None:
    print(json.dumps(record), flush=True)


def fail(error: AlfredError, *, as_json: bool, **record: Any) -> None:
    """Print an error, with the other keys of its JSON record."""
    if as_json:
        emit({**record, "error": {"code": error.code, "message": error.message}})
    else:
        about = "".join(f"{value}: " for value in record.values())
        print(printable(f"alfred: {about}{error.message}"), file=sys.stderr)


def say(message: str) -> None:
    """Tell the user on stderr how the command is getting on."""
    print(printable(f"alfred: {message}"), file=sys.stderr, flush=True)


def printable(value: object) -> str:
    """Return untrusted text without terminal control characters."""
    return _CONTROL.sub("\ufffd", str(value))


@cache
def console(*, stderr: bool = False) -> "Console":
    """Return a console that does not interpret markup, since documents may contain some."""
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)
