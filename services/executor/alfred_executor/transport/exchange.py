"""The result of sending one HTTP request."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class HttpExchange:
    sent: bool = False
    """False only if not a byte of the request left this process."""
    stale: bool = False
    """The time by which sending had to begin was missed."""
    status: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """By lower-case name."""
    content: bytes = field(default=b"", repr=False)
    too_large: bool = False
    fault: str | None = None
    """Why there is no reply, or no whole one."""
