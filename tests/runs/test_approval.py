"""Nothing is sent unapproved."""

import asyncio
from dataclasses import replace

import pytest

from alfred_shared.config.access import Actor
from alfred_shared.contracts.decisions import Reject
from alfred_shared.errors import Refused
from examples.invoices import cii_xml, make_invoice, text_pdf

INVOICE = make_invoice(1)
XML = cii_xml(INVOICE)
FIRST = Actor(name="first", roles=("approver",))
SECOND = Actor(name="second", roles=("approver",))


def rule(**conditions):
    return {"auto_approve": [{"name": "small", "operations": ["createBill"], **conditions}]}


def approved_by(result):
    return [entry.by for entry in result.audit if entry.event == "approved"]


async def refusal(deciding):
    with pytest.raises(Refused) as raised:
        await deciding
    return raised.value.code


async def test_a_write_waits_through_a_restart_and_is_sent_as_shown(office, books):
    async with office() as o:
        waiting = await o.start(text_pdf(INVOICE))
    assert (waiting.status, books.writes) == ("needs_approval", [])
    async with office() as o:
        done = await o.approve(waiting)
    assert (done.status, approved_by(done)) == ("succeeded", ["clerk"])
    assert books.bills == [{"id": 1, **waiting.calls[0].body}]
    assert books.bills[0]["total"] == float(INVOICE.total)


async def test_a_read_needs_no_approval_and_takes_its_values_from_the_intent(office, books):
    books.bills.append({"id": 7, "total": 12.5})
    async with office() as o:
        done = await o.start(operation=None, intent="Show bill 7")
    assert (done.status, done.calls[0].reply.body) == ("succeeded", books.bills[0])
    assert "total 12.5" in done.feedback


async def test_neither_a_dry_run_nor_a_rejected_run_writes(office, books):
    async with office() as o:
        planned = await o.start(XML, dry_run=True, yes=True)
        rejected = await o.decide(await o.start(XML), Reject(reason="not ours"))
        assert await refusal(o.approve(rejected)) == "not_waiting"
    assert (planned.status, rejected.status, books.writes) == ("planned", "rejected", [])


async def test_a_correction_makes_a_new_plan_that_no_rule_covers(office, books):
    async with office() as o:
        first = await o.start(XML)
    async with office(rule()) as o:
        second = await o.answer(first, {"/invoiceNumber": "0815"})
        assert second.status == "needs_approval"
        assert await refusal(o.approve(first)) == "plan_changed"
        await o.approve(second)
    assert [bill["invoiceNumber"] for bill in books.bills] == ["0815"]


@pytest.mark.parametrize(
    "change", [{"parameters": {"header": {"Tenant": "b"}}}, {"base_url": "http://127.0.0.1:1"}]
)
async def test_an_approval_does_not_carry_over_to_another_target(office, books, change):
    async with office() as o:
        waiting = await o.start(XML)
    async with office(change) as o:
        again = await o.approve(waiting)
    assert (again.status, books.writes) == ("needs_approval", [])
    assert again.plan_hash != waiting.plan_hash


async def test_two_people_approving_at_once_cause_one_write(office, books, database_settings):
    async with office(database_url=database_settings.database_url) as o:
        waiting = await o.start(XML)
        both = (o.approve(waiting, FIRST), o.approve(waiting, SECOND))
        outcomes = await asyncio.gather(*both, return_exceptions=True)
    assert sum(isinstance(outcome, Refused) for outcome in outcomes) == 1
    assert books.writes == [("POST", "/bills")]


@pytest.mark.parametrize(
    ("conditions", "status"),
    [
        ({}, "succeeded"),
        ({"max_amount": str(INVOICE.total), "currency": INVOICE.currency}, "succeeded"),
        ({"max_amount": str(INVOICE.total - 1), "currency": INVOICE.currency}, "needs_approval"),
        ({"max_amount": 10**9, "currency": "JPY"}, "needs_approval"),
        ({"sources": ["einvoice"]}, "succeeded"),
        ({"sources": ["learned"]}, "needs_approval"),
        ({"roles": ["topic"]}, "needs_approval"),
        ({"operations": ["createContact"]}, "needs_approval"),
    ],
)
async def test_a_rule_approves_only_what_meets_every_condition(office, conditions, status):
    async with office(rule(**conditions)) as o:
        result = await o.start(XML)
    assert result.status == status
    assert approved_by(result) == (["rule:small"] if status == "succeeded" else [])


