"""FatturaPA, KSeF, Facturae and ebInterface. Each sample in national/ bills the same two lines."""

# ruff: noqa: E501

import base64
import re
from decimal import Decimal
from pathlib import Path

import pytest

from alfred_extractor.doctypes.einvoice import read_einvoices
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.doctypes.trade.facts import FACTS
from alfred_shared.errors import Refused
from examples.invoices import make_invoice, ubl_xml
from tests.extractor.rig import Reader, pdf, read, unsure, wrong
from tests.runs.test_files import other_results
from tests.support.documents import mailed, p7m, zipped

IT, PL, ES, AT = (
    (Path(__file__).parent / f"national/{name}.xml").read_text()
    for name in ("fatturapa", "ksef", "facturae", "ebinterface")
)
UBL = ubl_xml(make_invoice(1)).decode()
PROFILE = {"auto_approve": [{"name": "all", "operations": ["createBill"]}]}
EXTRA = ("order_number", "seller_country", "buyer_vat_id", "payment_method")
WANTED = (*INVOICE_FIELDS, *FACTS.values(), *(WantedField(name=name) for name in EXTRA))


def edit(xml, *pairs, **texts):
    """Replace each pattern by the text after it, and set each element's text."""
    for name, text in texts.items():
        pairs += (rf"(?<=<{name}>)[^<]*", text)
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        xml, count = re.subn(old, new, xml, flags=re.DOTALL)
        assert count, old
    return xml


def after(xml, element, added, **texts):
    return edit(xml.replace(f"</{element}>", f"</{element}>{added}", 1), **texts)


def tags(**texts):
    return "".join(f"<{name}>{text}</{name}>" for name, text in texts.items())


def negative(xml, *elements):
    return edit(xml, f"(<({'|'.join(elements)})>)", r"\1-")


def batch(xml, element, number, count=2):
    one = re.search(f"<{element}>.*</{element}>", xml, re.DOTALL)[0]
    return xml.replace(one, "".join(edit(one, **{number: str(n)}) for n in range(1, count + 1)))


def parsed(xml):
    ((invoice, _),) = read_einvoices(xml.encode())
    return invoice


FA_2 = edit(PL, "2025/06/25/13775", "2023/06/29/12648", "<JST>.*</GV>", "")
AT_4 = edit(
    AT,
    *('6p1/"', '4p3/" xmlns:eb="http://www.ebinterface.at/schema/4p3/"'),
    *(r" (DocumentType|InvoiceCurrency|Unit|BaseQuantity|CountryCode)=", r" eb:\1="),
    *(r'<TaxPercent \w+="\w+">(\d+)</TaxPercent>', r"<VATRate>\1</VATRate>"),
    *(r"<TaxItem>[^/]*/TaxableAmount>([^/]*/VATRate>)</TaxItem>(?=<LineItem)", r"\1"),
    *("TaxItem", "VATItem", "TaxableAmount", "TaxedAmount", "TaxAmount", "Amount"),
    *("<Tax>(.*)</Tax>", r"<Tax><VAT>\1</VAT></Tax>"),
)
PLAIN = {
    "fatturapa": (IT, "Airone Carta S.r.l.", "IT12345670017", "EUR", 22, 10),
    "fa3": (PL, "Czapla Papier Sp. z o.o.", "PL1234563218", "PLN", 23, 8),
    "fa2": (FA_2, "Czapla Papier Sp. z o.o.", "PL1234563218", "PLN", 23, 8),
    "facturae": (ES, "Garza Papel S.L.", "ESB12345674", "EUR", 21, 10),
    "ebinterface6": (AT, "Reiher Papier GmbH", "ATU13585627", "EUR", 20, 10),
    "ebinterface4": (AT_4, "Reiher Papier GmbH", "ATU13585627", "EUR", 20, 10),
}


@pytest.mark.parametrize("name", PLAIN)
def test_every_field_is_exact(name):
    xml, seller, vat_id, currency, high, low = PLAIN[name]
    fields, tax = read(xml.encode(), wanted=WANTED), high + low // 2
    columns = ("description", "quantity", "unit_price", "tax_rate", "line_total")
    lines = (("Paper", 4, 25, high, 100), ("Coffee", 1, 50, low, 50))
    truth = {
        "document_type": "invoice", "invoice_number": "A-17", "order_number": "PO-5",
        "invoice_date": "2026-03-02", "due_date": "2026-04-01", "currency": currency,
        "seller_name": seller, "seller_vat_id": vat_id, "seller_country": vat_id[:2],
        "buyer_name": "Weide Handel AG", "tax_category": "S", "payment_status": "open",
        "net_amount": "150", "tax_amount": str(tax), "total_amount": str(150 + tax),
        "payment_method": "transfer",
        "line_items": [dict(zip(columns, map(str, line), strict=True)) for line in lines],
    }  # fmt: skip
    assert (wrong(fields, truth, WANTED), unsure(fields)) == ({}, {})
    assert fields["iban"].value.startswith(vat_id[:2]) and fields["iban"].value[2:] in xml


