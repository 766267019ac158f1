"""A rule or --yes books only what Alfred has proven."""

import re
from random import Random

import pytest
from pydantic import ValidationError

from alfred_shared.config.access import Actor
from alfred_shared.config.profiles import ApprovalRule
from alfred_shared.contracts.base_model import explain
from alfred_shared.contracts.decisions import Reject
from alfred_shared.storage.tables.operator import memories
from examples.invoices import cii_xml, make_invoice
from tests.doctypes.bills import FIRST, SECOND, TAXED, UNTAXED, bill

XML = cii_xml(make_invoice(1)).decode()
RULE = {"name": "small", "operations": ["createBill"]}
PAID, REVERSE = "Bereits per PayPal bezahlt.", "Steuerschuldnerschaft des Leistungsempfängers."
TEST = "<rsm:ExchangedDocumentContext><ram:TestIndicator><ram:Indicator>true</ram:Indicator>"


def xml(element, value):
    return re.sub(rf"(<ram:{element}\b[^>]*>)[^<]*", rf"\g<1>{value}", XML)


HELD = [
    *(
        (XML.replace(">380<", f">{code}<"), said)
        for code, said in {
            502: "credit note", 503: "credit note", 384: "corrected", 325: "pro forma",
            386: "prepayment", 326: "partial", 875: "partial", 389: "self-billed",
            751: "information", 130: "information", 999: "type code 999",
        }.items()
    ),
    (XML.replace("<rsm:ExchangedDocumentContext>", TEST + "</ram:TestIndicator>"), "test document"),
    (xml("CategoryCode", "AE"), "reverse charge"),
    (xml("CategoryCode", "K"), "intra-community"),
    (xml("DuePayableAmount", "-225.14"), "refund"),
    (xml("DuePayableAmount", "999999.00"), "more than the total"),
    (xml("DuePayableAmount", "0.00"), "already paid"),
    (bill(title="Lieferschein"), "delivery note"),
    (bill(title="Kontoauszug"), "statement"),
    (bill(title="Proforma-Rechnung"), "pro forma"),
    (bill(title="2. Abschlagsrechnung"), "prepayment"),
    (bill(title="Korrigierte Rechnung"), "corrected"),
    (bill(title="Testrechnung"), "test document"),
    (bill(title="Rechnung (Entwurf)"), "a draft"),
    (bill("DRAFT"), "a draft"),
    (bill("STORNIERT"), "cancelled"),
    (bill("Status: Void"), "cancelled"),
    (bill("Dies ist keine Rechnung."), "information"),
    (bill("This is not an invoice."), "information"),
    (bill("Ceci n'est pas une facture."), "information"),
    (bill("Der Betrag wurde Ihrer Kreditkarte belastet."), "already paid"),
    (bill("Your credit card has been charged."), "already paid"),
    (bill(title=""), "does not clearly say"),
    (bill("Abrechnung im Gutschriftsverfahren."), "self-billed"),
    (bill("Sie ersetzt unsere Rechnung RE-900."), "RE-900"),
    (bill("Die Forderung haben wir an die Faktura Bank AG abgetreten."), "Faktura Bank AG"),
    (bill(PAID), "already paid"),
    (bill(REVERSE, sums=UNTAXED), "reverse charge"),
    (bill(sums=TAXED[2:]), "No sum"),
]  # fmt: skip


def checks(result):
    return [finding.check for finding in result.findings]


async def test_what_is_no_plain_bill_is_held_and_named(office, books):
    async with office({"auto_approve": [RULE]}) as o:
        results = [(await o.start(text.encode()), said) for text, said in HELD]
        assert [(said, r.feedback) for r, said in results if said not in r.feedback] == []
        assert books.writes == []
        plain = bill("Falls bereits bezahlt, danken wir Ihnen. Es gilt nicht § 13b UStG.")
        assert (await o.start(plain.encode())).status == "succeeded"


