"""The definitions of functions that an LLM may propose to call."""

import hashlib
import re
from dataclasses import dataclass, field

from alfred_shared.contracts.base_model import Json

MAX_TOOLS = 128
MAX_NAME = 64
_HASH_LENGTH = 10
_PLAIN = re.compile(rf"[A-Za-z_][A-Za-z0-9_-]{{0,{MAX_NAME - 1}}}")


@dataclass(frozen=True)
class ToolDefinition:
    name: str
    """From `tool_name`."""
    description: str = ""
    parameters: Json = field(default_factory=dict)
    """Any JSON Schema of an object. The client sends a copy that its provider accepts."""
    budget: int = 6000
    """Characters that this copy may take."""


def tool_name(name: str) -> str:
    """Return a name that every provider accepts. It is stable, so stored chats stay valid."""
    if _PLAIN.fullmatch(name):
        return name
    stem = "_".join(re.findall(r"[A-Za-z0-9]+", name))
    if not stem[:1].isalpha():
        stem = f"op_{stem}"
    mark = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:_HASH_LENGTH]
    return f"{stem[: MAX_NAME - _HASH_LENGTH - 1]}_{mark}"