RITENUTA = tags(DatiRitenuta=tags(TipoRitenuta="RT01", ImportoRitenuta="20.00"))
DISCOUNT = tags(
    GeneralDiscounts=tags(Discount=tags(DiscountReason="Promo", DiscountAmount="10.00"))
)
IT_UNTAXED = edit(
    IT,
    *(r"<AliquotaIVA>10.00</AliquotaIVA>", tags(AliquotaIVA="0.00", Natura="N4")),
    *(">5.00<", ">0.00<", "177.00", "172.00"),
)
PL_UNTAXED = edit(PL, "<P_13_2>.*</P_13_7>", tags(P_13_8="54.00"), "<P_12>8", "<P_12>np I")
ES_UNTAXED = edit(ES, ">10.00<", ">0.00<", ">5.00<", ">0.00<", "176.00", "171.00", ">26.", ">21.")
AT_UNTAXED = edit(AT, '"AA">10', '"E">0', "175.00", "170.00")
PL_CORRECTION = after(
    PL, "RodzajFaktury", tags(DaneFaKorygowanej=tags(NrFaKorygowanej="A-16")), RodzajFaktury="KOR"
)
ES_CORRECTION = after(
    ES, "InvoiceClass", tags(Corrective=tags(InvoiceNumber="A-16")), InvoiceClass="OR"
)


def third_party(role):
    party = tags(DaneIdentyfikacyjne=tags(Nazwa="Kormoran Faktoring S.A."), Rola=role)
    return after(PL, "Podmiot2", tags(Podmiot3=party))


HELD = [
    *(
        (edit(IT, TipoDocumento=code), said)
        for code, said in {
            "TD02": "prepayment", "TD04": "credit note", "TD05": "type code TD05",
            "TD17": "self-billed", "TD26": "type code TD26", "TD29": "information",
        }.items()
    ),
    (after(IT, "CessionarioCommittente", tags(SoggettoEmittente="CC")), "self-billed"),
    (after(IT, "Numero", RITENUTA), "withholds 20.00"),
    (after(IT, "Numero", RITENUTA, ImportoTotaleDocumento="157.00"), "withholds 20.00"),
    (edit(IT, EsigibilitaIVA="S"), "withholds 22.00"),
    (edit(IT_UNTAXED, Natura="N6.7"), "reverse charge"),
    (edit(IT_UNTAXED, Natura="N3.2"), "intra-community"),
    (after(IT, "DatiOrdineAcquisto", tags(DatiFattureCollegate=tags(IdDocumento="A-16"))), "A-16"),
    (edit(IT, "<ModalitaP", tags(Beneficiario="Cormorano S.p.A.") + "<ModalitaP"), "Cormorano"),
    (edit(IT, ImportoTotaleDocumento="170.00", ImportoPagamento="170.00"), "total is 170.00"),
    (edit(PL, RodzajFaktury="ZAL"), "prepayment"),
    (PL_CORRECTION, "corrected"),
    (after(PL, "RodzajFaktury", tags(FakturaZaliczkowa=tags(NrFaZaliczkowej="Z-3"))), "Z-3"),
    (edit(PL, P_17="1"), "self-billed"),
    (edit(PL_UNTAXED, P_18="1"), "reverse charge"),
    (edit(PL, P_18="1"), "reverse charge"),
    (edit(PL_UNTAXED, "P_13_8", "P_13_6_2"), "intra-community"),
    (edit(PL, P_14_2="9.00", P_15="182.00"), "none of the rates"),
    (after(PL, "FormaPlatnosci", tags(Zaplacono="1")), "already paid"),
    (after(PL, "TerminPlatnosci", tags(ZaplataCzesciowa=tags(KwotaZaplatyCzesciowej="77"))), "Only 100"),
    (edit(PL, "<Platnosc>", tags(Rozliczenie=tags(Obciazenia=tags(Kwota="9"))) + "<Platnosc>"), "186.00 is due"),
    (edit(PL, "<Platnosc>", tags(Rozliczenie=tags(DoRozliczenia="9")) + "<Platnosc>"), "refund"),
    (third_party("1"), "Kormoran"),
    (third_party("4"), "several buyers"),
    (ES_CORRECTION, "corrected"),
    (edit(ES, InvoiceClass="OC"), "type code OC"),
    (edit(ES, InvoiceDocumentType="AF"), "self-billed"),
    (edit(ES, InvoiceIssuerType="RE"), "self-billed"),
    (edit(ES, "176.00", "161.00", TotalTaxesWithheld="15.00"), "withholds 15.00"),
    (edit(ES, "176.00", "181.20", TotalTaxOutputs="31.20"), "total is 181.20"),
    (edit(ES, TotalExecutableAmount="100.00"), "Only 100.00"),
    (after(ES_UNTAXED, "PaymentDetails", tags(LegalLiterals=tags(LegalReference="Inversión del sujeto pasivo"))), "reverse charge"),
    (after(ES, "Batch", tags(FactoringAssignmentData=tags(Assignee=tags(LegalEntity=tags(CorporateName="Cormorán S.A."))))), "Cormorán"),
    *(
        (edit(AT, '"Invoice"', f'"{kind}"'), said)
        for kind, said in {
            "CreditMemo": "credit note", "InvoiceForAdvancePayment": "prepayment",
            "SelfBilling": "self-billed", "SubsequentCredit": "type code SubsequentCredit",
        }.items()
    ),
    (after(AT, "InvoiceDate", tags(CancelledOriginalDocument=tags(InvoiceNumber="A-16"))), "A-16"),
    (edit(AT_UNTAXED, '"E"', '"AE"'), "reverse charge"),
    (edit(AT_UNTAXED, r"</TaxItem>\s*</Tax>", tags(Comment="Reverse Charge") + "</TaxItem></Tax>"), "reverse charge"),
    (edit(AT, "<UniversalB.*Transaction>", "<NoPayment/>"), "already paid"),
    (edit(UBL, r"(?<=[<\/])Invoice\b", "SelfBilledInvoice"), "self-billed"),
    (after(UBL, "cac:TaxTotal", "<cac:WithholdingTaxTotal><cbc:TaxAmount>7.00</cbc:TaxAmount></cac:WithholdingTaxTotal>"), "withholds 7.00"),
]  # fmt: skip


