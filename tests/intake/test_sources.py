import base64
import os
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from alfred_operator.inbound.allowed_sources import check_url
from alfred_operator.inbound.sources import DocumentFetcher
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.errors import AlfredError, Refused
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES
from alfred_shared.storage.blobs import open_blobs
from alfred_shared.storage.s3 import open_bucket
from tests.support.infra_fixtures import settings_of
from tools.certificates import self_signed

PDF = b"%PDF-1.7 " + b"x" * 100


async def outcome(allowed, settings=None, **attachment):
    """The document's name, or the code of the error."""
    settings = settings or Settings()
    blobs = open_blobs(settings)
    try:
        document = await DocumentFetcher(allowed, settings, blobs).fetch(Attachment(**attachment))
    except AlfredError as error:
        assert "secret" not in error.message
        return error.code
    assert await blobs.get("documents", document.sha256) == PDF
    return document.name


async def test_inline_documents_may_be_wrapped_but_not_damaged():
    wrapped = base64.encodebytes(PDF).decode().replace("\n", "\r\n")
    assert await outcome([], name="a.pdf", base64=wrapped) == "a.pdf"
    assert await outcome([], base64="%PDF") == "invalid_request"
    assert await outcome([], base64="") == "document_empty"


async def test_a_blob_is_named_by_its_hash_alone():
    name = await open_blobs(Settings()).put("documents", PDF)
    assert await outcome([], name="a.pdf", uri=f"blob:{name}") == "a.pdf"
    assert await outcome([], uri=f"blob:../documents/{name}") == "blob_missing"


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("{root}/in/a b.pdf", "a b.pdf"),
        ("file://{root}/in/a%20b.pdf", "a b.pdf"),
        ("{root}/in/missing.pdf", "unreadable_source"),
        ("{root}/in/pipe", "unreadable_source"),
        ("{root}/in", "unreadable_source"),
        ("{root}/in/huge.pdf", "document_too_large"),
        ("{root}/in/../inner/b.pdf", "source_not_allowed"),
        ("{root}/inner/b.pdf", "source_not_allowed"),
        ("{root}/in/link.pdf", "source_not_allowed"),
        ("{root}/in/\0", "source_not_allowed"),
        ("in/a b.pdf", "source_not_allowed"),
    ],
)
async def test_a_file_is_read_only_from_an_allowed_folder(tmp_path, uri, expected):
    for name in ("in/a b.pdf", "inner/b.pdf", "in/huge.pdf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(PDF)
    os.truncate(tmp_path / "in/huge.pdf", MAX_DOCUMENT_BYTES + 1)
    (tmp_path / "in/link.pdf").symlink_to(tmp_path / "inner/b.pdf")
    os.mkfifo(tmp_path / "in/pipe")

    assert await outcome(["", str(tmp_path / "in")], uri=uri.format(root=tmp_path)) == expected


@pytest.mark.parametrize(
    "uri",
    [
        "https://files.example/inbox-2/a.pdf",
        "https://files.example.other.example/inbox/a.pdf",
        "https://files.example@other.example/inbox/a.pdf",
        "https://files.example:8443/inbox/a.pdf",
        "https://files.example/inbox/../a.pdf",
        "https://files.example/inbox/%2e%2e/a.pdf",
        "https://files.example/inbox/..%252fa.pdf",
        "https://files.example/inbox/..;/a.pdf",
        "https://files.example/inbox/..\\a.pdf",
        "http://files.example/inbox/a.pdf",
        "s3://inbox-2/a.pdf",
        "s3://inbox/../a.pdf",
    ],
)
def test_a_url_that_only_looks_allowed_is_refused(uri):
    allowed = ["https://files.example/inbox/", "s3://inbox"]
    check_url("https://FILES.example:443/inbox/2026/a.pdf?sig=1", allowed)
    with pytest.raises(Refused, match="document_sources"):
        check_url(uri, allowed)


async def test_https_follows_no_redirect_and_tells_an_outage_from_a_refusal(tmp_path, monkeypatch):
    asked = []

    class Files(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            name = self.path.partition("?")[0].rpartition("/")[2]
            self.send_response(int(name) if name.isdigit() else 200)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(PDF)
                while name == "endless":
                    self.wfile.write(bytes(2**20))

    certificate, key = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    expected = {
        "a.pdf": "a.pdf",
        "302": "unreadable_source",
        "404": "unreadable_source",
        "503": "source_unavailable",
        "endless": "document_too_large",
    }
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        inbox = f"https://127.0.0.1:{server.server_port}/inbox"
        found = {name: await outcome([inbox], uri=f"{inbox}/{name}?secret") for name in expected}
        server.shutdown()

    assert found == expected
    assert "/elsewhere" not in asked


async def test_s3_is_read_under_an_allowed_prefix(s3):
    settings = settings_of(s3.env)
    for key in ("inbox/Müller + Co #1 50%.pdf", "private/a.pdf"):
        await open_bucket(settings, s3.bucket).put_async(key, PDF)
    stranger = settings_of(s3.env | {"ALFRED_S3_SECRET_KEY": "wrong"})

    async def read(key, settings=settings):
        return await outcome([f"s3://{s3.bucket}/inbox"], settings, uri=f"s3://{s3.bucket}/{key}")

    assert await read("inbox/Müller + Co #1 50%.pdf") == "Müller + Co #1 50%.pdf"
    assert await read("inbox/missing.pdf") == "unreadable_source"
    assert await read("inbox/missing.pdf", stranger) == "unreadable_source"
    assert await read("private/a.pdf") == "source_not_allowed"
