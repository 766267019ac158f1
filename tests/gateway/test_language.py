from contextvars import copy_context
from dataclasses import replace
from datetime import date

import pytest

from alfred_gateway.language import choose_language, localised, say
from alfred_shared.contracts.calls import ApiReply, Candidate
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.public import AuditEntry, CallRecord, Result
from examples.invoices import cii_xml
from tests.gateway.test_runs import INVOICE, book

TEXTS = {"feedback", "message", "label", "note", "rule", "detail", "warnings", "notes", "labels"}


def without_texts(value):
    if isinstance(value, dict):
        return {key: without_texts(each) for key, each in value.items() if key not in TEXTS}
    return [without_texts(each) for each in value] if isinstance(value, list) else value


async def test_one_run_reads_in_the_language_of_whoever_looks_at_it(shop, agentdesk):
    ada = await (await agentdesk()).user("ada")
    invoice = replace(INVOICE, issued=date(2026, 3, 5), days_to_pay=-4)
    run = await book(ada, "a.xml", cii_xml(invoice))
    path = f"/api/runs/{run['request_id']}"

    def findings(shown):
        return [each["message"] for each in shown["findings"] if each["check"] == "dates"]

    assert findings(run) == ["The due date 2026-03-01 is before the invoice date 2026-03-05."]
    english = await ada.ok("GET", path, headers={"Accept-Language": "en-US,de;q=0.5"})
    assert findings(english) == ["The due date Mar 1, 2026 is before the invoice date Mar 5, 2026."]

    ada.http.headers["Accept-Language"] = "de-DE,de;q=0.9,en;q=0.8"
    german = await ada.ok("GET", path)
    late = "Das Fälligkeitsdatum 01.03.2026 liegt vor dem Rechnungsdatum 05.03.2026."
    assert (findings(german), german["feedback"]) == ([late], f"Wartet auf Freigabe. {late}")
    assert without_texts(german) == without_texts(english) == without_texts(run)
    async with ada.events(run) as events:
        assert await anext(events) == ("run", german)

    assert (await ada.decide(run, "approve", plan_hash="other")).json()["error"] == {
        "code": "plan_changed",
        "message": "Der Plan hat sich inzwischen geändert. Bitte prüfen Sie ihn noch einmal.",
    }
    reason = "The total is negative. {total} 1234.50"
    rejected = (await ada.decide(run, "reject", reason=reason)).json()
    assert rejected["error"]["message"] == f"Abgelehnt von ada: {reason}"
    assert reason in [entry["detail"] for entry in rejected["audit"]]

    del ada.http.headers["Accept-Language"]
    assert (await ada.ok("GET", path))["error"]["message"] == f"Rejected by ada: {reason}"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("", "No sum on the document confirms the total 1234.50."),
        ("*", "No sum on the document confirms the total 1234.50."),
        (";;q=x,", "No sum on the document confirms the total 1234.50."),
        ("fr-FR", "No sum on the document confirms the total 1,234.50."),
        ("de;q=0, en;q=0.1", "No sum on the document confirms the total 1,234.50."),
        ("en;q=0.4, DE-xx", "Keine Summe auf dem Beleg bestätigt den Bruttobetrag von 1.234,50."),
        ("fr,de;q=0.9", "Keine Summe auf dem Beleg bestätigt den Bruttobetrag von 1.234,50."),
    ],
)
async def test_the_best_of_german_and_english_is_chosen(header, expected):
    choose_language(header)
    assert say("No sum on the document confirms the total 1234.50.") == expected


async def test_names_of_records_and_files_and_the_llms_answer_are_not_translated():
    names = (Candidate(value=1, label="Only Natural"), Candidate(value=2, label="Check again"))
    create = Candidate(value="@create", label="Create Only Natural")
    run = Result(
        request_id="r",
        correlation_id="r",
        status="succeeded",
        feedback="The total is negative.",
        turns=("The total is negative.",),
        questions=(
            Question(
                pointer="/@lookup/x", reason="choice", message="", candidates=(*names, create)
            ),
            Question(pointer="/@unused/files/Total", reason="unused", message="", label="Total"),
        ),
        audit=(AuditEntry(at=0, event="withdrawn", by="ada", detail="no findings"),),
    )
    choose_language("de")
    first, second = run.questions
    first = first.but(candidates=(*names, create.but(label="Only Natural anlegen")))
    assert localised(run) == run.but(questions=(first, second))


BILL = CallRecord(name="createBill", api="a", operation_id="b", method="POST", path="/", write=True)


def in_german(model):
    def look():
        choose_language("de")
        return localised(model)

    return copy_context().run(look)


def test_the_columns_of_a_read_are_named_unless_two_would_be_alike_in_german():
    record = {"orderDate": "2026-01-02", "total": 1, "gross_amount": 2, "tags": ["a"]}
    call = in_german(BILL.but(write=False, reply=ApiReply(status=200, body={"items": [record]})))
    assert call.labels == {"/@reply/orderDate": "Bestelldatum"}


def test_an_empty_optional_property_is_a_note_and_a_lost_value_is_not():
    lost = "/iban is left out: the IBAN's check digits are wrong."
    empty = "/due_date is optional, and no value was found for it."
    call = in_german(BILL.but(warnings=(lost, empty)))
    assert len(call.warnings) == 2 and call.notes == call.warnings[1:]
    assert "optionale Feld" in call.notes[0]


def test_a_call_and_its_values_get_plain_names_unless_two_would_share_one():
    body = {"invoiceNumber": "1", "from": {"city": "Ulm"}, "to": {"city": "Hof"}}
    call = in_german(BILL.but(body=body, parameters={"path": {"shelf_id": 7}}))
    assert call.label == "Eingangsrechnung anlegen"
    assert call.labels == {"/@path/shelf_id": "Shelf ID", "/invoiceNumber": "Rechnungsnummer"}
