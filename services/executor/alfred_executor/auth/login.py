"""An API's own login call, and the call that renews its token."""

import hashlib
import json
import re
import time
from contextlib import suppress
from functools import lru_cache
from urllib.parse import urlencode

from alfred_executor.auth.issuer import Issuer, Send
from alfred_executor.auth.redaction import Redactor
from alfred_executor.request.bodies import FORM, JSON
from alfred_executor.request.encoding import HttpRequest
from alfred_executor.transport.response_body import read_body
from alfred_shared.auth.grants import TIMEOUT, TOKEN_PATTERN, Grant
from alfred_shared.config.credentials import Credential, TokenCall
from alfred_shared.contracts.base_model import Json, digest
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.values.numbers import machine_decimal

_PLACEHOLDER = re.compile(r"\{(secret|refresh_token)\}")


class LoginClient(Issuer):
    code = "login"
    failure = "The login failed."

    def __init__(self, credential: Credential) -> None:
        assert credential.login is not None
        self._login = credential.login
        self._secret = credential.read_secret()
        account = digest([self._login.url, self._login.body, self._login.header])
        self.identity = _stretched(self._secret, account)

    async def renew(self, send: Send, refresh_token: str | None) -> Grant:
        if refresh_token and self._login.refresh:
            # The session may have ended, which a new login mends.
            with suppress(Refused):
                return await self._ask(send, self._login.refresh, refresh_token)
        return await self._ask(send, self._login, None)

    async def _ask(self, send: Send, call: TokenCall, refresh_token: str | None) -> Grant:
        secrets = {"secret": self._secret, "refresh_token": refresh_token or ""}
        asked_at = time.time()
        exchange = await send(_request(call, secrets), call.url, TIMEOUT)
        self.check(exchange, Redactor(secrets.values()))
        body = read_body(exchange.status or 0, exchange, Redactor()).value

        def found(pointer: str | None) -> Json:
            return None if pointer is None else pointers.in_reply(body, exchange.headers, pointer)

        login = self._login
        token, rotated = found(login.token), found(login.refresh_token)
        if not (isinstance(token, str) and re.fullmatch(TOKEN_PATTERN, token)):
            raise self.refusal(f"The reply has no token at {login.token or 'its top'}.")
        lifetime = login.lifetime or float(machine_decimal(found(login.expires_in)) or 0)
        kept = rotated if isinstance(rotated, str) else refresh_token
        return Grant.issued(token, kept, asked_at, lifetime)


def _request(call: TokenCall, secrets: dict[str, str]) -> HttpRequest:
    def fill(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: secrets[match[1]], text)

    body = pointers.with_strings(call.body, fill)
    content = (urlencode(body) if call.form else json.dumps(body)) if body else ""
    request = HttpRequest("POST", "", headers=(("Accept", JSON),), content=content.encode())
    if body:
        request = request.setting("header", "Content-Type", FORM if call.form else JSON)
    for name, value in call.header.items():
        request = request.setting("header", name, fill(value))
    return request


@lru_cache(maxsize=64)
def _stretched(password: str, salt: str) -> bytes:
    """Hash a password slowly, so that the stored grant does not help to guess it."""
    return hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=1)
