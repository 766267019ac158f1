"""Listing and forgetting what Alfred has learned."""

import time

import pytest

from alfred_gateway.lessons import lessons_of, spellings_of
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.storage import learned
from alfred_shared.storage.learned import Learned
from alfred_shared.storage.memories import coding_key, lookup_key, pairing_entries, tax_code_key
from examples.invoices import cii_xml, make_invoice

FIRM = "Öhlschläger & Söhne GmbH"
FIELD, WORD = pairing_entries("op", Pairings(fields={"a b": "/x"}, words={"/y": {"Hoch": 1}}))


@pytest.mark.parametrize(
    ("kind", "key", "value", "subject", "forms"),
    [
        ("coding", coding_key("t", FIRM), {"a": {"*": 1, "rent": 2}}, FIRM, "coding coding:line"),
        (
            "lookup",
            lookup_key("t", "s", FIRM),
            {"value": 1, "label": "Ö"},
            FIRM,
            "lookup",
        ),
        ("tax_code", tax_code_key("t", "S-19-DE"), "V19", "19 % · S · DE", "tax_code"),
        ("accepted", "payee:vat:de1", "bank", "de1", "accepted:payee"),
        ("ignored", "data:op:a:b", True, "a:b", "ignored"),
        ("pairing", *FIELD, "a b", "pairing:field"),
        ("pairing", *WORD, "hoch", "pairing:word"),
        ("of_a_later_release", "key", [1], "key", "other"),
    ],
)
def test_a_memory_is_told_by_its_subject(kind, key, value, subject, forms):
    memory = Learned(kind, "api", key, value, "ada", 0)
    (lesson,), _ = lessons_of([memory], spellings_of([FIRM]), "", 1)
    assert (lesson.subject, [each.form for each in lesson.statements]) == (subject, forms.split())


def test_only_the_lessons_on_the_page_are_put_into_words_and_all_are_counted():
    # One that cannot be explained shows whether it was tried.
    unexplainable = Learned("lookup", "api", "old", {}, "ada", 0)
    routes = [Learned("route", "api", f"Öl {n}", "op", "ada", n) for n in (1, 2, 3)]
    lessons, total = lessons_of([unexplainable, *routes], {}, "", 2)
    assert ([each.subject for each in lessons], total) == (["Öl 3", "Öl 2"], 4)
    for search, count in (("oel", 3), ("OL op", 3), ("öl 2", 1), ("l2", 0)):
        assert lessons_of(routes, {}, search, 1)[1] == count


async def test_forgetting_needs_its_role_takes_every_key_and_is_recorded(
    shop, agentdesk, database_settings
):
    desk = await agentdesk(database_settings)
    ada, eve = await desk.user("ada"), await desk.user("eve", "approver")
    root, invoice = await desk.user("root", "admin"), make_invoice(1)
    document = await ada.upload("invoice.xml", cii_xml(invoice))
    run = await ada.submit(intent="Record this supplier invoice", documents=[document])
    assert (await ada.decide(run, "approve")).json()["status"] == "succeeded"

    async def listed(**wanted):
        return (await eve.ok("GET", "/api/learned", params=wanted))["lessons"]

    async def forget(user, lesson):
        named = {name: lesson[name] for name in ("kind", "api", "keys")}
        return (await user.http.post("/api/learned/forget", json=named)).status_code

    (account,) = await listed(kind="account", search=invoice.seller.name.upper())
    (route,) = await listed(kind="route")
    assert account["subject"] == invoice.seller.name
    assert await listed(search="nobody") == []
    assert (await ada.http.get("/api/learned")).status_code == 403
    assert [await forget(user, route) for user in (ada, eve, eve)] == [403, 204, 404]
    assert [await forget(user, account) for user in (eve, root)] == [403, 204]

    assert await learned.list_memories(desk.context.database, kind="account") == []
    trail = [(each["subject"], each["by"]) for each in await listed(forgotten=True)]
    assert trail == [(invoice.seller.name, "root"), (route["subject"], "eve")]
    await learned.purge_forgotten(desk.context.database, time.time())
    assert await listed(forgotten=True) == []
