"""Each word of an intent is used, is known not to matter, or is asked about."""

import json
from contextlib import asynccontextmanager

import pytest

from examples.invoices import cii_xml, make_invoice
from tests.support import books_fixtures
from tests.support.scripted_model import Fail, calls

IGNORE = "@ignore"
OFFERED = dict.fromkeys(["createBill", "listBills", "refundBill", "updateBill", "listContacts"])
INVOICE = make_invoice(1)


@pytest.fixture
def ask(office, books):
    """Services before the books, which can also refund a bill, change it and list contacts."""
    spec = json.loads(json.dumps(books_fixtures.SPEC))
    operation, key = books_fixtures._operation, [books_fixtures.ID]
    refund = {"properties": {"amount": {"type": "number"}}}
    change = {"properties": {"note": {"type": "string"}, "contactId": {"type": "string"}}}
    contacts = {"type": "array", "items": {"properties": {"id": {}, "name": {}}}}
    spec["paths"]["/bills/{id}/refunds"] = {
        "post": operation("refundBill", "Refund a bill", body=refund, parameters=key)
    }
    spec["paths"]["/bills/{id}"]["patch"] = operation(
        "updateBill", "Update a bill", body=change, parameters=key
    )
    spec["paths"]["/contacts"]["get"]["responses"] = {
        "200": {"content": {"application/json": {"schema": contacts}}}
    }
    picked = {"properties": {"notes": {"type": "array", "items": {"type": "string"}}}}
    spec["paths"]["/bills/{id}/notes"] = {
        "delete": operation("deleteNotes", "Delete notes from a bill", body=picked, parameters=key)
    }
    stock = {"properties": {"sku": {"type": "string"}, "quantity": {"type": "number"}}}
    spec["paths"]["/stock"] = {"post": operation("updateStock", "Update the stock", body=stock)}
    books.spec.write_text(json.dumps(spec))

    @asynccontextmanager
    async def opened(profile=None, **settings):
        async with office({"operations": OFFERED} | (profile or {}), **settings) as o:
            o.say = lambda intent, *files, **members: o.start(
                *files, **{"operation": None, "intent": intent, "yes": True} | members
            )
            yield o

    return opened


def unused(result):
    return [question.value for question in result.questions if question.reason == "unused"]


@pytest.mark.parametrize("operation", [None, "refundBill"])
async def test_a_share_is_asked_about_and_a_value_answers_it(ask, books, operation):
    async with ask() as o:
        asking = await o.say("Refund 10% of bill 4", operation=operation)
        assert (unused(asking), books.writes) == (["10%"], [])
        answered = await o.answer(asking, {"/amount": "12.50"})
    assert (answered.status, answered.calls[0].body) == ("needs_approval", {"amount": 12.5})


async def test_a_bare_amount_is_sent(ask, books):
    async with ask() as o:
        assert (await o.say("Refund 50 of bill 4")).status == "succeeded"
    assert books.api.requests[-1].json == {"amount": 50}


async def test_a_point_marks_thousands_in_a_german_sentence_alone(ask, books):
    async with ask() as o:
        english = await o.say("Refund 1.250 on bill 4", operation="refundBill")
        assert [question.reason for question in english.questions] == ["ambiguous"]
        await o.say("Erstatte 1.250 für die Rechnung 4", operation="refundBill")
    assert books.api.requests[-1].json == {"amount": 1250}


async def test_ignoring_is_remembered_for_the_wording_alone(ask, books, run_alfred):
    async with ask() as o:
        asking = await o.say("Refund bill 4 grudgingly")
        done = await o.answer(asking, {asking.questions[0].pointer: IGNORE})
        assert done.status == "succeeded"
        assert (await o.say("Refund bill 5 grudgingly")).status == "succeeded"
        assert unused(await o.say("Refund 20 of bill 5 grudgingly")) == ["grudgingly"]
    listed = run_alfred("memories", "list", "--json", env={"ALFRED_CONFIG": str(books.config)})
    assert [each["key"] for each in listed.lines] == [
        "words:refundBill:grudgingly in refund bill 0 grudgingly"
    ]


@pytest.mark.parametrize("words", ["10% of", "half of", "all except the shipping of"])
async def test_ignoring_a_share_of_a_write_holds_for_that_run_alone(ask, books, words):
    async with ask() as o:
        asking = await o.say(f"Refund {words} bill 4", operation="refundBill")
        await o.answer(asking, {question.pointer: IGNORE for question in asking.questions})
        assert unused(await o.say(f"Refund {words} bill 5", operation="refundBill"))
    assert books.writes == [("POST", "/bills/4/refunds")]


async def test_the_profile_can_name_words_to_ignore(ask):
    async with ask({"ignore": {"refundBill": ["grudg*"]}}) as o:
        assert (await o.say("Refund bill 4 grudgingly")).status == "succeeded"


