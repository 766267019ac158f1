"""The MCP endpoint. It keeps no session, so any replica can answer any request."""

from fastapi import APIRouter, Response
from starlette.types import Receive, Scope, Send

from alfred_gateway.api.callers import Caller, Known
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES

router = APIRouter()


@router.post("/mcp", max_body_size=MAX_DOCUMENT_BYTES)
async def exchange(caller: Known) -> Response:
    """The body is read only once the caller is known."""
    return _Exchange(caller)


class _Exchange(Response):
    """Leaves the request and its response to the SDK, which is slow to import."""

    def __init__(self, caller: Caller) -> None:
        super().__init__()
        self._caller = caller

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from alfred_gateway.assistant.server import create_server
        from alfred_gateway.assistant.tools import Tools

        async def tools() -> Tools:
            return Tools(self._caller)

        manager = StreamableHTTPSessionManager(
            create_server(tools),
            json_response=True,
            stateless=True,
            max_request_body_size=MAX_DOCUMENT_BYTES,
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)
