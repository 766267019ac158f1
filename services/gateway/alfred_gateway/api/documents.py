"""Uploads, downloads and previews of documents. Access to a document goes through its run."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response

from alfred_gateway import previews
from alfred_gateway.api.callers import Caller, Known
from alfred_gateway.api.run_ids import RunId
from alfred_gateway.uploads import FileName
from alfred_shared.contracts.fields import Document
from alfred_shared.errors import Refused
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES

router = APIRouter(prefix="/api")

_DOCUMENT = "/runs/{request_id}/documents/{index}"


@router.post("/uploads", status_code=201, max_body_size=MAX_DOCUMENT_BYTES)
async def upload(caller: Known, name: Annotated[FileName, Query()], request: Request) -> Document:
    """The body is the file itself, and is read only once the caller is known."""
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise Refused("invalid_request", "Send the file itself as the body, not a form.")
    await caller.gateway.limits.upload(caller.actor.name)
    return await caller.gateway.uploads.keep(caller.actor.name, name, await request.body())


@router.get(_DOCUMENT)
async def outline(caller: Known, request_id: RunId, index: int) -> Response:
    body = await _preview(caller, request_id, index, previews.outline)
    return Response(body, media_type="application/json")


@router.get(_DOCUMENT + "/pages/{page}")
async def picture(caller: Known, request_id: RunId, index: int, page: int) -> Response:
    body = await _preview(caller, request_id, index, previews.picture, page)
    return Response(body, media_type="image/png")


@router.get(_DOCUMENT + "/pages/{page}/words")
async def words(caller: Known, request_id: RunId, index: int, page: int) -> Response:
    body = await _preview(caller, request_id, index, previews.words, page)
    return Response(body, media_type="application/json")


@router.get(_DOCUMENT + "/file")
async def download(caller: Known, request_id: RunId, index: int) -> Response:
    """Always as a download: a browser must never run an uploaded page under this origin."""
    document = await _document(caller, request_id, index)
    disposition = f"attachment; filename*=UTF-8''{quote(document.name, safe='')}"
    return Response(
        await caller.gateway.blobs.get("documents", document.sha256),
        media_type="application/octet-stream",
        headers={"Content-Disposition": disposition},
    )


async def _document(caller: Caller, request_id: str, index: int) -> Document:
    run = await caller.gateway.run_client.result(caller.actor, request_id)
    if not 0 <= index < len(run.documents):
        raise Refused("unknown_document", f"The run has no document {index}.")
    return run.documents[index]


async def _preview(
    caller: Caller, request_id: str, index: int, preview: previews.Preview, page: int = 0
) -> bytes:
    document = await _document(caller, request_id, index)
    async with caller.gateway.renderer.lock:
        data = await caller.gateway.blobs.get("documents", document.sha256)
        return await caller.gateway.renderer.render(preview, data, page)
