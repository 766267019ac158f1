"""Every error as `{"error": {"code", "message"}}`, with the status that fits its code."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from alfred_gateway.api.bodies import MAX_BODY_BYTES
from alfred_gateway.language import say
from alfred_gateway.limits import RateLimited
from alfred_shared.errors import AlfredError, Unavailable
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES

_CODES = {
    401: ("unauthenticated", "wrong_login"),
    403: ("forbidden", "csrf", "second_approver_needed"),
    404: (
        "unknown_run",
        "unknown_conversation",
        "unknown_document",
        "unknown_page",
        "unknown_memory",
        "unknown_layout",
        "blob_missing",
    ),
    409: (
        "plan_changed",
        "not_waiting",
        "not_resumable",
        "not_retryable",
        "not_skippable",
        "too_late",
        "not_in_doubt",
        "request_id_reused",
    ),
    429: ("rate_limited",),
}
_STATUSES = {code: status for status, codes in _CODES.items() for code in codes}
_SHOWN_FAULTS = 5


def problem(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": say(message)}}, status)


def public_message(error: AlfredError) -> str:
    """Return the error's message, unless it is a driver's, which can name hosts and accounts."""
    hidden = error.code == "database_unavailable"
    return "The database is not available. Try again shortly." if hidden else error.message


def too_large() -> JSONResponse:
    limits = f"{MAX_BODY_BYTES >> 20} MB of JSON, or a file of {MAX_DOCUMENT_BYTES >> 20} MB"
    return problem(413, "too_large", f"A request may hold {limits}.")


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(AlfredError)
    async def refused(_: Request, error: AlfredError) -> JSONResponse:
        status = 503 if isinstance(error, Unavailable) else _STATUSES.get(error.code, 422)
        response = problem(status, error.code, public_message(error))
        if isinstance(error, RateLimited):
            response.headers["Retry-After"] = str(error.seconds)
        if status == HTTPStatus.UNAUTHORIZED:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:_SHOWN_FAULTS]
        ]
        if isinstance(error.body, bytes):
            faults = ["Send the body with `Content-Type: application/json`."]
        return problem(422, "invalid_request", "; ".join(faults))

    @app.exception_handler(HTTPException)
    async def unroutable(_: Request, error: HTTPException) -> JSONResponse:
        if error.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return too_large()
        return problem(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail)

    @app.exception_handler(ClientDisconnect)
    async def cut_off(_: Request, __: ClientDisconnect) -> JSONResponse:
        return problem(400, "bad_request", "The request ended before its body did.")

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> JSONResponse:
        return problem(500, "internal_error", "The gateway failed. Its log has the cause.")
