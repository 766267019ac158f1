"""Authenticates the caller: a browser by its cookie, a program by its bearer token."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from alfred_gateway.gateway import Gateway
from alfred_gateway.logins import MCP_PREFIX, Kind, csrf_token
from alfred_shared.config.access import Actor
from alfred_shared.errors import Refused

COOKIE = "alfred_session"
READING = ("GET", "HEAD")
_FOR_ASSISTANTS = ("/mcp", "/api/uploads")


@dataclass(frozen=True)
class Caller:
    gateway: Gateway
    actor: Actor
    kind: Kind
    secret: str

    async def afresh(self) -> Actor:
        """Authenticate again during a long request, and return the actor with current roles."""
        return await self.gateway.logins.holder(self.kind, self.secret)


def gateway_of(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


def _credential(request: Request) -> tuple[Kind, str]:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return "token", token.strip()
    if cookie := request.cookies.get(COOKIE):
        return "session", cookie
    raise Refused("unauthenticated", "Sign in, or send an API token as `Authorization: Bearer`.")


async def _caller(request: Request) -> Caller:
    gateway = gateway_of(request)
    kind, secret = _credential(request)
    actor = await gateway.logins.holder(kind, secret)
    if secret.startswith(MCP_PREFIX) and request.scope["path"] not in _FOR_ASSISTANTS:
        raise Refused("forbidden", "This token is only for an assistant.")
    if kind == "session" and request.method not in READING:
        sent = request.headers.get("x-csrf-token", "")
        if not hmac.compare_digest(sent.encode(), csrf_token(secret).encode()):
            raise Refused("csrf", "The X-CSRF-Token header is missing or stale. Reload the page.")
    return Caller(gateway, actor, kind, secret)


Known = Annotated[Caller, Depends(_caller)]