FLAWS = [
    *({"title": title} for title in ("", "Lieferschein", "Angebot", "Mahnung", "Gutschrift")),
    *({"note": note} for note in (PAID, "Dies ist keine Rechnung.", "Entwurf")),
    *({"buyer": buyer} for buyer in ("", "Pappel KG")),
    *({"sums": sums} for sums in ([], TAXED[2:], [*TAXED[:2], ("Gesamtbetrag", "191,00")])),
    *({"without": lines} for lines in ("Datum", "[Kk]ranich")),
]
REMARKS = ("", "Vielen Dank!", "Zahlbar in 14 Tagen.", "Falls bereits bezahlt, danken wir Ihnen.")


@pytest.mark.parametrize("seed", [1, 2])
async def test_a_document_is_booked_unattended_exactly_if_it_has_no_flaw(office, books, seed):
    random, plain = Random(seed), []
    async with office({"auto_approve": [RULE], "company": "Weide Handel AG"}) as o:
        for number in range(2000, 2016):
            flaws = random.sample(FLAWS, number % 4)
            members = {"note": random.choice(REMARKS), "without": "^$^"}
            members |= {name: value for flaw in flaws for name, value in flaw.items()}
            lacking = members.pop("without")
            lines = bill(number=number, **members).splitlines()
            text = "\n".join("" if re.search(lacking, line) else line for line in lines)
            result = await o.start(text.encode(), yes=random.random() < 0.5)
            assert result.status.startswith("needs") == bool(flaws), flaws
            plain += [] if flaws else [f"RE-{number}"]
    assert [booked["invoiceNumber"] for booked in books.bills] == plain


async def test_a_fact_that_the_body_carries_holds_nothing(office, books):
    table = {"open": "1600", "paid": "1210", "AE": "3120"}
    cases = {"payment_status": bill(PAID), "tax_category": bill(REVERSE, number=2, sums=UNTAXED)}
    for field, text in cases.items():
        values = {"createBill": {"/account": {"field": field, "table": table}}}
        async with office({"values": values}) as o:
            assert (await o.start(text.encode(), yes=True)).status == "succeeded"
    assert [booked["account"] for booked in books.bills] == ["1210", "3120"]


async def test_a_paid_receipt_is_ordinary(office):
    async with office({"company": "Weide Handel AG"}) as o:
        receipt = bill("Betrag dankend erhalten.", title="Quittung", buyer="")
        assert (await o.start(receipt.encode(), yes=True)).status == "succeeded"


async def test_a_document_that_is_not_recorded_says_what_it_is_before_what_it_lacks(office):
    async with office() as o:
        asked = await o.start(bill(title="Lieferschein", sums=[]).encode())
        assert asked.feedback.startswith("The document is a delivery note")
        asked = await o.answer(asked, {asked.questions[0].pointer: "invoice"})
    assert "/total" in [question.pointer for question in asked.questions]


async def test_any_new_account_is_held_once(office):
    both = f"Bitte überweisen Sie künftig auf {SECOND}."
    async with office() as o:
        await o.start(bill().encode(), yes=True)
        held = await o.start((bill(number=2) + both).encode(), yes=True)
        assert (checks(held), SECOND in held.feedback) == (["iban"], True)
        await o.approve(held)
        for text in (bill(number=3), bill(both, number=4)):
            assert (await o.start(text.encode(), yes=True)).status == "succeeded"


async def test_no_post_is_booked_unattended_before_the_company_is_known(office, books):
    post = {"auto_approve": [RULE], "documents": [{"operation": "createBill"}]}
    async with office(post) as o:
        for number, buyer in enumerate(("Pappel KG", "", "Weide Handel AG")):
            held = await o.start(bill(buyer=buyer, number=number + 1).encode())
            assert (checks(held), buyer in held.feedback) == (["addressee"], True)
        await o.approve(held)
        assert (await o.start(bill(number=4).encode())).status == "succeeded"
    assert [booked["invoiceNumber"] for booked in books.bills] == ["RE-3", "RE-4"]


