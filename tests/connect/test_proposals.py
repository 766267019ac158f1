"""What `alfred init` proposes from a spec and from replies, with no server."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred.connect.doctypes.coding import tax_codes
from alfred.connect.doctypes.forms import Form
from alfred.connect.interview import Interview, Question
from alfred.connect.listings import listing_of
from alfred.connect.yaml_text import Disabled, Noted, yaml_text
from alfred.terminal import questions
from alfred_operator.catalog import Operation
from alfred_operator.planning.api_cache import checked_catalog
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.config.yaml12 import parse_yaml
from alfred_shared.contracts.calls import Endpoint
from alfred_shared.errors import UsageError
from tests.accounting.specs import (
    NUMBER,
    SEVDESK,
    TEXT,
    WHOLE,
    XERO,
    listing,
    one_of,
    operation,
    parameters,
    record,
    spec,
)
from tests.support.scripted_model import Fail

BEARER = {"type": "http", "scheme": "bearer"}
LINES = listing(record(description=TEXT, quantity=NUMBER, unit_price=NUMBER))
FACTS = {"invoice_number": TEXT, "invoice_date": TEXT, "currency": TEXT, "lines": LINES}


def books(path="/bills", more=None, **properties):
    body = record(**{name: each for name, each in (FACTS | properties).items() if each})
    return spec(BEARER, {path: {"post": operation("create", body=body)}, **(more or {})}, {})


def settled(outcome):
    return {key: each["value"] for key, each in outcome["settled"].items()}


def asked(outcome):
    return [question["key"] for question in outcome["questions"]]


def written():
    profile = load_config(Settings()).apis["books"]
    checked_catalog("books", profile)
    return profile


def conditions():
    return {call.when for call in written().recipes["book_bill"].calls}


def test_xeros_operations_and_its_kind_of_invoice_are_found(init):
    found = settled(init(XERO, answers={"xero-tenant-id": "t", "country": "DE"}))
    assert found.items() >= {
        ("book", "createInvoices"),
        ("suppliers", "getContacts"),
        ("create_supplier", "createContacts"),
        ("upload", "createInvoiceAttachmentByFileName"),
        ("accounts", "getAccounts"),
        ("/Invoices/0/Type", "ACCPAY"),
        ("/Invoices/0/Status", "DRAFT"),
    }
    assert conditions() == {None}


def test_sevdesks_file_goes_first_and_its_codes_are_asked_for(init):
    outcome = init(SEVDESK, answers={"country": "DE"})
    calls = [call.operation for call in written().recipes["book_bill"].calls]
    assert calls == ["voucherUploadFile", "voucherFactorySaveVoucher"]
    assert written().lookups["supplier"].operation == "getContacts"
    assert {"/voucher/creditDebit", "/voucher/status"} <= set(asked(outcome))
    assert conditions() == {"false"}


def test_records_are_found_inside_a_tenant_and_never_on_the_sales_side(init):
    tenant, one = "/links/{linkId}", parameters("path", True, linkId=TEXT)
    paged = [*one, *parameters("query", limit=WHOLE)]
    more = {
        f"{tenant}/options/suppliers": {"get": operation("supplierOptions", one)},
        f"{tenant}/data/suppliers": {"get": operation("listSuppliers", paged)},
        f"{tenant}/sales/invoices": {"get": operation("listSales", paged)},
        f"{tenant}/sales/invoices/{{id}}/finalize": {"post": operation("finalizeSale")},
    }
    api = books(f"{tenant}/purchases/invoices", more, supplier_id=TEXT)
    found = settled(init(api, answers={"linkId": "7"}))
    assert (found["book"], found["suppliers"]) == ("create", "listSuppliers")
    assert found.keys().isdisjoint({"bills", "finalise"})
    assert written().parameters == {"path": {"linkId": "7"}}


@pytest.mark.parametrize(
    ("path", "properties"),
    [
        ("/invoices", {"customer_id": TEXT}),
        ("/invoices", {"contact_id": TEXT}),
        ("/documents", {"vendor_id": TEXT, "type": one_of("invoice", "proforma")}),
    ],
)
def test_an_invoice_that_may_be_a_sale_is_not_taken_unasked(init, path, properties):
    outcome = init(books(path, **properties))
    assert "book" in asked(outcome)
    assert not written().recipes


@pytest.mark.parametrize(
    ("properties", "key", "answer"),
    [
        ({"invoice_date": None}, "date", "issued_on"),
        ({"doc_type": TEXT}, "/doc_type", "bill"),
        ({"invoice_number": None}, "number", "none"),
    ],
)
def test_nothing_is_booked_while_a_vital_question_is_open(init, properties, key, answer):
    api = books(supplier_id=TEXT, **properties)
    assert key in asked(init(api, answers={"country": "DE"}))
    assert conditions() == {"false"}
    init(api, "--force", answers={"country": "DE", key: answer})
    assert conditions() == {None}


def test_a_body_without_a_currency_books_only_the_home_currency(init):
    init(books(supplier_id=TEXT, currency=None), answers={"country": "Switzerland"})
    assert conditions() == {'doc.currency == "CHF"'}


@pytest.mark.parametrize(
    ("query", "reply", "paging"),
    [
        ({"page": WHOLE | {"minimum": 0}}, [], {"parameter": "page", "start": 0}),
        ({"$skip": WHOLE}, {"value": []}, {"parameter": "$skip", "start": 0, "step": 100}),
        (
            {"cursor": TEXT},
            {"data": [{"next": 1}], "meta": {"cursors": {"next": None}}},
            {"parameter": "cursor", "cursor": "/meta/cursors/next"},
        ),
        ({"start": {"type": "string", "format": "date"}}, [], None),
    ],
)
def test_paging_follows_from_parameters_and_replies(query, reply, paging):
    endpoint = Endpoint(operation_id="list", method="GET", path="/vendors")
    listed = listing_of(Operation(endpoint, {"query": record(**query)}), None, reply)
    assert listed.paging == paging


def test_a_rate_gets_its_only_ordinary_purchase_code_and_is_else_asked():
    taxes = [
        {"code": "IN19", "name": "Input VAT", "rate": 19},
        {"code": "OUT19", "name": "VAT on sales", "rate": 19},
        {"code": "U19", "name": "Umsatzsteuer", "rate": 19},
        {"code": "U5", "name": "Output VAT", "rate": 5},
        {"code": "RC19", "name": "Reverse charge", "rate": 19},
        {"code": "OLD19", "name": "Input VAT", "rate": 19, "active": False},
        {"code": "A7", "name": "Food", "rate": 7},
        {"code": "B7", "name": "Books", "rate": 7},
    ]
    endpoint = Endpoint(operation_id="list", method="GET", path="/taxes")
    prop = Form(Operation(endpoint, {"body": record(tax_code=TEXT)})).header["/tax_code"]
    interview, part = Interview(), listing_of(Operation(endpoint), None, taxes)
    assert tax_codes(prop, part, [Decimal(19)], Interview()) == []
    listed = replace(part, complete=True)
    assert tax_codes(prop, listed, [Decimal(7)], interview) == [{"rate": 19, "code": "IN19"}]
    assert list(interview.open["tax_7"].choices)[:2] == ["A7", "B7"]


def test_the_llm_finds_what_the_vocabulary_lacks_and_may_fail(init, scripted_model, monkeypatch):
    for name, value in scripted_model.env.items():
        monkeypatch.setenv(name, value)
    more = {"/furnizori": {"get": operation("furnizori", parameters("query", page=WHOLE))}}
    scripted_model.say({"choice": "furnizori"})
    scripted_model.respond = lambda request: {"choice": "invented"}
    outcome = init(books(more=more, supplier_id=TEXT))
    assert outcome["settled"]["suppliers"] == {"value": "furnizori", "by": "llm"}
    assert list(written().lookups) == ["supplier"]
    scripted_model.respond = lambda request: Fail(400)
    outcome = init(books(more=more, supplier_id=TEXT), "--force")
    assert "suppliers" in asked(outcome)
    assert any("without the LLM" in note for note in outcome["notes"])


def test_answers_come_from_a_file_and_a_flag_wins(init, tmp_path):
    (tmp_path / "answers.yaml").write_text("xero-tenant-id: 007\ncountry: NO\naccount: 0400\n")
    found = settled(init(XERO, "--answers=answers.yaml", answers={"country": "DE"}))
    assert (found["xero-tenant-id"], found["account"], found["country"]) == ("007", "0400", "DE")
    (tmp_path / "answers.yaml").write_text("account: 4400.10")
    with pytest.raises(UsageError, match="in quotes"):
        init(XERO, "--answers=answers.yaml", "--force")


@pytest.mark.parametrize(
    "option",
    ["--set=acount=1", "--set=book=lost", "--set=country=Narnia", "--secret-env=hunter2"],
)
def test_a_wrong_answer_is_refused_and_nothing_is_written(init, tmp_path, option):
    with pytest.raises(UsageError) as refusal:
        init(XERO, option)
    assert "hunter2" not in refusal.value.message
    assert not (tmp_path / "alfred.yaml").exists()


def test_a_person_picks_by_number_and_is_asked_again_after_a_slip(monkeypatch):
    typed = iter(["6999", "#3", " #2 "])
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(typed))
    question = Question("account", "Which?", {"1": "Rent", "6950": "Other"}, closed=True)
    assert Interview(ask=questions.ask).settle(question) == "6950"


TEXTS = st.text("a1 :#'\"\\\n\u2028{}[],*&!-/@~é<", max_size=40)
VALUES = st.recursive(
    TEXTS | st.integers(-9, 9) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=25)
@given(st.dictionaries(TEXTS, VALUES, max_size=3), st.text())
def test_any_value_reads_back_as_it_was_and_a_comment_adds_nothing(values, comment):
    document = {"a": Noted({"b": values, "c": Disabled(values)}, comment)}
    read = parse_yaml(yaml_text(document).encode(), unique_keys=True)
    assert json.dumps(read) == json.dumps({"a": {"b": values}})
