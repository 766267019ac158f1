"""A chat that is held up, cut short or asked twice."""

import asyncio
import time

import pytest
from sqlalchemy import select

from alfred_operator.planning.omissions import omission_notes
from alfred_operator.store.purge import purge
from alfred_shared.contracts.decisions import Approve, Cancel, Retry, Settle
from alfred_shared.storage.tables.operator import claim_keys, claims
from tests.runs.test_chat import CHAT, told, using
from tests.support.scripted_model import Fail, Gate, Say, calls

CONTACT = calls("createContact", name="Hafenlicht")


async def test_a_write_is_not_sent_again_while_the_first_is_open(office, books, scripted_model):
    """Three cards are open for one wish, and the first to be confirmed gets no answer."""
    scripted_model.say(CONTACT, calls("createContact", name="Hafenlicht GmbH"), CONTACT)
    scripted_model.respond = lambda _: "Noted."
    books.trouble["POST", "/contacts"] = [books.api.reply(500)]
    async with office(**using(scripted_model)) as o:
        first, reworded, same = [await o.start(**CHAT) for _ in range(3)]
        first = await o.approve(first)
        assert first.status == "outcome_unknown"
        assert (await o.approve(reworded)).calls[0].error.code == "duplicate"
        assert "Settle that one" in told(scripted_model)[0]["error"]
        await o.decide(first, Settle(written=True))
        assert "this very call" in (await o.approve(same)).calls[0].error.message
        assert len(books.writes) == 1

        scripted_model.say(CONTACT)
        assert (await o.approve(await o.start(**CHAT))).calls[0].status == "succeeded"
    assert len(books.writes) == 2


async def test_asking_again_while_the_api_is_down_and_retrying_the_first_write_once(
    office, books, scripted_model
):
    reworded = calls("createContact", name="Hafenlicht GmbH")
    scripted_model.say(CONTACT, reworded, "It waits.", reworded)
    scripted_model.respond = lambda _: "Noted."
    books.trouble["POST", "/contacts"] = [books.api.reply(429, headers={"Retry-After": "2"})]
    async with office(**using(scripted_model)) as o:
        first = await o.start(**CHAT)
        await o.client.decide(o.clerk, first.request_id, Approve(plan_hash=first.plan_hash))
        while not (await o.client.result(o.clerk, first.request_id)).waiting:
            await asyncio.sleep(0.02)
        assert "still sending" in (await o.start(**CHAT)).calls[0].error.message
        stopped = await o.decide(first, Cancel())
        assert stopped.status == "cancelled"
        await o.approve(await o.start(**CHAT))
        assert "a call like this" in (await o.decide(stopped, Retry())).calls[0].error.message
    assert [contact["name"] for contact in books.contacts] == ["Hafenlicht GmbH"]


async def test_of_two_confirmations_at_once_one_is_sent(office, books, scripted_model):
    scripted_model.say(CONTACT, CONTACT)
    scripted_model.respond = lambda _: "Noted."
    async with office(**using(scripted_model)) as o:
        waiting = [await o.start(**CHAT) for _ in range(2)]
        done = await asyncio.gather(*map(o.approve, waiting))
    assert sorted(run.calls[0].status for run in done) == ["failed", "succeeded"]
    assert len(books.writes) == 1


async def test_the_claim_on_a_request_is_purged_with_its_run(office, scripted_model):
    scripted_model.say(CONTACT, "Created.")
    async with office(**using(scripted_model)) as o:
        await o.approve(await o.start(**CHAT))
    async with office() as o:
        database = o.context.database
        for before, is_kept in ((time.time() - 3600, True), (time.time() + 1, False)):
            await purge(database, o.context.blobs, before)
            for table in (claims, claim_keys):
                assert bool(await database.fetch(select(table))) == is_kept


async def test_stop_and_retry_do_not_wait_for_a_model_that_hangs_nor_write_again(
    office, books, scripted_model, monkeypatch
):
    monkeypatch.setattr("alfred_operator.awaited.CHECK_SECONDS", 0.05)
    gate = Gate()
    scripted_model.say(CONTACT, Say([gate, "Never heard."]), "Created.")
    async with office(**using(scripted_model)) as o:
        waiting = await o.start(**CHAT)
        await o.client.decide(o.clerk, waiting.request_id, Approve(plan_hash=waiting.plan_hash))
        assert await asyncio.to_thread(gate.reached.wait, 30)
        stopped = await o.decide(waiting, Cancel())
        assert (stopped.status, stopped.retryable) == ("cancelled", True)
        assert "Already written: createContact" in stopped.feedback
        done = await asyncio.wait_for(o.decide(stopped, Retry()), 30)
        gate.open()
    assert (done.status, done.feedback, len(books.writes)) == ("succeeded", "Created.", 1)


@pytest.mark.parametrize(
    ("faults", "said"),
    [
        ([Fail(400, "bad request")], "bad request"),
        ([Say("It is cre", finish_reason="length")], "cut off"),
        ([Say("It", finish_reason="content_filter")], "no usable answer"),
        (["", ""], "no usable answer"),
    ],
)
async def test_a_bad_answer_after_a_write_is_an_error_and_a_retry_only_asks_again(
    office, books, scripted_model, faults, said
):
    scripted_model.say(CONTACT, *faults, "Created.")
    async with office(**using(scripted_model)) as o:
        broken = await o.approve(await o.start(**CHAT))
        assert said in broken.error.message
        assert "Already written: createContact" in broken.feedback
        assert [run.broke_off for run in await o.client.runs(o.clerk)] == [True]
        done = await o.decide(broken, Retry())
        assert [run.broke_off for run in await o.client.runs(o.clerk)] == [False]
    assert (done.error, done.feedback, len(books.writes)) == (None, "Created.", 1)


@pytest.mark.parametrize(
    ("description", "note"),
    [
        ("In cents. If omitted, the whole charge.", "If omitted, the whole charge."),
        ("Defaults to now.", "Defaults to now."),
        ("Leave empty to notify everyone.", "Leave empty to notify everyone."),
        ("Wenn nicht gesetzt, der volle Betrag.", "Wenn nicht gesetzt, der volle Betrag."),
        ("The amount in cents.", None),
    ],
)
def test_the_specs_words_on_an_omitted_value_are_found(description, note):
    member = {"type": "number", "description": description}
    body = {"properties": {"optional": member, "needed": member}, "required": ["needed"]}
    assert omission_notes({"body": body}) == ({"body": {"optional": note}} if note else {})
