"""Signing in and out."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from alfred_gateway.accounts import MAX_PASSWORD, user_name
from alfred_gateway.api.bodies import JsonBody
from alfred_gateway.api.callers import COOKIE, Known, gateway_of
from alfred_gateway.gateway import Gateway
from alfred_gateway.language import call_name
from alfred_gateway.logins import csrf_token, login_id
from alfred_shared.config.access import Actor, may_use
from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.messages.public import MAX_DOCUMENTS, MAX_INTENT_CHARACTERS
from alfred_shared.errors import Refused
from alfred_shared.files.formats import MAX_DOCUMENT_BYTES

router = APIRouter(prefix="/api/session")

Password = Annotated[str, Field(max_length=MAX_PASSWORD)]


class SignIn(JsonBody):
    name: str = Field(max_length=200, pattern=r"\S")
    password: Password


class PasswordChange(JsonBody):
    current: Password
    new: Password


class SessionInfo(Model):
    name: str
    roles: tuple[str, ...]
    csrf_token: str
    has_model: bool
    apis: dict[str, list[str]]
    """The operations and recipes that the user may use."""
    labels: dict[str, str]
    """Each of them in plain words."""
    max_document_bytes: int = MAX_DOCUMENT_BYTES
    max_documents: int = MAX_DOCUMENTS
    max_message_characters: int = MAX_INTENT_CHARACTERS


@router.get("")
async def current_session(caller: Known) -> SessionInfo:
    return _session(caller.gateway, caller.actor, caller.secret)


@router.post("")
async def sign_in(body: SignIn, request: Request, response: Response) -> SessionInfo:
    actor = await _verified(request, body.name, body.password)
    return await _begin(request, response, actor)


@router.delete("", status_code=204)
async def sign_out(caller: Known, response: Response) -> None:
    await caller.gateway.logins.revoke(caller.actor.name, login_id(caller.secret))
    response.delete_cookie(COOKIE)


@router.post("/password")
async def change_password(
    caller: Known, body: PasswordChange, request: Request, response: Response
) -> SessionInfo:
    """Ends all of the user's sessions, and begins a new one."""
    actor = await _verified(request, caller.actor.name, body.current)
    await caller.gateway.accounts.set_password(actor.name, body.new)
    return await _begin(request, response, actor)


async def _verified(request: Request, name: str, password: str) -> Actor:
    gateway = gateway_of(request)
    address = request.client.host if request.client else ""
    await gateway.limits.login(user_name(name), address)
    actor = await gateway.accounts.verify(name, password)
    if actor is None:
        raise Refused("wrong_login", "The name or the password is wrong.")
    await gateway.limits.logged_in(actor.name, address)
    return actor


async def _begin(request: Request, response: Response, actor: Actor) -> SessionInfo:
    gateway = gateway_of(request)
    seconds = gateway.settings.session_hours * 3600
    secret = await gateway.logins.issue("session", actor.name, seconds)
    # Behind a proxy that terminates TLS, the Origin header still has the browser's scheme.
    secure = request.headers.get("origin", request.url.scheme).startswith("https")
    response.set_cookie(
        COOKIE, secret, max_age=int(seconds), httponly=True, secure=secure, samesite="strict"
    )
    return _session(gateway, actor, secret)


def _session(gateway: Gateway, actor: Actor, secret: str) -> SessionInfo:
    usable = {
        api: [n for n in (*(each.operations or ()), *each.recipes) if may_use(actor, each, n)]
        for api, each in gateway.config.apis.items()
    }
    return SessionInfo(
        name=actor.name,
        roles=actor.roles,
        csrf_token=csrf_token(secret),
        has_model=gateway.settings.llm != "none",
        apis={api: names for api, names in usable.items() if names},
        labels={name: call_name(name) for names in usable.values() for name in names},
    )
