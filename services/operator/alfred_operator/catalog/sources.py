"""One JSON or YAML document, from a file or a URL."""

import codecs
import time
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from alfred_operator.catalog.nodes import SpecError
from alfred_shared.contracts.base_model import Json

MAX_BYTES = 100 * 2**20
FETCH_SECONDS = 30


def is_url(place: str) -> bool:
    return place.lower().startswith(("http://", "https://"))


def shown(place: str) -> str:
    """Return a path or URL for display, without credentials and query, which may be secret."""
    if not is_url(place):
        return place
    scheme, _, rest = place.partition("://")
    host, slash, path = rest.partition("?")[0].partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def read_document(place: str) -> Json:
    try:
        data = _fetch(place) if is_url(place) else _read(Path(place))
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 2**20} MB")
        return _parse(data.removeprefix(codecs.BOM_UTF8))
    except OSError as error:
        raise SpecError(f"cannot read {shown(place)}: {error.strerror}") from error
    except RecursionError as error:
        raise SpecError(f"cannot read {shown(place)}: it is nested too deeply") from error
    except ValueError as error:
        raise SpecError(f"cannot read {shown(place)}: {error}") from error


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _fetch(url: str) -> bytes:
    import httpx

    deadline = time.monotonic() + FETCH_SECONDS
    data = bytearray()
    try:
        # A redirect could lead off the host that references and relative servers are held to.
        with httpx.stream("GET", url, timeout=FETCH_SECONDS, follow_redirects=False) as reply:
            if reply.next_request:
                raise ValueError(f"it redirects to {shown(str(reply.next_request.url))}")
            if not reply.is_success:
                raise ValueError(f"the server answered {reply.status_code}")
            for chunk in reply.iter_bytes():
                data += chunk
                if len(data) > MAX_BYTES:
                    break
                if time.monotonic() > deadline:
                    raise ValueError(f"it took more than {FETCH_SECONDS} seconds")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ValueError(f"{urlsplit(url).hostname}: {error or type(error).__name__}") from error
    return bytes(data)


def _parse(data: bytes) -> Json:
    try:
        return msgspec.json.decode(data)
    except UnicodeDecodeError as error:
        raise ValueError("it is not UTF-8; save it as UTF-8") from error
    except msgspec.DecodeError:
        from alfred_shared.config.yaml12 import parse_yaml

        return parse_yaml(data, unique_keys=False)
