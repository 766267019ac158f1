import asyncio
import time
import uuid

import pytest

from alfred_shared.config.settings import Settings
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES, media_type
from alfred_shared.storage.blobs import open_blobs
from alfred_shared.storage.database import open_database
from tests.support.infra_fixtures import settings_of


@pytest.fixture(params=["folder", "table", "s3"])
def place(request, tmp_path):
    if request.param == "table":
        return {"ALFRED_DATABASE_URL": request.getfixturevalue("postgres_url")}
    if request.param == "s3":
        s3 = request.getfixturevalue("s3")
        return s3.env | {"ALFRED_BLOBS": f"s3://{s3.bucket}/{uuid.uuid4().hex}/"}
    return {"ALFRED_BLOBS": str(tmp_path / "blobs")}


async def test_processes_with_different_homes_share_blobs_until_they_are_purged(place, tmp_path):
    homes = [settings_of(place | {"ALFRED_HOME": str(tmp_path / name)}) for name in "ab"]
    async with open_database(homes[0]) as database:
        one, other = (open_blobs(settings, database) for settings in homes)
        old, renewed, _ = await asyncio.gather(*(one.put("replies", x) for x in (b"1", b"2", b"2")))
        # S3 keeps times to the second.
        await asyncio.sleep(1.05 - time.time() % 1)
        moment = int(time.time())
        await one.put("replies", b"2")

        assert await other.get("replies", old) == b"1"
        assert await other.older_than("replies", moment) == [old]
        assert await other.older_than("documents", moment) == []
        await other.delete("replies", old, old)
        assert await one.get("replies", renewed) == b"2"
        with pytest.raises(Refused, match="has no"):
            await one.get("replies", old)


async def test_a_damaged_blob_is_refused(tmp_path):
    blobs = open_blobs(Settings(blobs=str(tmp_path)))
    name = await blobs.put("documents", b"100.00")
    (tmp_path / "documents" / name).write_bytes(b"900.00")
    with pytest.raises(Refused, match="does not match"):
        await blobs.get("documents", name)


async def test_a_store_that_cannot_be_written_is_an_outage(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Unavailable):
        await open_blobs(Settings(blobs=str(tmp_path / "file"))).put("documents", b"x")


@pytest.mark.parametrize(("size", "cause"), [(0, "empty"), (MAX_DOCUMENT_BYTES + 1, "50 MiB")])
async def test_an_empty_or_oversized_document_is_refused(size, cause):
    with pytest.raises(Refused, match=cause):
        await open_blobs(Settings()).put_document("a.pdf", bytes(size))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"%PDF-1.7", "application/pdf"),
        (b"\xef\xbb\xbf\r\n%PDF-1.4", "application/pdf"),
        (b"\x89PNG\r\n", "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"\xef\xbb\xbf\n<?xml version='1.0'?>", "application/xml"),
        ("<Invoice/>".encode("utf-16"), "application/xml"),
        ("Rechnung über 5 €\r\n".encode(), "text/plain"),
        (b"BM\x46\x00\x00\x00\x00\x00\x00\x00\x36", "image/bmp"),
        (b"II+\x00\x08\x00", "image/tiff"),
        (b"BMW service invoice 4711", "text/plain"),
        (b"From: a@sender.example\r\nMIME-Version: 1.0\r\n\r\n%PDF-1.7", "message/rfc822"),
        (b"PK\x03\x04", "application/zip"),
        (b"\x00\x01\x02", "application/octet-stream"),
    ],
)
def test_the_media_type_follows_the_content(data, expected):
    assert media_type(data) == expected
