"""Uploads, downloads and previews of documents. Access to a document goes through its run."""

from functools import partial
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from alfred_gateway import previews
from alfred_gateway.api.callers import Caller, Known
from alfred_gateway.api.run_ids import RunId
from alfred_gateway.language import say
from alfred_gateway.uploads import FileName
from alfred_shared.config.access import may_use
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.public import Result
from alfred_shared.contracts.review import ScannedPage, scanned_pages
from alfred_shared.doctypes.trade.layout import layouts
from alfred_shared.errors import Refused
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES
from alfred_shared.schema import pointers

router = APIRouter(prefix="/api")

_DOCUMENT = "/runs/{request_id}/documents/{index}"
_JSON = "application/json"


@router.post("/uploads", status_code=201, max_body_size=MAX_DOCUMENT_BYTES)
async def upload(caller: Known, name: Annotated[FileName, Query()], request: Request) -> Document:
    """The body is the file itself, and is read only once the caller is known."""
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise Refused("invalid_request", "Send the file itself as the body, not a form.")
    await caller.gateway.limits.upload(caller.actor.name)
    return await caller.gateway.uploads.keep(caller.actor.name, name, await request.body())


@router.get("/document-types")
async def document_types(_: Known) -> dict[str, Json]:
    return layouts(partial(say, kind="label"))


@router.get("/runs/{request_id}/parties")
async def parties(caller: Known, request_id: RunId) -> Response:
    """The suppliers or customers that the executor listed for the run."""
    run = await _run(caller, request_id)
    profile = caller.gateway.config.apis.get(run.api or "")
    if not (profile and may_use(caller.actor, profile, run.operation or "")):
        raise Refused("forbidden", f"{caller.actor.name} may not use {run.operation}.")
    blob = next((r.parties for r in (run.form.records if run.form else ()) if r.parties), None)
    body = await caller.gateway.blobs.get("replies", blob) if blob else b"[]"
    return Response(body, media_type=_JSON)


@router.get(_DOCUMENT)
async def outline(caller: Known, request_id: RunId, index: int) -> Response:
    run = await _run(caller, request_id)
    preview = partial(previews.outline, scans=await _scans(caller, run, index))
    return Response(await _preview(caller, run, index, preview), media_type=_JSON)


@router.get(_DOCUMENT + "/cells")
async def cells(caller: Known, request_id: RunId, index: int) -> Response:
    run = await _run(caller, request_id)
    tables = {
        pointers.join([name]): field.value
        for name, field in run.fields.items()
        if isinstance(field.value, list) and all(isinstance(row, dict) for row in field.value)
    }
    preview = partial(previews.cells, tables=tables, scans=await _scans(caller, run, index))
    return Response(await _preview(caller, run, index, preview), media_type=_JSON)


@router.get(_DOCUMENT + "/pages/{page}")
async def picture(
    caller: Known,
    request_id: RunId,
    index: int,
    page: int,
    scale: Annotated[int, Query(ge=1, le=2)] = 1,
) -> Response:
    run, preview = await _run(caller, request_id), partial(previews.picture, scale=scale)
    return Response(await _preview(caller, run, index, preview, page), media_type="image/png")


@router.get(_DOCUMENT + "/pages/{page}/words")
async def words(caller: Known, request_id: RunId, index: int, page: int) -> Response:
    run = await _run(caller, request_id)
    preview = partial(previews.words, scans=await _scans(caller, run, index))
    return Response(await _preview(caller, run, index, preview, page), media_type=_JSON)


@router.get(_DOCUMENT + "/file")
async def download(caller: Known, request_id: RunId, index: int) -> Response:
    """Always as a download: a browser must never run an uploaded page under this origin."""
    document = _document(await _run(caller, request_id), index)
    disposition = f"attachment; filename*=UTF-8''{quote(document.name, safe='')}"
    return Response(
        await caller.gateway.blobs.get("documents", document.sha256),
        media_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )


async def _run(caller: Caller, request_id: str) -> Result:
    return await caller.gateway.run_client.result(caller.actor, request_id)


def _document(run: Result, index: int) -> Document:
    if not 0 <= index < len(run.documents):
        raise Refused("unknown_document", f"The run has no document {index}.")
    return run.documents[index]


async def _scans(caller: Caller, run: Result, index: int) -> list[ScannedPage]:
    """Return the document's pages that the extractor read by OCR."""
    stored = await caller.gateway.blobs.get("documents", run.words) if run.words else b"[]"
    return [scan for scan in scanned_pages().validate_json(stored) if scan.document == index]


async def _preview(
    caller: Caller, run: Result, index: int, preview: previews.Preview, page: int = 0
) -> bytes:
    document = _document(run, index)
    async with caller.gateway.renderer.lock:
        data = await caller.gateway.blobs.get("documents", document.sha256)
        return await caller.gateway.renderer.render(preview, data, page)
