"""`alfred init` before a server that logs every request."""

import asyncio
import copy
from dataclasses import replace

import pytest

from alfred.compose import PIPELINE, running, started, subscribed
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.calls import Args
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.errors import Refused
from alfred_shared.runtime.run_client import RunClient
from examples.invoices import cii_xml, make_invoice
from tests.accounting.conftest import Firm
from tests.accounting.specs import NUMBER, SEVDESK, XERO
from tests.accounting.vendors import SECRET, TENANT, TODAY, Bill, Sevdesk, Xero

INVOICE = make_invoice(1, sender=0)
ANSWERS = {"xero-tenant-id": TENANT, "account": "429", "tax_19": "TAX001"}


def firm_in(context, actor):
    client = RunClient(context)
    context.bus.watch(Topic.PROGRESS, client.hear)
    return Firm(context, client, actor)


@pytest.fixture
def live(api, tmp_path, monkeypatch):
    api.default = Xero()
    api.default.bills.append(Bill("earlier", "other", "1", TODAY, None, "EUR", []))
    monkeypatch.setenv("THE_SECRET", "granted")
    (tmp_path / "sample.xml").write_bytes(cii_xml(INVOICE))
    return f"--base-url={api.url}", "--secret-env=THE_SECRET"


def test_it_only_reads_and_its_profile_books_a_bill_and_a_credit_and_holds_the_rest(
    init, api, live
):
    spec = copy.deepcopy(XERO)
    spec["components"]["schemas"]["Invoice"]["properties"]["CurrencyRate"] = NUMBER
    outcome = init(spec, *live, "--sample=sample.xml", answers=ANSWERS)
    assert (outcome["questions"], outcome["plan"]["status"]) == ([], "planned")
    planned = [call["operation_id"] for call in outcome["plan"]["calls"]]
    assert planned == ["createContacts", "createInvoices", "createInvoiceAttachmentByFileName"]
    assert {request.method for request in api.requests} == {"GET"}
    assert "CurrencyRate" not in outcome["plan"]["calls"][1]["body"]["Invoices"][0]
    assert "granted" not in outcome["profile"]

    async def book_each(*invoices):
        async with running(Settings()) as context:
            firm = firm_in(context, Actor(name="clerk", roles=(LOCAL,)))
            return [await firm.book(cii_xml(each), yes=True) for each in invoices]

    api.default.add_contact(INVOICE.seller.name)
    untaxed = tuple(replace(line, tax_rate=0 * line.tax_rate) for line in INVOICE.lines)
    credit = replace(make_invoice(2, sender=0), credit_note=True)
    reverse = replace(make_invoice(3, sender=0), tax_category="AE", lines=untaxed)
    results = asyncio.run(book_each(INVOICE, credit, reverse))
    statuses = [result.status for result in results]
    assert statuses == ["succeeded", "succeeded", "needs_input"], [r.feedback for r in results]
    _, bill, credited = api.default.bills
    assert (credited.sign, credited.number, credited.sums[2]) == (-1, credit.number, credit.total)
    assert (bill.issued, bill.sums) == (INVOICE.issued, (INVOICE.net, INVOICE.tax, INVOICE.total))


def test_the_read_only_mode_refuses_even_an_approved_write(init, api, live):
    init(XERO, *live, answers=ANSWERS)

    async def write():
        async with subscribed(Settings(), PIPELINE, serving=False, read_only=True) as context:
            firm = firm_in(context, Actor(name="me", roles=(LOCAL,)))
            args = Args(body={"Contacts": [{"Name": "Acme"}]})
            start = Start(operation="createContacts", args=args, yes=True)
            async with started(context):
                stored = await firm.client.start(firm.clerk, start, None)
                return await firm._follow(firm.clerk, stored)

    result = asyncio.run(write())
    assert (result.status, result.error.code) == ("failed", "read_only")
    assert {request.method for request in api.requests} == {"GET"}


def test_a_secret_that_the_user_did_not_name_is_not_sent(init, api, live, monkeypatch):
    monkeypatch.setenv("BOOKS_TOKEN", "granted")
    assert "BOOKS_TOKEN" in init(XERO, live[0], answers=ANSWERS)["profile"]
    assert api.requests == []


def test_a_wrong_secret_is_reported_and_nothing_is_written(init, live, monkeypatch, tmp_path):
    monkeypatch.setenv("THE_SECRET", "wrong")
    with pytest.raises(Refused, match="no token"):
        init(XERO, *live, answers=ANSWERS)
    assert not (tmp_path / "alfred.yaml").exists()


def test_paging_that_the_spec_omits_is_found_by_trying(init, api, live, monkeypatch):
    api.default = Sevdesk()
    monkeypatch.setenv("THE_SECRET", SECRET)
    for name in ("Acme", "Bolt"):
        api.default.add_contact(name)
    init(SEVDESK, *live)
    supplier = load_config(Settings()).apis["books"].lookups["supplier"]
    assert (supplier.items, supplier.paging.parameter) == ("/objects", "offset")


def test_no_sample_is_run_against_a_profile_that_books_nothing_yet(init, live):
    spec = copy.deepcopy(XERO)
    spec["components"]["schemas"]["Invoice"]["properties"]["DocType"] = {"type": "string"}
    outcome = init(spec, *live, "--sample=sample.xml", answers=ANSWERS)
    assert "Nothing is booked" in " ".join(outcome["notes"]), outcome["questions"]
    assert outcome["plan"] is None
