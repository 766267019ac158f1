"""Tax and payment facts, read from printed wording and from XML."""

import re

import pytest

from alfred_extractor.doctypes.einvoice import read_einvoices
from alfred_extractor.doctypes.trade.wording import Wording, sentences_of
from alfred_extractor.files.plain_text import text_page
from alfred_extractor.layout.reader import read_fields
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.facts import FACTS
from examples.invoices import cii_xml, make_invoice, ubl_xml
from tests.doctypes.bills import FIRST, SECOND, UNTAXED, bill


def printed(text):
    wanted = (*INVOICE_FIELDS, WantedField(name="bic"), *FACTS.values())
    return {
        name: field.value
        for name, field in read_fields([text_page(text.encode(), 1)], wanted).items()
    }


def wording(text):
    return Wording(sentences_of(text))


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Steuerschuldnerschaft des Leistungsempfängers.", "AE"),
        ("Die Umsatzsteuer wird gem. § 13b UStG nicht ausgewiesen.", "AE"),
        ("Keine Umsatzsteuer nach § 13b UStG", "AE"),
        ("No VAT charged - reverse charge applies", "AE"),
        ("Autoliquidation par le preneur", "AE"),
        ("BTW verlegd", "AE"),
        ("Steuerfreie innergemeinschaftliche Lieferung", "K"),
        ("Steuerfreie Ausfuhrlieferung", "G"),
        ("Als Kleinunternehmer berechnen wir keine Umsatzsteuer.", "E"),
        ("TVA non applicable, art. 293 B du CGI", "E"),
        ("Die Leistung ist nicht steuerbar.", "O"),
        ("Die Leistung fällt nicht unter § 13b UStG.", None),
        ("Keine Bauleistung im Sinne des § 13b UStG", None),
        ("§ 13b UStG findet keine Anwendung.", None),
        ("Reverse charge: No", None),
        ("Where applicable, the reverse charge is due.", None),
        ("Es gilt ggf. Reverse Charge.", None),
    ],
)
def test_the_tax_category_is_what_a_sentence_asserts(text, category):
    said = wording(text).first("category")
    assert (said and said.value) == category


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Der Betrag wurde bereits per PayPal bezahlt. Bitte nicht überweisen.", "paid"),
        ("Bereits bezahlt, bitte nicht überweisen", "paid"),
        ("Betrag dankend erhalten.", "paid"),
        ("This invoice has been paid by card.", "paid"),
        ("No payment is due.", "paid"),
        ("PAID", "paid"),
        ("Facture acquittée le 3 mars 2026", "paid"),
        ("Deze factuur is reeds betaald via iDEAL.", "paid"),
        ("Bereits bezahlt: 119,00 €", "paid"),
        ("Bereits bezahlt: 0,00 €", "open"),
        ("Falls bereits bezahlt, betrachten Sie dies als gegenstandslos.", "open"),
        ("Sollten Sie den Betrag in den letzten Tagen\nbereits bezahlt haben, danken wir.", "open"),
        ("Die Rechnung ist noch nicht bezahlt.", "open"),
        ("Die Ware bleibt unser Eigentum, bis sie vollständig bezahlt ist.", "open"),
        ("If you have already paid, please ignore this.", "open"),
        ("This invoice has not been paid.", "open"),
        ("Si vous avez déjà réglé, merci de ne pas en tenir compte.", "open"),
        ("Het bedrag is pas voldaan indien het is bijgeschreven.", "open"),
        ("Der Betrag wird per SEPA-Lastschrift eingezogen.", "direct_debit"),
        ("Sie können auch per Lastschrift zahlen.", "open"),
    ],
)
def test_the_payment_status_is_what_a_sentence_asserts(text, status):
    assert printed(bill(text))["payment_status"] == status


@pytest.mark.parametrize(
    ("text", "percent", "days"),
    [
        ("Zahlbar in 30 Tagen netto, innerhalb von 10 Tagen mit 2,5 % Skonto.", "2.5", "10"),
        ("Terms: 2/10 net 30", "2", "10"),
        ("3% discount if paid within 7 days", "3", "7"),
        ("Escompte de 1 % pour paiement sous 8 jours", "1", "8"),
        ("Bij betaling binnen 14 dagen 2% betalingskorting", "2", "14"),
        ("Zahlbar in 14 Tagen ohne Skonto.", None, None),
    ],
)
def test_a_cash_discount_has_its_own_days(text, percent, days):
    facts = printed(bill(text))
    assert (facts["cash_discount_percent"], facts["cash_discount_days"]) == (percent, days)


def test_a_reverse_charge_in_the_small_print_of_a_taxed_invoice_is_boilerplate():
    note = "Für Bauleistungen gilt § 13b UStG."
    assert printed(bill(note))["tax_category"] == "S"
    row = {"tax_category": "AE", "tax_rate": "0", "net_amount": "100.00", "tax_amount": "0"}
    assert printed(bill(note, sums=UNTAXED))["tax_breakdown"] == [row]