async def test_a_plain_invoice_is_booked_unattended_and_any_other_is_held(office, books):
    async with office(PROFILE) as o:
        results = [(await o.start(xml.encode()), said) for xml, said in HELD]
        assert [(said, r.feedback) for r, said in results if said not in r.feedback] == []
        assert books.writes == []
        for number, xml in enumerate((IT, PL, ES, AT, IT_UNTAXED, PL_UNTAXED, ES_UNTAXED)):
            own = xml.replace("17<", f"2{number}<").replace("2026-03-02<", f"2026-03-1{number}<")
            result = await o.start(own.encode())
            assert result.status == "succeeded", result.feedback
    assert [bill["invoiceNumber"] for bill in books.bills] == [f"A-2{n}" for n in range(7)]


async def test_a_correction_that_lowers_the_total_is_a_credit_note(office):
    before = "<FaWiersz><P_7>Paper</P_7><P_8B>8</P_8B><P_9A>25</P_9A><P_12>23</P_12>"
    polish = after(PL_CORRECTION, "FaWiersz", f"{before}<StanPrzed>1</StanPrzed></FaWiersz>")
    polish = negative(polish, "P_13_1", "P_14_1", "P_13_2", "P_14_2", "P_15", "P_9B")
    amounts = ("TotalAmount", "Quantity", "GrossAmount", "TotalGrossAmountBeforeTaxes")
    spanish = negative(ES_CORRECTION, *amounts, "InvoiceTotal", "TotalExecutableAmount")
    async with office(PROFILE) as o:
        for xml in (polish, spanish):
            lines = parsed(xml).tables["line_items"]
            assert sum(Decimal(line["line_total"]) for line in lines) == -150
            assert "is a credit note" in (await o.start(xml.encode())).feedback


FUND = tags(TipoCassa="TC01", ImportoContributoCassa="4.00", AliquotaIVA="22.00")
STAMP = tags(DatiBollo=tags(BolloVirtuale="SI", ImportoBollo="2.00"))
EXCISE = tags(TaxTypeCode="07", TaxRate="2", TaxableBase=tags(TotalAmount="100.00"))
REDUCTION = tags(BaseAmount="100.00", Percentage="3", TaxItem=tags(TaxPercent="20"))