async def test_a_read_does_not_widen(ask, books):
    async with ask() as o:
        asking = await o.say("Show bills of Hotel Seeblick", operation="listBills")
    assert (unused(asking), books.api.requests) == (["Hotel Seeblick"], [])


async def test_an_update_without_a_change_is_not_sent(ask, books):
    async with ask() as o:
        assert unused(await o.say("Close bill 1", operation="updateBill")) == ["Close"]
        empty = await o.say("Update bill 1")
    assert ("would change nothing" in empty.feedback, books.writes) == (True, [])


@pytest.mark.parametrize(
    ("intent", "answer"),
    [
        ("Delete the notes of bill 4", {"/notes": ["n1"]}),
        ("Delete the notes of bill 4", {"/@unused/words/no-values": IGNORE}),
        ("Update the stock of SKU AB-1", {"/quantity": 3}),
    ],
)
async def test_a_write_without_its_values_waits_for_them_or_for_consent(ask, books, intent, answer):
    async with ask({"operations": dict.fromkeys(["deleteNotes", "updateStock"])}) as o:
        asking = await o.say(intent, yes=False)
        assert ("without any values" in asking.feedback, books.writes) == (True, [])
        assert (await o.answer(asking, answer)).status == "needs_approval"


async def test_data_that_contradicts_the_intent_is_asked_about(ask):
    async with ask() as o:
        assert (await o.say("Refund 50 of bill 4", data={"amount": 50})).status == "succeeded"
        assert unused(await o.say("Refund 50 of bill 4", data={"amount": 60})) == ["50"]


async def test_a_name_becomes_an_id_through_the_list(ask, books):
    books.contacts += [{"id": "c1", "name": "Hotel Seeblick"}, {"id": "c2", "name": "Hotel Alpen"}]
    async with ask() as o:
        known = await o.say("Set the contact of bill 4 to Hotel Seeblick", dry_run=True)
        unknown = await o.say("Set the contact of bill 4 to Hotel Seeblik", dry_run=True)
        (question,) = unknown.questions
        answered = await o.answer(unknown, {question.pointer: question.candidates[0].value})
    assert known.calls[0].body == answered.calls[0].body == {"contactId": "c1"}


async def test_a_rule_for_requests_does_not_cover_what_was_read_from_an_intent(ask):
    rule = {"name": "r", "operations": ["refundBill"], "sources": ["request"]}
    async with ask({"auto_approve": [rule]}) as o:
        assert (await o.say("Refund 50 of bill 4", yes=False)).status == "needs_approval"


async def test_a_wording_is_asked_for_its_operation_once(ask, books):
    books.bills.append({"id": 4})
    async with ask() as o:
        asking = await o.say('Scribble "Late" as note on bill 4', yes=False)
        assert [question.pointer for question in asking.questions] == ["/@operation"]
        chosen = await o.answer(asking, {"/@operation": "updateBill"})
        assert unused(chosen) == ["Scribble"]
        ignoring = await o.answer(chosen, {chosen.questions[0].pointer: IGNORE})
        done = await o.approve(ignoring)
        again = await o.say('Scribble "Paid in cash" as note on bill 9', dry_run=True)
    assert (done.status, again.calls[0].body) == ("succeeded", {"note": "Paid in cash"})


async def test_the_words_count_whatever_an_llm_chooses(ask, books, scripted_model):
    scripted_model.say(calls("refundBill"), json.dumps({"amount": None}))
    async with ask(**scripted_model.settings().model_dump(exclude_unset=True)) as o:
        asking = await o.say("Refund half of bill 4")
    assert (unused(asking), books.writes) == (["half"], [])


async def test_an_llm_s_error_leaves_the_local_choice(ask, books, scripted_model):
    scripted_model.respond = lambda request: Fail(400)
    async with ask(**scripted_model.settings().model_dump(exclude_unset=True)) as o:
        done = await o.say("Refund 50 of bill 4")
    assert (done.status, len(scripted_model.requests) > 0) == ("succeeded", True)


async def test_ordinary_wordings_pass_with_a_document_and_instructions_do_not(ask):
    number, seller = INVOICE.number, INVOICE.seller.name
    wordings = {
        "Book this invoice": [],
        "Bitte verbuchen": [],
        "Hallo Alfred, bitte die angehängte Eingangsrechnung buchen. Danke!": [],
        f"Fwd: Ihre Rechnung Nr. {number} von {seller}": [],
        f"Your invoice {number} for March 2026 is ready": [],
        "Book invoice 990011": ["990011"],
        "book this to cost centre 4400": ["cost centre 4400"],
        "book only the second one": ["second"],
        "don't book this": ["don't"],
        "Diese Rechnung nicht buchen": ["nicht"],
        "Book this in March": ["March"],
        "Book this to account 4400": [],
    }
    async with ask() as o:
        for intent, expected in wordings.items():
            result = await o.say(intent, cii_xml(INVOICE), operation="createBill", dry_run=True)
            assert (intent, unused(result)) == (intent, expected)
    assert result.calls[0].body["account"] == "4400"
