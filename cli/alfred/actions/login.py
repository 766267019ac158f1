"""Gets a first refresh token by an authorization code, with PKCE and a loopback redirect."""

import asyncio
import base64
import hashlib
import secrets
import sys
import tempfile
import webbrowser
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from aiohttp import web

from alfred_executor.auth.issuer import TokenOutage
from alfred_executor.auth.oauth import OAuthClient
from alfred_executor.transport.sender import Sender
from alfred_shared.config.credentials import Credential, Secret
from alfred_shared.errors import Refused, UsageError

WAIT_SECONDS = 600
_LOOPBACK = "127.0.0.1"
_MAX_REPLY_BYTES = 2**20


async def log_in(credentials: Sequence[Credential], *, browser: bool) -> None:
    """Save the refresh token to the credential's file, or print it for its variable."""
    credential = next((c for c in credentials if c.authorize_url), None)
    if not (credential and credential.type == "oauth2" and credential.refresh_token):
        message = "The profile needs an oauth2 credential with authorize_url and refresh_token."
        raise UsageError("bad_config", message)
    client = OAuthClient(credential.but(refresh_token=None))
    state, verifier = secrets.token_urlsafe(32), secrets.token_urlsafe(64)
    async with _redirects(credential.redirect_uri, state) as (redirect_uri, answered):
        url = _authorization_url(credential, redirect_uri, state, verifier)
        print(f"Sign in at this address, in a browser on this computer:\n{url}", file=sys.stderr)
        if browser:
            await asyncio.to_thread(webbrowser.open, url)
        try:
            answer = await asyncio.wait_for(answered, WAIT_SECONDS)
        except TimeoutError:
            raise client.refusal(f"Nobody signed in within {WAIT_SECONDS} s.") from None
    if "code" not in answer:
        raise client.refusal(
            answer.get("error_description") or answer.get("error", "No code came.")
        )
    form = {"code": answer["code"], "redirect_uri": redirect_uri, "code_verifier": verifier}
    sender = Sender(serving=False, max_bytes=_MAX_REPLY_BYTES)
    try:
        grant = await client.ask(sender.exchange, grant_type="authorization_code", **form)
    except TokenOutage as outage:
        assert outage.verdict.error is not None
        raise Refused(outage.verdict.error.code, outage.verdict.error.message) from None
    finally:
        await sender.close()
    if not grant.refresh_token:
        message = "The provider sent no refresh token. Most want the scope offline_access for it."
        raise Refused("no_refresh_token", message)
    _hand_over(grant.refresh_token, credential.refresh_token)


def _authorization_url(credential: Credential, redirect_uri: str, state: str, verifier: str) -> str:
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest())
    query = {
        "response_type": "code",
        "client_id": credential.client_id,
        "redirect_uri": redirect_uri,
        "scope": " ".join(credential.scopes),
        "state": state,
        "code_challenge": challenge.decode().rstrip("="),
        "code_challenge_method": "S256",
        **credential.target,
    }
    url = credential.authorize_url or ""
    return url + ("&" if "?" in url else "?") + urlencode({k: v for k, v in query.items() if v})


@asynccontextmanager
async def _redirects(
    registered: str | None, state: str
) -> AsyncIterator[tuple[str, asyncio.Future[dict[str, str]]]]:
    """Yield the redirect URI, and the query of the first request to it that carries `state`."""
    answered: asyncio.Future[dict[str, str]] = asyncio.get_running_loop().create_future()

    async def receive(request: web.BaseRequest) -> web.Response:
        given = request.query.get("state", "")
        if answered.done() or not secrets.compare_digest(given.encode(), state.encode()):
            return web.Response(status=400, text="This is not the sign-in that Alfred waits for.")
        answered.set_result(dict(request.query))
        return web.Response(text="You can close this page and return to the terminal.")

    runner = web.ServerRunner(web.Server(receive, access_log=None))
    await runner.setup()
    try:
        await web.TCPSite(runner, _LOOPBACK, urlsplit(registered or "").port or 0).start()
        yield registered or f"http://{_LOOPBACK}:{runner.addresses[0][1]}/callback", answered
    finally:
        await runner.cleanup()


def _hand_over(token: str, secret: Secret) -> None:
    if secret.file is None:
        print(f"Set {secret.env} to this refresh token where the executor runs:", file=sys.stderr)
        print(token)
        return
    path = Path(secret.file)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A temporary file is private from its first byte, and the executor never reads half of it.
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
        file.write(f"{token}\n")
    Path(file.name).replace(path)
    print(f"Signed in. The refresh token is in {path}.", file=sys.stderr)
