"""A main fact that the call leaves out is ignored on purpose, or asked about."""

import pytest

from examples.invoices import cii_xml, make_invoice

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
