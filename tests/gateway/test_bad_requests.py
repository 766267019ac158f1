import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_gateway.api.bodies import storable
from alfred_shared.contracts.decisions import Answer
from alfred_shared.errors import UsageError

NESTED = "[" * 40 + "]" * 40
BAD_SUBMISSIONS = [
    ('{"intent": "x", "yes": true}', 422, "yes"),
    ('{"intent": "x", "history": []}', 422, "history"),
    ('{"intent": "x", "conversation": "c"}', 422, "conversation"),
    ('{"intent": "x", "api": "~0123456789abcdef"}', 422, "no API named"),
    ('{"intent": "x", "force": true}', 403, "approver"),
    ('{"intent": "x", "documents": [{"name": "a", "uri": "a.pdf"}]}', 422, "sha256"),
    ('{"intent": " "}', 422, "an intent or an operation"),
    ('{"intent": "a\\u0000"}', 422, "NUL"),
    ('{"intent": "x", "data": {"\\ud800": 1}}', 422, "surrogate"),
    ('{"intent": "x", "data": {"a": NaN}}', 422, "finite"),
    ('{"intent": "x", "data": {"a": ' + NESTED + "}}", 422, "nested"),
    ("[" * 100_000, 400, "pars"),
    ('{"intent": ', 422, "JSON"),
    (json.dumps({"intent": "x" * 9000}), 422, "8000"),
    (json.dumps({"intent": "x" * 2**20}), 413, "1 MB"),
]


async def test_a_bad_submission_is_refused_with_its_cause_and_stores_nothing(agentdesk):
    from alfred_shared.storage.tables.decisions import decisions

    desk = await agentdesk(services=["gateway"])
    http = (await desk.user("ada")).http
    http.headers["Content-Type"] = "application/json"
    for body, status, cause in BAD_SUBMISSIONS:
        reply = await http.post("/api/runs", content=body)
        assert reply.status_code == status, body[:60]
        assert cause in reply.json()["error"]["message"], body[:60]
    for decision in ({"type": "start", "yes": True}, {"type": "reject", "reason": "\0"}):
        assert (await http.post("/api/runs/r/decisions", json=decision)).status_code == 422
    assert not await desk.context.database.fetch(decisions.select())


async def test_bad_addresses_get_an_error_and_never_a_failure(database_settings, agentdesk):
    http = (await (await agentdesk(database_settings, ["gateway"])).user("ada")).http
    for path, status in [
        ("/api/runs?search=%00", 400),
        ("/api/runs/%00", 400),
        ("/api/runs/%ff%fe", 404),
        ("/api/runs?cursor=x", 422),
        ("/api/runs?status=x", 422),
        ("/api/runs?limit=9999", 422),
        ("/api/runs/r?wait=nan", 422),
        ("/api/conversations/none", 404),
        ("/api/nowhere", 404),
    ]:
        reply = await http.get(path)
        assert (reply.status_code, set(reply.json()["error"])) == (status, {"code", "message"}), (
            path
        )


async def test_an_upload_is_a_file_within_the_limit(agentdesk):
    async def endless():
        for _ in range(51):
            yield bytes(2**20)

    ada = await (await agentdesk(services=["gateway"])).user("ada")
    assert (await ada.upload("big.pdf", bytes(3 * 2**20)))["size"] == 3 * 2**20
    for options, code in [
        ({"content": b""}, "document_empty"),
        ({"files": {"file": b"x"}}, "invalid_request"),
        ({"content": endless()}, "too_large"),
    ]:
        reply = await ada.http.post("/api/uploads?name=a.pdf", **options)
        assert reply.json()["error"]["code"] == code


async def test_a_port_in_use_is_named(agentdesk):
    from alfred.compose import running

    desk = await agentdesk(services=["gateway"])
    with pytest.raises(UsageError, match="ALFRED_PORT"):
        async with running(desk.context.settings, ["gateway"]):
            pass


TEXTS = st.text(st.characters(exclude_categories=()), max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
)


@given(VALUES)
def test_whatever_is_accepted_reaches_the_operator_unchanged(value):
    try:
        answer = Answer(values={"/x": storable(value)})
    except ValueError:
        return
    assert Answer.model_validate_json(answer.model_dump_json()) == answer