def test_each_printed_rate_has_a_row():
    sums = [("Netto", "100,00"), ("USt. 19 % auf 60,00", "11,40"), ("USt. 7 % auf 40,00", "2,80")]
    rows = printed(bill(sums=[*sums, ("Gesamtbetrag", "114,20")]))["tax_breakdown"]
    assert [(r["tax_rate"], r["tax_amount"]) for r in rows] == [("19", "11.40"), ("7", "2.80")]


def test_a_credit_note_names_its_invoice():
    note = bill("Zu Rechnung RE-77 schreiben wir Ihnen gut.", title="Gutschrift")
    assert printed(note)["preceding_invoice"] == "RE-77"
    assert printed(bill("Bitte geben Sie die Rechnung RE-1001 an."))["preceding_invoice"] is None


@pytest.mark.parametrize(
    ("text", "status"), [("Wir erstatten Ihnen den Betrag.", "confident"), ("", "uncertain")]
)
def test_a_correction_is_surely_a_credit_only_if_it_gives_money_back(text, status):
    page = text_page(bill(text, title="Rechnungskorrektur").encode(), 1)
    assert read_fields([page], INVOICE_FIELDS)["document_type"].status == status


def test_a_printed_bic_belongs_to_its_own_account():
    facts = printed(bill() + f"IBAN: {SECOND}  BIC: BYLADEM1001\n")
    assert facts["bank_accounts"] == [{"iban": FIRST}, {"iban": SECOND, "bic": "BYLADEM1001"}]
    assert (facts["iban"], facts["bic"]) == (FIRST, None)


@pytest.mark.parametrize("syntax", [cii_xml, ubl_xml])
def test_xml_gives_its_breakdown(syntax):
    invoice = make_invoice(1)
    ((read, _),) = read_einvoices(syntax(invoice))
    rows = read.tables["tax_breakdown"]
    assert (read.values["tax_category"], read.values["payment_status"]) == ("S", "open")
    assert sum(float(r["net_amount"]) + float(r["tax_amount"]) for r in rows) == pytest.approx(
        float(invoice.total)
    )


UBL = """<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2">
<BillingReference><InvoiceDocumentReference><ID>R-1</ID></InvoiceDocumentReference></BillingReference>
<PayeeParty><PartyName><Name>Factor AG</Name></PartyName></PayeeParty>
<PaymentMeans><PaymentMeansCode>59</PaymentMeansCode>
<PayeeFinancialAccount><ID>{first}</ID></PayeeFinancialAccount></PaymentMeans>
<PaymentMeans><PayeeFinancialAccount><ID>{second}</ID>
<FinancialInstitutionBranch><ID>BYLADEM1001</ID></FinancialInstitutionBranch>
</PayeeFinancialAccount></PaymentMeans>
<PaymentTerms><Note>#SKONTO#TAGE=14#PROZENT=2.00#</Note></PaymentTerms>
<LegalMonetaryTotal><PrepaidAmount>10.00</PrepaidAmount></LegalMonetaryTotal></Invoice>"""
CII = """<CrossIndustryInvoice><ApplicableHeaderTradeSettlement>
<InvoiceReferencedDocument><IssuerAssignedID>R-1</IssuerAssignedID></InvoiceReferencedDocument>
<PayeeTradeParty><Name>Factor AG</Name></PayeeTradeParty>
<{means}><TypeCode>59</TypeCode><{account}><IBANID>{first}</IBANID></{account}></{means}>
<{means}><{account}><IBANID>{second}</IBANID></{account}>
<{bank}><BICID>BYLADEM1001</BICID></{bank}></{means}>
<{terms}><Description>#SKONTO#TAGE=14#PROZENT=2.00#</Description></{terms}>
<{sums}><TotalPrepaidAmount>10.00</TotalPrepaidAmount></{sums}>
</ApplicableHeaderTradeSettlement></CrossIndustryInvoice>"""


@pytest.mark.parametrize("xml", [UBL, CII], ids=["ubl", "cii"])
def test_xml_gives_its_payment_facts(xml):
    xml = xml.format(
        first=FIRST,
        second=SECOND,
        means="SpecifiedTradeSettlementPaymentMeans",
        account="PayeePartyCreditorFinancialAccount",
        bank="PayeeSpecifiedCreditorFinancialInstitution",
        terms="SpecifiedTradePaymentTerms",
        sums="SpecifiedTradeSettlementHeaderMonetarySummation",
    )
    ((read, _),) = read_einvoices(re.sub(r"\n", "", xml).encode())
    expected = {
        "preceding_invoice": "R-1",
        "payee_name": "Factor AG",
        "payment_status": "direct_debit",
        "prepaid_amount": "10.00",
        "cash_discount_percent": "2.00",
        "cash_discount_days": "14",
        "iban": FIRST,
        "bic": None,
    }
    assert {name: read.values.get(name) for name in expected} == expected
    assert read.tables["bank_accounts"][1] == {"iban": SECOND, "bic": "BYLADEM1001"}
