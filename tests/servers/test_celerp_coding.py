"""Credits, tax codes, payments and learned accounts in Celerp, judged by its ledger."""

from collections import Counter
from decimal import Decimal

from alfred_shared.contracts.decisions import Skip
from examples.invoices import BUYER, text_pdf
from tests.doctypes.bills import bill as printed_bill
from tests.servers.test_celerp import EXPENSES, INPUT_TAX, PAYABLE, add_supplier, bills, ledger
from tests.support.invoice_variants import billed, xml_of

BANK, RENT, SUPPLIES = "1111", "6200", "6800"
PAPER, REFUND = ("Kopierpapier A4", "100", 19), ("Kopierpapier A4", "-20", 19)


def balances(celerp):
    sums = Counter()
    for (_, account), amount in ledger(celerp).items():
        sums[account] += amount
    return {account: amount for account, amount in sums.items() if amount}


async def untouched(f, data):
    result = await f.book(data)
    assert result.status == "succeeded", result.feedback


async def test_credits_lower_the_debt_and_are_set_against_their_bill(firm, celerp):
    add_supplier(celerp)
    bill, linked = billed(PAPER), billed(("Kopierpapier A4", "10", 19), credit_note=True)
    async with firm() as f:
        await untouched(f, xml_of(bill))
        await untouched(f, xml_of(linked, credits=bill.number))
        await untouched(f, xml_of(billed(REFUND), credits="not-in-the-books"))
        await untouched(f, text_pdf(billed(REFUND, credit_note=True)))
    assert balances(celerp) == {EXPENSES: 50, INPUT_TAX: 9.5, PAYABLE: -59.5}
    assert Decimal(str(bills(celerp)[bill.number]["amount_outstanding"])) == Decimal("107.1")


async def test_tax_and_payment_facts_are_booked_untouched(firm, celerp):
    add_supplier(celerp)
    reverse, paid = billed(("Bauleistung", "200", 0)), billed(PAPER)
    debited = billed(PAPER, days_to_pay=30)
    async with firm() as f:
        await untouched(f, xml_of(reverse, category="AE"))
        await untouched(f, xml_of(paid, paid=True))
        terms = "#SKONTO#TAGE=10#PROZENT=2.00#\n"
        held = await f.book(xml_of(debited, debit=True, payee="Faktor AG", terms=terms))
        assert [finding.check for finding in held.findings] == ["payee"]
        await f.approve(held)
    booked = bills(celerp)
    assert booked[reverse.number]["line_items"][0]["taxes"][0]["code"] == "Reverse charge"
    assert booked[paid.number]["status"] == "paid"
    for fact in ("direct debit", "discount within 10 days", "Pay to Faktor AG"):
        assert fact in booked[debited.number]["notes"]
    assert balances(celerp) == {EXPENSES: 400, INPUT_TAX: 38, PAYABLE: -319, BANK: -119}


async def test_accounts_start_from_the_books_and_follow_corrections(firm, celerp):
    supplier = add_supplier(celerp)
    with celerp.signed_in() as client:
        line = {"description": "Toner", "quantity": 1, "unit_price": 5, "line_total": 5}
        line |= {"account_code": SUPPLIES, "receive_as": "expense"}
        by_hand = {"doc_type": "bill", "contact_id": supplier, "line_items": [line], "total": 5}
        id_ = client.post("/docs", json=by_hand).raise_for_status().json()["id"]
        client.post(f"/docs/{id_}/finalize").raise_for_status()
    async with firm() as f:
        await untouched(f, xml_of(billed(PAPER)))
        held = await f.book(xml_of(billed(PAPER, ("Miete März", "1000", 19))))
        asking = await f.answer(held, {"/line_items/1/account_code": "62000"})
        assert (RENT, "Rent") in [(c.value, c.label) for c in asking.questions[0].candidates]
        await f.approve(await f.answer(asking, {"/line_items/1/account_code": RENT}))
        await untouched(f, xml_of(billed(("Miete April", "500", 19), ("Stifte", "10", 19))))
    assert (balances(celerp)[RENT], balances(celerp)[SUPPLIES]) == (1500, 215)


async def test_a_discount_lowers_only_its_own_account(firm, celerp):
    add_supplier(celerp)
    lines = PAPER, ("Rabatt", "-20", 19), ("Miete März", "1000", 19)
    async with firm() as f:
        held = await f.book(xml_of(billed(*lines)))
        await f.approve(await f.answer(held, {"/line_items/2/account_code": RENT}))
        await untouched(f, xml_of(billed(*lines[:2], ("Miete April", "500", 19))))
    assert balances(celerp) == {
        EXPENSES: 160,
        RENT: 1500,
        INPUT_TAX: Decimal("315.4"),
        PAYABLE: Decimal("-1975.4"),
    }


async def test_a_discount_is_not_posted_unseen_to_another_account(firm, celerp):
    add_supplier(celerp)
    discount = ("Rabatt", "-20", 19)
    async with firm() as f:
        await untouched(f, xml_of(billed(PAPER, discount)))
        held = await f.book(xml_of(billed(PAPER, discount, ("Miete März", "1000", 19))))
        stopped = await f.approve(await f.answer(held, {"/line_items/1/account_code": RENT}))
        assert "discount_has_one_account does not meet" in stopped.feedback
        assert (balances(celerp)[EXPENSES], balances(celerp).get(RENT)) == (80, None)
        assert (await f.decide(stopped, Skip())).status == "succeeded"
    assert balances(celerp)[EXPENSES] == 80 + 1080


async def test_a_foreign_currency_is_posted_at_the_printed_rate(firm, celerp):
    with celerp.signed_in() as client:
        client.post(
            "/crm/contacts", json={"name": "Kranich Werkzeug GmbH", "contact_type": "vendor"}
        )
    page = printed_bill("Umrechnungskurs: 1 USD = 0,9000 EUR", buyer=BUYER.name)
    async with firm() as f:
        waiting = await f.book(page.replace("€", "USD").encode(), "invoice.txt")
        assert waiting.status == "needs_approval", waiting.feedback
        await f.approve(waiting)
    assert [line["unit_price"] for line in bills(celerp)["RE-1001"]["line_items"]] == [100]
    assert balances(celerp)[PAYABLE] == Decimal("-107.1")
