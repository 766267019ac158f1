"""A run that has ended short goes on from a correction, and keeps the earlier ones."""

from alfred_shared.config.access import APPROVER, Actor
from alfred_shared.contracts.decisions import Settle
from examples.invoices import cii_xml, make_invoice

FIRST, SECOND = make_invoice(1, rows=2), make_invoice(2, sender=1, rows=2)


async def test_a_mistyped_number_a_refusal_and_a_lost_write_are_each_corrected(office, books, api):
    async with office() as o:
        await o.start(cii_xml(FIRST), yes=True)
        books.trouble["POST", "/bills"] = [api.reply(422, {"error": "closed"}), api.reply(500)]
        run = await o.start(cii_xml(SECOND))
        run = await o.answer(run, {"/account": "4400", "/invoiceNumber": FIRST.number})
        run = await o.answer(run, {"/@duplicate": "same"})
        assert run.status == "duplicate"

        run = await o.approve(await o.answer(run, {"/@fields/invoice_number": "N-2"}))
        assert run.status == "failed"
        run = await o.approve(await o.answer(run, {"/invoiceDate": "2026-02-01"}))
        run = await o.decide(run, Settle(written=False))
        assert run.status == "failed"
        run = await o.answer(run, {"/supplier": "Weide AG"})
        run = await o.approve(await o.answer(run, {"/@duplicate": "another"}))
    kept = {"account": "4400", "invoiceNumber": "N-2", "invoiceDate": "2026-02-01"}
    assert (run.status, len(books.bills)) == ("succeeded", 2)
    assert books.bills[1].items() >= (kept | {"supplier": "Weide AG"}).items()


async def test_a_result_says_how_many_must_approve_and_who_has(office):
    rule = {"name": "large", "operations": ["createBill"], "second_approver_above": 1}
    async with office({"auto_approve": [rule]}) as o:
        run = await o.start(cii_xml(FIRST))
        assert (run.approvals_needed, run.approved_by) == (2, ())
        assert "two people" in run.feedback
        run = await o.approve(run, Actor(name="eve", roles=(APPROVER,)))
        assert (run.approved_by, "eve has approved" in run.feedback) == (("eve",), True)
        assert (await o.answer(run, {"/account": "4400"})).approved_by == ()
