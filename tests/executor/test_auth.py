import asyncio
import base64
import itertools
from urllib.parse import parse_qs, quote

import pytest
from sqlalchemy import select

from alfred_shared.contracts.calls import Scheme
from alfred_shared.storage.tables.executor import oauth_tokens

SECRET = "s3cr3t/key+value"
FROM_ENV = {"secret": {"env": "ERP_SECRET"}}
BEARER = Scheme(name="token", type="bearer")
OAUTH = Scheme(name="oauth", type="oauth2")


def key(location, parameter="key"):
    return Scheme(name=parameter, type="api_key", location=location, parameter=parameter)


def basic(pair):
    return "Basic " + base64.b64encode(pair.encode()).decode()


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("ERP_SECRET", SECRET)
    monkeypatch.setenv("ERP_REFRESH", "refresh-token-0")


@pytest.mark.parametrize(
    ("credential", "scheme", "header", "value"),
    [
        ({"type": "bearer"}, BEARER, "Authorization", f"Bearer {SECRET}"),
        ({"type": "bearer"}, OAUTH, "Authorization", f"Bearer {SECRET}"),
        ({"type": "bearer"}, None, "Authorization", f"Bearer {SECRET}"),
        ({"type": "bearer"}, key("header", "Authorization"), "Authorization", f"Bearer {SECRET}"),
        ({"type": "api_key"}, key("header", "Authorization"), "Authorization", SECRET),
        ({"type": "api_key"}, key("cookie"), "Cookie", f"key={SECRET}"),
        (
            {"type": "api_key", "parameter": "X-Key", "prefix": "Token"},
            None,
            "X-Key",
            f"Token {SECRET}",
        ),
        (
            {"type": "basic", "username": "me"},
            Scheme(name="b", type="basic"),
            "Authorization",
            basic(f"me:{SECRET}"),
        ),
    ],
)
async def test_a_credential_goes_where_its_scheme_says(rig, api, credential, scheme, header, value):
    executor = await rig.replica(auth=credential | FROM_ENV)
    security = [[scheme]] if scheme else []
    await executor(
        await rig.released(
            "GET",
            args={"header": {header: "mine"} if header != "Cookie" else {}},
            security=security,
        )
    )
    assert api.requests[0].headers.get_all(header) == [value]


async def test_only_the_alternative_that_is_satisfied_is_sent(rig, api, tmp_path):
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbffrom-file\r\n")
    from_file = {"type": "api_key", "scheme": "b", "secret": {"file": str(tmp_path / "key")}}
    executor = await rig.replica(
        auth=[{"type": "bearer"} | FROM_ENV, from_file, {"type": "api_key"} | FROM_ENV]
    )
    security = [[Scheme(name="x", type="basic")], [key("query", "a"), key("query", "b")], [BEARER]]
    await executor(await rig.released("GET", security=security))
    assert api.requests[0].query == {"a": [SECRET], "b": ["from-file"]}
    assert api.requests[0].headers["Authorization"] is None


async def test_a_missing_secret_is_named_and_nothing_is_sent(rig, api):
    executor = await rig.replica(auth={"type": "bearer", "secret": {"env": "ERP_UNSET"}})
    reply = await executor(await rig.released())
    assert (reply.outcome, api.requests) == ("failed", [])
    assert "ERP_UNSET" in reply.error.message


async def test_a_secret_that_the_api_echoes_appears_nowhere(rig, api, serving, capfd):
    escaped = SECRET.replace("/", "\\/").replace("+", "\\u002B")
    api.script(
        lambda request: api.reply(400, {"message": f"Bad {request.target}", SECRET: [SECRET]}),
        api.reply(200, f'{{"key": "{escaped}", "pad": "{"x" * 70_000}"}}'.encode()),
        api.reply(302, SECRET.encode(), {"Location": f"/login/{quote(SECRET)}"}),
        lambda request: api.hang_up(request.target.encode() + b"\r\n\r\n"),
    )
    executor = await rig.replica(serving=serving, auth={"type": "api_key"} | FROM_ENV)
    replies = [await executor(await rig.released(security=[[key("query")]])) for _ in range(4)]
    shown = "".join(reply.model_dump_json() for reply in replies) + "".join(capfd.readouterr())
    shown += (await rig.blobs.get("replies", replies[1].reply.blob)).decode()
    assert "s3cr3t" not in shown
    assert replies[0].error.message == "The API answered 400: Bad /bills?key=[redacted]"


