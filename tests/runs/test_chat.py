"""AgentDesk's loop."""

import json

from alfred_shared.contracts.decisions import Reject
from alfred_shared.contracts.messages.public import DecisionStored
from examples.invoices import cii_xml, make_invoice
from tests.support.infra_fixtures import settings_of
from tests.support.scripted_model import Say, calls

CHAT = {"conversation": "c", "operation": None, "intent": "Please see to it"}


def using(model, **more):
    return settings_of(model.env).model_dump(exclude_unset=True) | more


def told(model):
    """The tool replies in the model's latest request."""
    messages = model.requests[-1]["messages"]
    return [json.loads(message["content"]) for message in messages if message["role"] == "tool"]


async def test_the_loop_survives_a_wait_and_a_restart(office, books, each_scripted_model):
    model = each_scripted_model
    books.bills.append({"id": 1, "supplier": "Hafenlicht"})
    model.say(calls("getBill", id=1), calls("createContact", name="Hafenlicht"), "Done.")
    async with office(**using(model)) as o:
        waiting = await o.start(**CHAT)
    assert (waiting.status, books.writes) == ("needs_approval", [])
    async with office(**using(model)) as o:
        done = await o.approve(waiting)
    assert (done.status, done.feedback, model.refusals) == ("succeeded", "Done.", [])
    assert [(call.name, call.turn) for call in done.calls] == [("getBill", 0), ("createContact", 1)]
    assert [reply["status"] for reply in told(model)] == [200, 201]
    assert len(done.model_calls) == 3


async def test_bad_arguments_and_api_errors_go_back_to_the_model(office, scripted_model):
    wrong = [("getBill", {"id": "x"}), ("getBill", {"id": 9}), ("attachFile", {"id": 1})]
    scripted_model.say(Say(calls=wrong), "Sorry.")
    async with office(**using(scripted_model)) as o:
        assert (await o.start(**CHAT)).status == "succeeded"
    invalid, missing, forbidden = told(scripted_model)
    assert "Invalid arguments" in invalid["error"]
    assert missing["status"] == 404
    assert "attachFile" in forbidden["error"]


async def test_a_large_reply_is_trimmed_and_the_model_is_told(office, books, scripted_model):
    books.bills += [{"id": number, "note": "x" * 100} for number in range(400)]
    scripted_model.say(calls("listBills"), "Many.")
    async with office(**using(scripted_model)) as o:
        await o.start(**CHAT)
    (reply,) = told(scripted_model)
    assert "trimmed" in reply["note"]
    assert len(json.dumps(reply)) < 15_000


async def test_no_rule_approves_for_a_model_and_a_rejection_ends_the_run(
    office, books, scripted_model
):
    scripted_model.say(calls("createContact", name="Hafenlicht"))
    profile = {"auto_approve": [{"name": "all", "operations": ["createContact"]}]}
    async with office(profile, **using(scripted_model)) as o:
        rejected = await o.decide(await o.start(**CHAT), Reject())
    assert (rejected.status, books.writes, scripted_model.count) == ("rejected", [], 1)


async def test_an_attached_document_is_read_mapped_and_reviewed(office, books, scripted_model):
    invoice = make_invoice(1)
    scripted_model.say(calls("createBill", from_document=True), "Booked.")
    async with office(**using(scripted_model)) as o:
        done = await o.approve(await o.start(cii_xml(invoice), **CHAT))
    assert [bill["invoiceNumber"] for bill in books.bills] == [invoice.number]
    assert "reviewed" in [entry.event for entry in done.audit]


async def test_each_document_gets_a_run_and_no_rule_approves_any(office, books, scripted_model):
    scripted_model.say(calls("createBill", from_document=True), "Booked.")
    profile = {"auto_approve": [{"name": "all", "operations": ["createBill"]}]}
    async with office(profile, **using(scripted_model)) as o:
        first = await o.start(*(cii_xml(make_invoice(n)) for n in (1, 2)), split=True, **CHAT)
        (other,) = first.other_runs
        await o.client.handled(
            DecisionStored(request_id=other, correlation_id="c", decision_id=other)
        )
        second = await o.client.stopped(o.clerk, other)
        assert (first.status, second.status, books.writes) == ("needs_approval",) * 2 + ([],)
        await o.approve(first)
    assert told(scripted_model)[0]["other_documents"].startswith("1 more")


async def test_each_cap_ends_the_run_with_a_clear_message(office, scripted_model):
    scripted_model.respond = lambda _: calls("listBills")
    async with office(**using(scripted_model, chat_max_steps=3)) as o:
        capped = await o.start(**CHAT)
    assert (capped.status, capped.error.code, len(capped.calls)) == ("failed", "step_limit", 3)
    assert "limit of 3 steps" in capped.feedback and not capped.retryable
    async with office(**using(scripted_model, chat_max_tokens=1)) as o:
        assert (await o.start(**CHAT)).error.code == "token_limit"


async def test_without_a_model_one_step_works(office, books):
    async with office() as o:
        done = await o.start(**CHAT | {"intent": "List the bills"})
    assert (done.status, done.operation) == ("succeeded", "listBills")


async def test_a_person_corrects_what_the_model_proposed(office, books, scripted_model):
    bill = {"supplier": "A", "invoiceNumber": "1", "invoiceDate": "2026-01-05", "total": 10}
    scripted_model.say(calls("createBill", **bill), "Booked.")
    async with office(**using(scripted_model)) as o:
        asking = await o.answer(await o.start(**CHAT), {"/total": "a lot"})
        assert (asking.status, scripted_model.count) == ("needs_input", 1)
        waiting = await o.answer(asking, {"/total": "199,50"})
        sources = {d.pointer: d.source for d in waiting.calls[0].decisions}
        assert (sources["/total"], sources["/supplier"]) == ("person", "model")
        await o.approve(waiting)
    assert books.bills == [{"id": 1, **bill, "total": 199.5}]
