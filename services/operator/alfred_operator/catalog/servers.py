"""Reads a spec's server URLs and security schemes."""

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from alfred_operator.catalog.entries import Security
from alfred_operator.catalog.nodes import SpecError, as_dict, as_list, as_text
from alfred_operator.catalog.references import References
from alfred_operator.catalog.sources import is_url, shown
from alfred_shared.config.checks import base_url_fault
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Scheme


def base_url(references: References, *holders: dict[str, Json]) -> str | None:
    """Return the first server of the first holder that lists any, else the spec's, if usable.

    A later server is never tried: it may be production where the first is a sandbox.
    """
    root, place = references.root, shown(references.place)
    try:
        if "swagger" in root:
            url = _swagger_url(root, place)
        else:
            lists = (as_list(holder.get("servers")) for holder in (*holders, root))
            url = _filled(as_dict(next(filter(None, lists), [{}])[0]))
        url = (urljoin(place, url) if is_url(place) else url).rstrip("/")
    except ValueError:
        return None
    return None if base_url_fault(url) else url


def _filled(server: dict[str, Json]) -> str:
    def default(placeholder: re.Match[str]) -> str:
        variable = as_dict(as_dict(server.get("variables")).get(placeholder[1]))
        return as_text(variable.get("default", placeholder[0]))

    return re.sub(r"\{([^{}]*)\}", default, as_text(server.get("url")).strip() or "/")


def _swagger_url(root: dict[str, Json], place: str) -> str:
    path = "/" + as_text(root.get("basePath")).lstrip("/")
    if not (host := as_text(root.get("host"))):
        return path
    schemes = as_list(root.get("schemes")) or [urlsplit(place).scheme if is_url(place) else "https"]
    return f"{'https' if 'https' in schemes else schemes[0]}://{host}{path}"


def declared_security(references: References) -> dict[str, Security]:
    """Return the schemes that Alfred can use, by name."""
    root = references.root
    nodes = root.get("securityDefinitions") or as_dict(root.get("components")).get(
        "securitySchemes"
    )
    found = {}
    for name, node in as_dict(nodes).items():
        with suppress(SpecError):
            stated = references.follow(node)
            if scheme := _scheme(name, stated):
                found[name] = Security(scheme, _token_url(stated))
    return found


def requirements(node: Json, declared: dict[str, Security]) -> tuple[tuple[Scheme, ...], ...]:
    """Return the alternatives of a `security` list whose schemes can all be used."""
    return tuple(
        tuple(declared[name].scheme for name in alternative)
        for alternative in as_list(node)
        if isinstance(alternative, dict) and alternative.keys() <= declared.keys()
    )


def _scheme(name: str, node: dict[str, Json]) -> Scheme | None:
    kind = as_text(node.get("scheme" if node.get("type") == "http" else "type")).lower()
    if kind == "bearer":
        return Scheme(name=name, type="bearer")
    if kind == "basic":
        return Scheme(name=name, type="basic")
    if kind in ("oauth2", "openidconnect"):
        return Scheme(name=name, type="oauth2")
    parameter = as_text(node.get("name"))
    if kind == "apikey" and parameter and node.get("in") in ("header", "query", "cookie"):
        return Scheme(name=name, type="api_key", location=node["in"], parameter=parameter)
    return None


def _token_url(node: dict[str, Json]) -> str | None:
    """Return the token URL of the client-credentials flow, the only one that needs no user."""
    if node.get("flow") != "application":
        node = as_dict(as_dict(node.get("flows")).get("clientCredentials"))
    return as_text(node.get("tokenUrl")) or None