async def test_the_company_is_learned_from_people_alone_and_can_be_forgotten(office):
    def to(buyer, number):
        return bill(buyer=buyer, number=number).encode()

    async with office() as o:
        assert (await o.start(to("Pappel KG", 1), yes=True)).status == "succeeded"
        await o.approve(await o.start(to("Weide Handel AG", 2)))
        assert (await o.start(to("WEIDE HANDEL", 3), yes=True)).status == "succeeded"
        assert checks(await o.start(to("Pappel KG", 4), yes=True)) == ["addressee"]
        unaddressed = await o.start(to("", 5), yes=True)
        assert checks(unaddressed) == ["addressee"]
        await o.approve(unaddressed)
        assert (await o.start(to("", 6), yes=True)).status == "succeeded"
        await o.context.database.execute(memories.delete().where(memories.c.kind == "company"))
        assert (await o.start(to("Pappel KG", 7), yes=True)).status == "succeeded"


@pytest.mark.parametrize(
    "typed", [{"iban": FIRST[:-1] + "1"}, {"seller_vat_id": "DE136695977"}], ids=["iban", "vat"]
)
async def test_wrong_check_digits_are_questioned_and_never_learned(office, typed):
    async with office() as o:
        waiting = await o.start(bill().encode())
        asked = await o.answer(waiting, {f"/@fields/{name}": v for name, v in typed.items()})
        assert ["check digits" in question.message for question in asked.questions] == [True]
        await o.approve(asked)
        assert (await o.start(bill(number=2).encode(), yes=True)).status == "succeeded"


@pytest.mark.parametrize("in_request", [False, True])
async def test_lowering_the_total_does_not_spare_the_second_approver(office, books, in_request):
    async with office({"auto_approve": [RULE | {"second_approver_above": 50}]}) as o:
        lower = dict.fromkeys(("total_amount", "net_amount", "tax_amount"), 10)
        waiting = await o.start(bill().encode(), data={"total_amount": 10} if in_request else {})
        if not in_request:
            waiting = await o.answer(waiting, {f"/@fields/{name}": 10 for name in lower})
        waiting = await o.approve(waiting)
        assert (waiting.status, books.writes) == ("needs_approval", [])
        done = await o.approve(waiting, Actor(name="second", roles=("approver",)))
    assert done.status == "succeeded"


async def test_nor_does_lowering_it_after_a_rejection(office, books):
    data = {"supplier": "A", "invoiceNumber": "1", "invoiceDate": "2026-03-01", "total": 5000}
    async with office({"auto_approve": [RULE | {"second_approver_above": 50}]}) as o:
        rejected = await o.decide(await o.start(data=data), Reject())
        waiting = await o.approve(await o.answer(rejected, {"/total": 10}))
    assert (waiting.status, books.writes) == ("needs_approval", [])


@pytest.mark.parametrize("blank", [None, "", " "])
@pytest.mark.parametrize("key", sorted(ApprovalRule.model_fields))
def test_a_blank_condition_is_an_error_that_names_its_key(key, blank):
    with pytest.raises(ValidationError) as raised:
        ApprovalRule.model_validate(RULE | {key: blank})
    assert explain(raised.value).startswith(f"{key}: is blank")


def account(number):
    return {"values": {"createBill": {"/account": number}}}


async def test_an_approval_does_not_carry_over_to_the_plan_of_a_changed_profile(office, books):
    async with office(account("4900")) as o:
        waiting = await o.start(bill().encode())
        waiting = await o.answer(waiting, {"/@fields/invoice_number": "RE-5"})
    async with office(account("6800") | {"auto_approve": [RULE]}) as o:
        again = await o.approve(waiting)
        assert (again.status, books.writes) == ("needs_approval", [])
        await o.approve(again)
    assert (books.bills[0]["account"], books.bills[0]["invoiceNumber"]) == ("6800", "RE-5")


@pytest.mark.parametrize(
    ("company", "status"), [("Weide Handel AG", "succeeded"), ("Pappel KG", "needs_approval")]
)
async def test_an_approval_holds_unless_the_new_review_objects(office, company, status):
    async with office() as o:
        waiting = await o.start(bill().encode())
    async with office({"company": company}) as o:
        assert (await o.approve(waiting)).status == status
