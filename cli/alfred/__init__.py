"""The command, the Python client and the all-in-one composition."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from alfred.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    """Load the client on demand, so that the command starts without it."""
    if name != "Client":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from alfred.client import Client

    return Client
