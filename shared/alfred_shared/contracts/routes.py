"""The planner's result: the calls that an intent needs, before any value is known."""

from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.calls import Endpoint, Part
from alfred_shared.contracts.fields import WantedField


class RouteCall(Model):
    name: str
    """Its name in the recipe, else the operation id."""
    endpoint: Endpoint
    write: bool
    schemas: dict[Part, str] = {}
    """Hashes among the `schemas` blobs, without the profile's fixed parameters and credentials."""
    file: str | None = None
    """Pointer to where the body takes a file; empty if the body is the file."""
    body_optional: bool = False
    """The spec lets the call go without its body."""
    when: str | None = None
    each: str | None = None
    optional: bool = False
    expect: str | None = None
    """These four are the recipe's."""
    per_row: tuple[Part, ...] = ()
    """With `each`, the parts whose schema is a list with an item for each call."""
    if_omitted: dict[Part, dict[str, str]] = {}
    """For a write: what the spec says it means to leave out an optional property, by name."""


class Route(Model):
    api: str
    name: str
    """The operation id or the recipe's name."""
    base_url: str
    """The profile's, else the spec's. Empty for Python tools."""
    calls: tuple[RouteCall, ...]
    helpers: dict[str, RouteCall] = {}
    """By operation id: what its look-ups, creations and confirmations call."""
    wanted: tuple[WantedField, ...] = ()
    """What to read from the documents or, without any, from the intent."""
