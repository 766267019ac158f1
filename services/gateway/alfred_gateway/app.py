"""The web application: the API under `/api`, and the built UI."""

from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, PlainTextResponse
from starlette.middleware.gzip import GZipMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from alfred_gateway.api import chats, documents, events, learned, mcp, overview, runs, session
from alfred_gateway.api.bodies import MAX_BODY_BYTES
from alfred_gateway.api.errors import explain_errors
from alfred_gateway.edge import EdgeMiddleware
from alfred_gateway.gateway import Gateway

STATIC = Path(__file__).with_name("static")
PAGES = ("/", "/chat", "/chat/{conversation}", "/inbox", "/runs", "/overview", "/learned")
NO_UI = (
    "This copy of Alfred was installed without its web app; the HTTP API under /api works.\n"
    "To get the app, install Node.js 20.19 or later and then install Alfred again. In a checkout,\n"
    "run `npm ci && npm run build` in services/gateway/web.\n"
)


def has_ui() -> bool:
    return (STATIC / "index.html").exists()


async def _page() -> Response:
    return FileResponse(STATIC / "index.html") if has_ui() else PlainTextResponse(NO_UI, 503)


def create_app(gateway: Gateway) -> ASGIApp:
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        max_body_size=MAX_BODY_BYTES,
        # Its spans and logs would record addresses, which hold file names and search terms.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.gateway = gateway
    explain_errors(app)
    for resource in (session, chats, runs, events, documents, overview, learned, mcp):
        app.include_router(resource.router)
    for path in PAGES:
        app.add_api_route(path, _page, methods=["GET", "HEAD"])
    if has_ui():
        app.mount("/assets", GZipMiddleware(StaticFiles(directory=STATIC / "assets")))
    return EdgeMiddleware(app)
