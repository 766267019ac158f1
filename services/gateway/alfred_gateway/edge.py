"""Middleware for every request: the language, origin checks, security headers and metrics."""

import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from alfred_gateway.api.bodies import MAX_BODY_BYTES
from alfred_gateway.api.callers import READING
from alfred_gateway.api.errors import problem, too_large
from alfred_gateway.language import choose_language
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES
from alfred_shared.telemetry import metrics

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "font-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_LARGER_BODIES = {"/api/uploads": MAX_DOCUMENT_BYTES, "/mcp": MAX_DOCUMENT_BYTES}
_HSTS = "max-age=31536000"
_FOREVER = "public, max-age=31536000, immutable"


class EdgeMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()
        # Decoding first would turn a slash in a run's id into part of the route.
        scope["path"] = scope["raw_path"].decode("latin-1")
        choose_language(Headers(scope=scope).get("accept-language", ""))

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(scope, message)
                route = getattr(scope.get("route"), "path", "other")
                metrics.HTTP_REQUESTS.labels(route, message["status"]).inc()
                metrics.HTTP_SECONDS.labels(route).observe(time.perf_counter() - began)
            await send(message)

        await (_refusal(scope) or self._app)(scope, receive, send_with_headers)


def _refusal(scope: Scope) -> Response | None:
    if b"%00" in scope["raw_path"] or b"%00" in scope["query_string"]:
        return problem(400, "bad_request", "An address may hold no NUL.")
    headers = Headers(scope=scope)
    # The framework enforces these limits too, but its refusal of a Content-Length is not JSON.
    limit = _LARGER_BODIES.get(scope["path"], MAX_BODY_BYTES)
    if int(headers.get("content-length", 0)) > limit:
        return too_large()
    # This also covers signing in, where there is no CSRF token yet.
    site = headers.get("sec-fetch-site", "same-origin")
    if scope["method"] not in READING and site != "same-origin":
        return problem(403, "csrf", "Another site may not send this request.")
    return None


def _add_headers(scope: Scope, start: Message) -> None:
    headers = MutableHeaders(scope=start)
    headers.update(SECURITY_HEADERS)
    # The names of assets hold a hash of their content.
    is_asset = scope["path"].startswith("/assets/") and start["status"] in (200, 304)
    headers["Cache-Control"] = _FOREVER if is_asset else "no-store"
    if scope["scheme"] == "https":
        headers["Strict-Transport-Security"] = _HSTS
