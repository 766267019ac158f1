"""Fetches an attachment into the blob store. A source that is down raises `Unavailable`."""

import asyncio
import base64
import os
import ssl
import stat
import time
from collections import defaultdict
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from alfred_operator.inbound.allowed_sources import allowed_path, check_url, shown
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES, check_size
from alfred_shared.storage.blobs import Blobs

if TYPE_CHECKING:
    from obstore.store import S3Store

_UNNAMED = "document"
_DOWNLOADS = 16
_DOWNLOAD_SECONDS = 120
_PASSING = (408, 429)
_STALLED_SECONDS = 2.0


class _Source:
    """Limits the downloads from one host or bucket, and lets none queue behind stalled ones."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_DOWNLOADS)
        self._moved = 0.0

    @asynccontextmanager
    async def turn(self, uri: str) -> AsyncIterator[None]:
        while not self._slots.locked() or time.monotonic() - self._moved < _STALLED_SECONDS:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._slots.acquire(), _STALLED_SECONDS)
                break
        else:
            raise _down(uri, "its server is slow to answer")
        self._moved = time.monotonic()
        try:
            yield
        finally:
            self._slots.release()


class DocumentFetcher:
    def __init__(self, allowed: Sequence[str], settings: Settings, blobs: Blobs) -> None:
        self._allowed = allowed
        self._settings = settings
        self._blobs = blobs
        self._sources: defaultdict[str, _Source] = defaultdict(_Source)
        self._buckets: dict[str, S3Store] = {}

    async def fetch(self, attachment: Attachment) -> Document:
        if attachment.uri is None:
            name = attachment.name or _UNNAMED
            return await self._blobs.put_document(name, _decode(name, attachment.base64 or ""))
        uri = attachment.uri
        if uri.startswith("blob:"):
            data = await self._blobs.get("documents", uri.removeprefix("blob:"))
            return await self._blobs.put_document(attachment.name or _UNNAMED, data)
        remote = uri.startswith("s3://") or uri.lower().startswith("https://")
        if remote:
            check_url(uri, self._allowed)
        async with self._sources[urlsplit(uri).netloc.lower() if remote else ""].turn(uri):
            name, data = await self._read(uri)
            return await self._blobs.put_document(attachment.name or name or _UNNAMED, data)

    async def _read(self, uri: str) -> tuple[str, bytes]:
        """Return the document's file name and content."""
        if uri.startswith("s3://"):
            return uri.rpartition("/")[2], await self._from_s3(uri)
        if uri.lower().startswith("https://"):
            return unquote(urlsplit(uri).path.rpartition("/")[2]), await _from_https(uri)
        path = allowed_path(uri, self._allowed)
        return path.name, await asyncio.to_thread(_from_file, path)

    async def _from_s3(self, uri: str) -> bytes:
        from obstore import exceptions as s3

        from alfred_shared.storage.s3 import open_bucket

        bucket, _, key = uri.removeprefix("s3://").partition("/")
        if bucket not in self._buckets:
            self._buckets[bucket] = open_bucket(self._settings, bucket)
        try:
            found = await self._buckets[bucket].get_async(key)
            check_size(shown(uri), found.meta["size"])
            return bytes(await found.bytes_async())
        except (FileNotFoundError, s3.InvalidPathError, ValueError) as error:
            raise _unreadable(uri, "there is no such object") from error
        except (s3.PermissionDeniedError, s3.UnauthenticatedError) as error:
            raise _unreadable(uri, "access was denied") from error
        except (s3.BaseError, OSError) as error:
            raise _down(uri, type(error).__name__) from error


def _decode(name: str, text: str) -> bytes:
    try:
        # Encoders such as `base64` and MIME break lines.
        return base64.b64decode("".join(text.split()), validate=True)
    except ValueError as error:
        raise Refused("invalid_request", f"{name!r} is not valid base64.") from error


def _from_file(path: Path) -> bytes:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise _unreadable(str(path), "it is not a file")
        with path.open("rb") as file:
            return file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise _unreadable(str(path), str(error.strerror).lower()) from error


async def _from_https(uri: str) -> bytes:
    import httpx

    try:
        async with (
            asyncio.timeout(_DOWNLOAD_SECONDS),
            httpx.AsyncClient(verify=_trust(os.environ.get("SSL_CERT_FILE")), timeout=30) as client,
            client.stream("GET", uri, follow_redirects=False) as reply,
        ):
            if reply.is_server_error or reply.status_code in _PASSING:
                raise _down(uri, f"status {reply.status_code}")
            if reply.status_code != httpx.codes.OK:
                raise _unreadable(uri, f"its server answered {reply.status_code}")
            return await _bounded(reply.aiter_bytes())
    except (httpx.InvalidURL, httpx.DecodingError) as error:
        raise _unreadable(uri, type(error).__name__) from error
    except (httpx.TransportError, TimeoutError) as error:
        raise _down(uri, type(error).__name__) from error


@cache
def _trust(certificates: str | None) -> ssl.SSLContext:
    """Return a cached TLS context, since loading certificates is most of a new client's cost."""
    return ssl.create_default_context(cafile=certificates)


async def _bounded(chunks: AsyncIterable[bytes]) -> bytes:
    """Read until just past the size limit, which the blob store then refuses."""
    data = bytearray()
    async for chunk in chunks:
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            break
    return bytes(data)


def _unreadable(uri: str, reason: str) -> Refused:
    return Refused("unreadable_source", f"{shown(uri)} cannot be read: {reason}.")


def _down(uri: str, reason: str) -> Unavailable:
    return Unavailable("source_unavailable", f"{shown(uri)} is not available ({reason}).")