async def test_no_cookie_or_proxy_carries_over(rig, api, serving, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", api.url)
    monkeypatch.setenv("NO_PROXY", "")
    api.default = api.reply(200, headers={"Set-Cookie": "session=1"})
    executor = await rig.replica(serving=serving)
    for _ in range(2):
        await executor(await rig.released("GET"))
    assert [(r.target, r.headers["Cookie"]) for r in api.requests] == [("/bills", None)] * 2


class Provider:
    """Issues tokens at /token, takes each refresh token once, and guards every other path."""

    def __init__(self, api):
        self.api, self.forms, self.numbers = api, [], itertools.count(1)
        self.access, self.refresh, self.lifetime = None, "refresh-token-0", 3600
        api.default = self.answer
        self.auth = {
            "type": "oauth2",
            "client_id": "id",
            "token_url": f"{api.url}/token",
        } | FROM_ENV

    def answer(self, request):
        if request.path != "/token":
            good = request.headers["Authorization"] == f"Bearer {self.access}"
            return self.api.reply(201 if good else 401)
        form = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
        self.forms.append(form)
        if form.get("refresh_token", self.refresh) != self.refresh:
            return self.api.reply(400, {"error": "invalid_grant"})
        number = next(self.numbers)
        self.access, self.refresh = f"access-token-{number}", f"refresh-token-{number}"
        tokens = {"access_token": self.access, "refresh_token": self.refresh}
        return self.api.reply(200, tokens | {"expires_in": self.lifetime}, after=0.05)


async def test_replicas_share_one_token_and_one_rotation(each_rig, api):
    provider = Provider(api)
    auth = provider.auth | {"refresh_token": {"env": "ERP_REFRESH"}}
    for _ in range(2):
        replicas = [await each_rig.replica(auth=auth) for _ in range(3)]
        commands = [await each_rig.released(security=[[OAUTH]]) for _ in range(6)]
        replies = await asyncio.gather(*(replicas[n % 3](c) for n, c in enumerate(commands)))
        assert {reply.outcome for reply in replies} == {"succeeded"}
        provider.access = "revoked"
    assert [form["refresh_token"] for form in provider.forms] == [
        "refresh-token-0",
        "refresh-token-1",
    ]
    (stored,) = await each_rig.database.fetch(select(oauth_tokens))
    assert "token" not in base64.urlsafe_b64decode(stored.sealed).decode("latin-1")


async def test_client_credentials_are_renewed_before_they_expire(rig, api):
    provider = Provider(api)
    provider.lifetime = 0.1
    executor = await rig.replica(auth=provider.auth | {"scopes": ["a", "b"]})
    for _ in range(2):
        await executor(await rig.released())
    assert provider.forms == [{"grant_type": "client_credentials", "scope": "a b"}] * 2
    assert api.requests[0].headers["Authorization"] == basic(f"id:{quote(SECRET, safe='')}")
    assert [request.path for request in api.requests] == ["/token", "/bills"] * 2


async def test_a_401_is_tried_once_more_with_a_fresh_token_and_no_more(rig, api):
    provider = Provider(api)
    api.default = lambda r: provider.answer(r) if r.path == "/token" else api.reply(401)
    reply = await (await rig.replica(auth=provider.auth))(await rig.released())
    assert reply.outcome == "failed"
    assert [request.path for request in api.requests] == ["/token", "/bills"] * 2


async def test_a_token_endpoint_that_is_down_is_waited_for_and_one_that_refuses_is_not(rig, api):
    provider = Provider(api)
    api.script(api.reply(503), api.reply(401, {"error": f"invalid_client {SECRET}"}))
    reply = await (await rig.replica(auth=provider.auth))(await rig.released())
    assert (reply.outcome, reply.error.code) == ("failed", "oauth_refused")
    assert reply.error.message.endswith("invalid_client [redacted]")
    assert [request.path for request in api.requests] == ["/token"] * 2
