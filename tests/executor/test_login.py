"""An API's own login call, and `alfred login` for OAuth2."""

import asyncio
import base64
import hashlib
import json
import subprocess
import sys
import time
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.errors import UsageError

PASSWORD = 'pass"word {refresh_token}&'


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("ERP_PASSWORD", PASSWORD)


class Erp:
    """Keeps one session. Every other path than its two token calls takes a bill."""

    def __init__(self, api):
        self.api, self.access, self.refresh, self.bills = api, None, None, 0
        self.claims = {}
        api.default = self.answer

    def auth(self, **login):
        refresh = {"url": f"{self.api.url}/refresh", "body": {"token": "{refresh_token}"}}
        call = {"url": f"{self.api.url}/login", "body": {"user": "me", "password": "{secret}"}}
        login = call | {"refresh": refresh} | login
        return {"type": "login", "secret": {"env": "ERP_PASSWORD"}, "login": login}

    @property
    def paths(self):
        return [request.path for request in self.api.requests]

    def answer(self, request):
        if request.path == "/bills":
            good = request.headers["Authorization"] == f"Bearer {self.access}"
            self.bills += good
            return self.api.reply(201 if good else 401)
        if request.json not in ({"user": "me", "password": PASSWORD}, {"token": self.refresh}):
            return self.api.reply(401, {"detail": f"Wrong: {request.body.decode()}"})
        number = len(self.api.requests)
        claims = base64.urlsafe_b64encode(json.dumps(self.claims).encode()).decode().rstrip("=")
        self.access, self.refresh = f"head.{claims}.{number}", f"refresh-{number}"
        return self.api.reply(200, {"access_token": self.access, "refresh_token": self.refresh})


async def test_replicas_share_a_login_and_each_write_lands_once_across_expiry(each_rig, api):
    erp = Erp(api)
    replicas = [await each_rig.replica(auth=erp.auth()) for _ in range(3)]
    for _ in range(2):
        commands = [await each_rig.released() for _ in range(6)]
        replies = await asyncio.gather(*(replicas[n % 3](c) for n, c in enumerate(commands)))
        assert {reply.outcome for reply in replies} == {"succeeded"}
        erp.access = "expired"
    assert (erp.bills, erp.paths.count("/login"), erp.paths.count("/refresh")) == (12, 1, 1)


async def test_a_write_outlasts_its_own_stale_token_and_another_replicas(rig, api):
    erp = Erp(api)
    idle, busy = [await rig.replica(auth=erp.auth()) for _ in range(2)]
    for replica in (idle, busy, idle):
        assert (await replica(await rig.released())).outcome == "succeeded"
        erp.access = "expired"
    assert erp.bills == 3


async def test_an_ended_session_is_mended_by_a_new_login(rig, api):
    erp = Erp(api)
    executor = await rig.replica(auth=erp.auth())
    await executor(await rig.released())
    erp.access = erp.refresh = "revoked"
    assert (await executor(await rig.released())).outcome == "succeeded"
    assert erp.paths[2:] == ["/bills", "/refresh", "/login", "/bills"]


async def test_a_jwt_is_renewed_before_its_own_expiry(rig, api):
    erp = Erp(api)
    executor = await rig.replica(auth=erp.auth())
    command = await rig.released()
    erp.claims = {"exp": time.time() + 3}
    await executor(command)
    await asyncio.sleep(erp.claims["exp"] - time.time())
    await executor(await rig.released())
    assert erp.paths == ["/login", "/bills", "/refresh", "/bills"]


async def test_a_wrong_password_fails_the_call_and_is_not_shown(rig, api, monkeypatch):
    erp = Erp(api)
    monkeypatch.setenv("ERP_PASSWORD", "not-the-password")
    reply = await (await rig.replica(auth=erp.auth()))(await rig.released())
    assert (reply.outcome, reply.error.code, erp.paths) == ("failed", "login_refused", ["/login"])
    assert "not-the-password" not in reply.error.message


async def test_a_form_login_whose_token_comes_in_a_header_and_goes_in_a_cookie(rig, api):
    auth = Erp(api).auth(form=True, token="/@header/X-Session")
    api.script(api.reply(204, headers={"X-Session": "session-1"}), api.reply(201))
    executor = await rig.replica(auth=auth | {"location": "cookie", "parameter": "sid"})
    await executor(await rig.released())
    assert dict(parse_qsl(api.requests[0].body.decode()))["password"] == PASSWORD
    assert api.requests[1].headers["Cookie"] == "sid=session-1"


@pytest.mark.parametrize(
    ("login", "fault"),
    [
        ({"url": "/login", "body": {"password": "{secret}"}}, "needs a base_url"),
        ({"url": "https://erp.example", "body": {"password": {"secret": None}}}, "in quotes"),
    ],
)
def test_a_login_that_cannot_work_is_refused_at_start(tmp_path, login, fault):
    auth = {"type": "login", "secret": {"env": "ERP_PASSWORD"}, "login": login}
    (config := tmp_path / "c.yaml").write_text(
        json.dumps({"apis": {"a": {"spec": "s", "auth": auth}}})
    )
    with pytest.raises(UsageError, match=fault):
        load_config(Settings(config=config))


def test_alfred_login_trades_a_code_for_a_private_refresh_token(api, tmp_path):
    auth = {
        "type": "oauth2",
        "client_id": "public",
        "authorize_url": f"{api.url}/authorize?prompt=consent",
        "token_url": f"{api.url}/token",
        "audience": "books",
        "resource": "urn:books",
        "refresh_token": {"file": "secrets/refresh"},
    }
    (tmp_path / "alfred.yaml").write_text(json.dumps({"apis": {"a": {"spec": "s", "auth": auth}}}))
    api.default = api.reply(200, {"access_token": "access", "refresh_token": "first"})
    command = [sys.executable, "-m", "alfred", "login", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if line.startswith("http")).strip()
            asked = dict(parse_qsl(urlsplit(url).query))
            for state, code, status in (("other", "forged", 400), (asked["state"], "real", 200)):
                reply = httpx.get(asked["redirect_uri"], params={"state": state, "code": code})
                assert reply.status_code == status
            assert process.wait(30) == 0
        finally:
            process.kill()
    (request,) = api.requests
    form = dict(parse_qsl(request.body.decode()))
    challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
    assert challenge.decode() == asked["code_challenge"] + "="
    assert (form["code"], form["client_id"], form["audience"]) == ("real", "public", "books")
    assert form["resource"] == "urn:books"
    assert (form["redirect_uri"], asked["prompt"]) == (asked["redirect_uri"], "consent")
    saved = tmp_path / "secrets/refresh"
    assert (saved.read_text(), saved.stat().st_mode & 0o777) == ("first\n", 0o600)
