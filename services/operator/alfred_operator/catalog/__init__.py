"""What an API offers: the operations of an OpenAPI spec, or the tools of a Python file."""

from alfred_operator.catalog.entries import (
    BrokenPath,
    Catalog,
    Operation,
    OperationSummary,
    Security,
)
from alfred_operator.catalog.spec_catalog import load_spec
from alfred_shared.config.profiles import Profile

__all__ = [
    "BrokenPath",
    "Catalog",
    "Operation",
    "OperationSummary",
    "Security",
    "load_catalog",
    "load_spec",
]


def load_catalog(profile: Profile) -> Catalog:
    """Load the profile's catalog, blocking. Raises `UsageError` if its source is unusable."""
    if profile.tools is not None:
        from alfred_operator.catalog.tool_catalog import ToolCatalog

        return ToolCatalog(profile.tools)
    return load_spec(profile.spec or "", profile.overlay)
