import asyncio

import pytest
from sqlalchemy import select

from alfred_shared.config.settings import Settings
from alfred_shared.storage.tables.gateway import logins, users
from tests.support.gateway_fixtures import PASSWORD


@pytest.fixture
async def desk(agentdesk):
    desk = await agentdesk(services=["gateway"])
    await desk.accounts.add("ada", PASSWORD, ["finance"])
    return desk


def sign_in(http, name="ada", password=PASSWORD, **options):
    return http.post("/api/session", json={"name": name, "password": password}, **options)


async def signed_in(desk):
    http = desk.http()
    http.headers["X-CSRF-Token"] = (await sign_in(http)).json()["csrf_token"]
    return http


async def status(http):
    return (await http.get("/api/session")).status_code


async def test_every_route_but_signing_in_needs_a_login(desk):
    from alfred_gateway.api import chats, documents, runs, session

    routes = [route for part in (chats, documents, runs, session) for route in part.router.routes]
    http, open_to_all = desk.http(), []
    for route in routes:
        path = route.path.format(request_id="r", conversation="c", index=0, page=1)
        (method,) = route.methods
        if (await http.request(method, path, json={})).status_code != 401:
            open_to_all.append((method, path))
    assert len(routes) > 15
    assert open_to_all == [("POST", "/api/session")]


async def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(desk):
    plain = (await sign_in(desk.http())).headers["set-cookie"]
    behind_tls = await sign_in(desk.http(), headers={"Origin": "https://desk.example"})
    assert "HttpOnly" in plain and "SameSite=strict" in plain and "Max-Age=43200" in plain
    assert "Secure" in behind_tls.headers["set-cookie"]


async def test_the_database_holds_no_password_cookie_or_token(desk):
    http = await signed_in(desk)
    token = await desk.logins.issue("token", "ada", 60)
    stored = str([await desk.context.database.fetch(select(table)) for table in (users, logins)])
    assert "$argon2id$" in stored
    for secret in (PASSWORD, http.cookies["alfred_session"], http.headers["X-CSRF-Token"], token):
        assert secret not in stored


async def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(desk):
    wrong, unknown = await sign_in(desk.http(), password="x"), await sign_in(desk.http(), "bob")
    assert (wrong.status_code, wrong.text) == (401, unknown.text)


async def test_a_name_and_password_work_as_people_type_them(desk):
    await desk.accounts.set_password("ada", "gr\u00fc\u00dfe aus k\u00f6ln")
    reply = await sign_in(desk.http(), " Ada ", "gru\u0308\u00dfe aus ko\u0308ln")
    assert reply.json()["name"] == "ada"


async def test_guesses_are_throttled_across_replicas_even_in_parallel(database_settings, agentdesk):
    replicas = [await agentdesk(database_settings, ["gateway"]) for _ in range(2)]
    for name in ("ada", "bob"):
        await replicas[0].accounts.add(name, PASSWORD)
    guesses = [sign_in(each.http(), password=f"guess {n}") for n in range(5) for each in replicas]
    assert sorted(r.status_code for r in await asyncio.gather(*guesses)) == [401] * 5 + [429] * 5
    right = await sign_in(replicas[1].http())
    assert right.status_code == 429 and int(right.headers["Retry-After"]) > 0
    assert (await sign_in(replicas[1].http(), "bob")).status_code == 200


async def test_good_logins_do_not_use_up_the_attempts(desk):
    assert {(await sign_in(desk.http())).status_code for _ in range(8)} == {200}


@pytest.mark.parametrize(
    "headers", [{"X-CSRF-Token": ""}, {"X-CSRF-Token": "0" * 64}, {"Sec-Fetch-Site": "same-site"}]
)
async def test_a_cookie_alone_changes_nothing(desk, headers):
    http = await signed_in(desk)
    reply = await http.delete("/api/session", headers=headers)
    assert (reply.status_code, reply.json()["error"]["code"]) == (403, "csrf")
    assert await status(http) == 200


async def test_another_site_cannot_sign_a_browser_in(desk):
    reply = await sign_in(desk.http(), headers={"Sec-Fetch-Site": "cross-site"})
    assert reply.status_code == 403 and "set-cookie" not in reply.headers


async def test_signing_out_ends_that_session_on_the_server(desk):
    leaving, staying = await signed_in(desk), await signed_in(desk)
    copy = desk.http(cookies=dict(leaving.cookies))
    assert (await leaving.delete("/api/session")).status_code == 204
    assert (await status(copy), await status(staying)) == (401, 200)


async def test_a_session_expires_on_the_server(agentdesk):
    desk = await agentdesk(Settings(session_hours=1e-9), ["gateway"])
    await desk.accounts.add("ada", PASSWORD)
    cookie = (await sign_in(desk.http())).headers["set-cookie"].partition(";")[0]
    assert await status(desk.http(headers={"Cookie": cookie})) == 401


async def test_a_new_password_needs_the_old_one_and_ends_other_sessions(desk):
    here, elsewhere = await signed_in(desk), await signed_in(desk)
    new = "a much better password"
    wrong = await here.post("/api/session/password", json={"current": "x", "new": new})
    short = await here.post("/api/session/password", json={"current": PASSWORD, "new": "short"})
    assert (wrong.status_code, short.status_code, await status(elsewhere)) == (401, 422, 200)
    await here.post("/api/session/password", json={"current": PASSWORD, "new": new})
    assert (await status(here), await status(elsewhere)) == (200, 401)
    assert (await sign_in(desk.http(), password=new)).status_code == 200


async def test_roles_and_disabling_take_effect_at_once(desk):
    browser, program = await signed_in(desk), (await desk.user("ada")).http
    await desk.accounts.set_roles("ada", ["approver"])
    assert (await browser.get("/api/session")).json()["roles"] == ["approver"]
    await desk.accounts.disable("ada")
    assert (await status(browser), await status(program)) == (401, 401)
    assert (await sign_in(desk.http())).status_code == 401


async def test_every_reply_carries_the_security_headers(desk):
    http = desk.http()
    for path in ("/", "/api/runs", "/nowhere"):
        headers = (await http.get(path)).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert (headers["X-Content-Type-Options"], headers["Cache-Control"]) == (
            "nosniff",
            "no-store",
        )


async def test_without_the_web_app_the_gateway_says_how_to_get_it(agentdesk, monkeypatch, tmp_path):
    monkeypatch.setattr("alfred_gateway.app.STATIC", tmp_path / "none")
    desk = await agentdesk(services=["gateway"])
    ada = await desk.user("ada")
    assert "install Node.js" in (await ada.http.get("/")).text
    assert await ada.ok("GET", "/api/runs") == {"runs": [], "next": None}
