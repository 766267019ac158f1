"""Whether a document's `uri` lies under one of the configured sources."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from alfred_shared.errors import Refused

_HTTPS_PORT = 443


def allowed_path(uri: str, sources: Sequence[str]) -> Path:
    """Return the file's real path, or refuse it if that lies outside every source."""
    path = _real_path(uri)
    folders = filter(None, map(_real_path, sources))
    if path is None or not any(path.is_relative_to(folder) for folder in folders):
        raise _not_allowed(uri)
    return path


def check_url(uri: str, sources: Sequence[str]) -> None:
    """Refuse an `s3://` or `https://` URL unless a source covers it by whole path segments."""
    place = _segments(uri)
    prefixes = filter(None, (_segments(source.rstrip("/")) for source in sources))
    if place is None or not any(place[: len(prefix)] == prefix for prefix in prefixes):
        raise _not_allowed(uri)


def shown(uri: str) -> str:
    """Return the URI for a message, without its query or login, which may be credentials."""
    scheme, mark, rest = uri.partition("://")
    if not scheme.lower().startswith("http"):
        return repr(uri[:300])
    host, slash, path = rest.partition("?")[0].partition("/")
    return repr(f"{scheme}{mark}{host.rpartition('@')[2]}{slash}{path}"[:300])


def _real_path(place: str) -> Path | None:
    if place.startswith(("file:///", "file://localhost/")):
        place = unquote(place.removeprefix("file://").removeprefix("localhost"))
    if "\0" in place or not Path(place).is_absolute():
        return None
    return Path(os.path.realpath(place))


def _segments(url: str) -> list[str] | None:
    """Split a URL into origin and segments, or return None if a server might read it otherwise."""
    if url.startswith("s3://"):
        segments = ["s3", *url.removeprefix("s3://").split("/")]
        return None if {"", ".", ".."} & set(segments) or not url.isprintable() else segments
    try:
        parts = urlsplit(url)
        port = parts.port or _HTTPS_PORT
    except ValueError:
        return None
    if parts.scheme != "https" or "@" in parts.netloc or not url.isprintable():
        return None
    # Some servers decode twice, read a backslash as a slash, or drop what follows a semicolon.
    loose = unquote(unquote(parts.path)).replace("\\", "/").split("/")
    if any(segment.partition(";")[0].strip() in (".", "..") for segment in loose):
        return None
    return ["https", f"{parts.hostname}:{port}", *map(unquote, parts.path.split("/")[1:])]


def _not_allowed(uri: str) -> Refused:
    return Refused("source_not_allowed", f"{shown(uri)} is not under any of document_sources.")
