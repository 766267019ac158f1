"""Reading a spec's nodes, any of which may have the wrong type."""

from alfred_shared.contracts.base_model import Json


class SpecError(Exception):
    """A part of the spec cannot be used. The message says why, as the end of a sentence."""


class Unsupported(SpecError):
    """The spec is sound, but asks for something that Alfred cannot send."""


def as_dict(node: Json) -> dict[str, Json]:
    return node if isinstance(node, dict) else {}


def as_list(node: Json) -> list[Json]:
    return node if isinstance(node, list) else []


def as_text(node: Json) -> str:
    return "" if node is None or isinstance(node, dict | list) else str(node)


def is_true(node: Json) -> bool:
    """Return whether a node is true, also in the YAML 1.1 spellings that many specs use."""
    return node is True or (isinstance(node, str) and node.lower() in ("true", "yes", "on"))
