"""A main fact that the call leaves out is ignored on purpose, or asked about."""

import re

import pytest

from examples.invoices import cii_xml, make_invoice
from tests.doctypes.bills import bill

FIRST, SECOND = (cii_xml(make_invoice(seed)) for seed in (1, 2))
DATE = "/@unused/facts/invoice_date"
NO_DATE = {"values": {"createBill": {"/invoiceDate": {"omit": True}}}}


@pytest.fixture(autouse=True)
def optional_date(books):
    spec = books.spec.read_text()
    books.spec.write_text(spec.replace('"invoiceDate", "total"]', '"total"]'))


async def test_a_date_without_a_place_is_asked_about_once(office, books):
    async with office(NO_DATE) as o:
        asked = await o.start(FIRST, yes=True)
        assert ([q.pointer for q in asked.questions], books.writes) == ([DATE], [])
        assert (await o.answer(asked, {DATE: "@ignore"})).status == "succeeded"
        assert (await o.start(SECOND, yes=True)).status == "succeeded"


async def test_the_profile_can_name_what_to_ignore(office):
    async with office(NO_DATE | {"ignore": {"createBill": ["invoice_date"]}}) as o:
        assert (await o.start(FIRST, yes=True)).status == "succeeded"


async def test_leave_to_ignore_one_currency_covers_no_other(office):
    profile = {"values": {"createBill": {"/currency": {"omit": True}}}}
    async with office(profile | {"ignore": {"createBill": ["currency:EUR"]}}) as o:
        assert (await o.start(FIRST, yes=True)).status == "succeeded"
        asked = await o.start(SECOND.replace(b"EUR", b"USD"), yes=True)
    assert [question.pointer for question in asked.questions] == ["/@unused/facts/currency:USD"]


async def test_a_date_that_was_not_read_is_a_question_and_no_finding(office, books):
    undated = re.sub(r".*\d\d\.\d\d\.\d{4}.*", "", bill()).encode()
    async with office(NO_DATE | {"ignore": {"createBill": ["invoice_date"]}}) as o:
        asked = await o.start(undated, yes=True)
        assert [question.pointer for question in asked.questions] == ["/@fields/invoice_date"]
        assert not (asked.findings or books.writes)
        answered = await o.answer(asked, {"/@fields/invoice_date": "2025-05-06"})
    assert not answered.questions


@pytest.mark.parametrize(
    "values", [{}, {"/currency": {"omit": True}}], ids=["optional", "no place"]
)
async def test_no_rule_books_a_document_whose_currency_was_not_read(office, books, values):
    books.spec.write_text(books.spec.read_text().replace(', "default": "EUR"', ""))
    rule = {"name": "all", "operations": ["createBill"]}
    profile = {"values": {"createBill": values}, "auto_approve": [rule]}
    async with office(profile | {"ignore": {"createBill": ["currency:EUR"]}}) as o:
        asked = await o.start(bill().replace("€", "").encode())
        assert ([q.pointer for q in asked.questions], books.writes) == (["/@fields/currency"], [])
        done = await o.approve(await o.answer(asked, {"/@fields/currency": "EUR"}))
    assert (done.status, books.bills[0].get("currency")) == ("succeeded", None if values else "EUR")