@pytest.mark.parametrize(
    ("xml", "net", "adjustments"),
    [
        (after(IT, "Numero", tags(DatiCassaPrevidenziale=FUND)), 150, [(22, 4)]),
        (after(IT, "Numero", STAMP, ImportoTotaleDocumento="179.00"), 152, [(0, 2)]),
        (after(IT, "Numero", STAMP), 150, []),
        (after(ES, "Tax", tags(Tax=EXCISE)), 152, [(0, 2)]),
        (after(edit(ES, ">10.00<", ">21<"), "TotalGrossAmount", DISCOUNT), 150, [(21, -10)]),
        (edit(AT, "</Tax>", tags(OtherTax=tags(TaxAmount="2")) + "</Tax>"), 152, [(0, 2)]),
        (after(AT, "Details", tags(ReductionAndSurchargeDetails=tags(Reduction=REDUCTION))), 150, [(20, -3)]),
    ],
    ids=range(7),
)  # fmt: skip
def test_what_is_billed_outside_the_lines_is_an_adjustment_and_no_vat(xml, net, adjustments):
    invoice = parsed(xml)
    rows = invoice.tables.get("adjustments", [])
    assert [(Decimal(row["tax_rate"]), Decimal(row["line_total"])) for row in rows] == adjustments
    assert (invoice.amount("net_amount"), invoice.doubts) == (net, {})
    assert invoice.amount("tax_amount") in (25, 26, 27)


def test_a_discount_among_several_rates_is_in_doubt():
    assert "which rate" in parsed(after(ES, "TotalGrossAmount", DISCOUNT)).doubts["adjustments"]


def test_a_missing_total_is_the_sum_unless_a_discount_may_change_it():
    xml = edit(IT, "<ImportoTotaleDocumento>.*</ImportoTotaleDocumento>", "")
    discount = tags(ScontoMaggiorazione=tags(Tipo="SC", Percentuale="5.00"))
    assert parsed(xml).amount("total_amount") == 177
    assert parsed(after(xml, "Numero", discount)).amount("total_amount") is None


def test_an_account_to_be_debited_and_a_placeholder_are_not_the_sellers():
    debited = parsed(edit(IT, ModalitaPagamento="MP19")).values
    assert (debited["payment_status"], debited.get("iban")) == ("direct_debit", None)
    assert "buyer_vat_id" not in parsed(AT).values


def test_a_namespace_that_is_no_uri_is_forgiven_and_other_damage_is_not():
    xml = edit(IT, " versione", ' xmlns:ds="http://www.w3.org/2000/09/xmldsig#&#32;" versione')
    assert parsed(xml).amount("total_amount") == 177
    with pytest.raises(Refused, match="not well-formed"):
        parsed(xml.replace("</Numero>", ""))


def test_numbers_that_cannot_be_computed_with_are_damage():
    with pytest.raises(Refused, match="damaged"):
        read(edit(PL, P_12="-100").encode())


SIGNED = p7m(IT.encode())
ENCODED = base64.encodebytes(SIGNED)


@pytest.mark.parametrize(
    "data",
    [SIGNED, p7m(SIGNED), ENCODED, b"-----BEGIN PKCS7-----\n%s-----END PKCS7-----" % ENCODED],
    ids=["der", "twice", "base64", "pem"],
)
def test_a_signed_invoice_is_read(data):
    assert read(mailed(data))["total_amount"].value == "177.00"


def test_the_receipts_of_its_delivery_are_no_documents():
    receipts = {"IT1_00001_MT_001.xml": b"<FileMetadati/>", "daticert.xml": b"<postacert/>"}
    assert Reader().reading(zipped(SIGNED, **receipts)).unused == []


def test_an_enclosed_copy_is_checked_against_the_xml():
    rows = ("Fattura n. A-17", "Imponibile\t250,00", "IVA\t55,00", "Totale\t305,00")
    copy = tags(NomeAttachment="A-17.pdf", Attachment=base64.b64encode(pdf(*rows)).decode())
    xml = after(IT, "DatiPagamento", tags(Allegati=copy))
    assert "305.00" in unsure(read(xml.encode()))["total_amount"]


@pytest.mark.parametrize(
    ("xml", "numbers"),
    [
        (p7m(batch(IT, "FatturaElettronicaBody", "Numero").encode()), ["1", "2"]),
        (batch(ES, "Invoice", "InvoiceNumber").encode(), ["A-1", "A-2"]),
    ],
    ids=["fatturapa", "facturae"],
)
async def test_each_invoice_of_a_batch_gets_its_own_run(office, xml, numbers):
    async with office() as o:
        asked = await o.start(xml)
        assert [question.pointer for question in asked.questions] == ["/@unused/files"]
        first = await o.answer(asked, {"/@unused/files": "@split"})
        results = [first, *await other_results(o, first)]
    assert [result.fields["invoice_number"].value for result in results] == numbers


def test_a_batch_has_an_archives_limit():
    with pytest.raises(Refused, match="1,000 files"):
        read(batch(IT, "FatturaElettronicaBody", "Numero", 1001).encode())