async def test_a_limit_looks_at_what_is_sent_and_not_at_what_the_request_claims(office, books):
    data = {"supplier": "A", "invoiceNumber": "1", "invoiceDate": "2026-01-05", "currency": "EUR"}
    async with office(rule(max_amount=100, currency="EUR")) as o:
        result = await o.start(data=data | {"total": 5000, "net_amount": 1})
        result = await o.answer(result, {"/@unused/data/net_amount": "@ignore"})
    assert result.status == "needs_approval"


async def test_above_its_amount_a_rule_demands_two_different_people(office, books):
    async with office(rule(second_approver_above=1, currency=INVOICE.currency)) as o:
        once = await o.approve(await o.start(XML, yes=True), FIRST)
        assert (once.status, books.writes) == ("needs_approval", [])
        assert await refusal(o.approve(once, FIRST)) == "second_approver_needed"
        twice = await o.approve(once, SECOND)
    assert (twice.status, approved_by(twice)) == ("succeeded", ["first", "second"])


async def test_a_finding_overrules_yes_and_every_rule(office, books):
    async with office(rule() | {"company": "Quite Another Firm"}) as o:
        held = await o.start(XML, yes=True)
        assert (held.status, books.writes) == ("needs_approval", [])
        assert held.findings[0].message in held.feedback
        assert (await o.approve(held)).status == "succeeded"


async def test_a_changed_bank_account_goes_to_a_person(office):
    first, second = make_invoice(1, sender=0), make_invoice(2, sender=0)
    changed = cii_xml(second).replace(second.seller.iban.encode(), b"DE89370400440532013000")
    async with office(rule()) as o:
        assert (await o.start(cii_xml(first))).status == "succeeded"
        held = await o.start(changed)
    assert held.status == "needs_approval"
    assert "iban" in held.findings[0].fields


async def test_firms_that_differ_in_legal_form_keep_their_own_accounts(office):
    own, other = "DE89370400440532013000", "DE02120300000000202051"
    seeds = iter(range(1, 9))

    def billed(form, iban):
        sent = make_invoice(next(seeds), sender=0)
        seller = replace(sent.seller, name=f"Kranich {form}", vat_id="", iban=iban)
        return cii_xml(replace(sent, seller=seller))

    async with office(rule()) as o:
        assert (await o.start(billed("GmbH", own))).status == "succeeded"
        assert (await o.approve(await o.start(billed("KG", other)))).status == "succeeded"
        held = await o.start(billed("GmbH", other))
        assert [finding.check for finding in held.findings] == ["iban"]
        for form, iban in (("GmbH", own), ("KG", other)):
            assert (await o.start(billed(form, iban))).status == "succeeded"


async def test_roles_are_checked_for_who_asks_and_who_approves_as_they_stand(office, books):
    finance = Actor(name="finance", roles=("finance",))
    async with office() as o:
        earlier = await o.start(XML)
    async with office({"operations": {"createBill": {"roles": ["finance"]}}}) as o:
        assert (await o.start(XML, yes=True)).status == "failed"
        assert await refusal(o.approve(await o.start(XML, by=finance), FIRST)) == "forbidden"
        admin = Actor(name="admin", roles=("admin",))
        assert (await o.approve(earlier, admin)).error.code == "forbidden"
        stranger = Actor(name="stranger", roles=("finance",))
        assert await refusal(o.approve(earlier, stranger)) == "unknown_run"
    assert books.writes == []


async def test_an_answer_does_not_borrow_the_owners_role_for_a_read(office, books):
    async with office({"operations": {"createBill": {}, "listBills": {"roles": ["finance"]}}}) as o:
        waiting = await o.start(XML, by=Actor(name="finance", roles=("finance",)))
        turned = await o.answer(waiting, {"/@operation": "listBills"}, FIRST)
    assert (turned.status, books.api.requests) == ("failed", [])
    assert turned.error.message == "first may not use listBills."
