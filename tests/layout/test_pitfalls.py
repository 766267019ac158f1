"""What misleads a reader: signs, second currencies, balances, discounts, others' ids and codes."""

import pytest

from alfred_shared.values import parse_number, payment_days
from tests.layout.sketch import read, read_one

HEAD = """
Ostergaard Marine Ltd
^Invoice
Invoice number: 5521
Invoice date: 6 May 2025

"""
ITEMS = """
Description        Qty    Price       Amount
Mooring line         2    50.00       100.00
Fender               4    25.00       200.00

"""


def sure(text, name):
    field = next(iter(read(HEAD + text, name, "invoice_number", "invoice_date").values()))
    return field.value if field.status == "confident" else None


def rows(*pairs):
    return "\n".join(f"{caption:<34}{amount:>10}" for caption, amount in pairs) + "\n"


@pytest.mark.parametrize(
    "form",
    [
        *(f"{dash}{{}} EUR" for dash in "-−–—‐‑‒－"),
        *("./. {}", "./.  {}", "{}-", "{} -", "{} - EUR", "{} EUR -", "{} EUR-", "{}−", "{}  -"),
        *("-€{}", "€-{}", "EUR - {}", "-€    {}", "({})", "(€{})", "€({})", "( {} )", "<{}>"),
        *("{} CR", "{}cr", "{} Cr.", "{}   CR", "{} credit", "minus {}"),
    ],
)
def test_each_way_to_write_a_minus_is_read(form):
    sums = (("Subtotal", "300.00"), ("VAT 20%", "60.00"), ("Total", "360.00"))
    assert sure(rows(*((c, form.format(a)) for c, a in sums)), "total_amount") == "-360.00"


@pytest.mark.parametrize(
    "total", ["360.00 - thank you", "360.00 DR", "360.00 credit card", "360.00       -"]
)
def test_other_dashes_and_words_are_no_minus(total):
    text = rows(("Subtotal", "300.00"), ("VAT 20%", "60.00")) + f"{'Total':<38}{total}"
    assert sure(text, "total_amount") == "360.00"


@pytest.mark.parametrize("text", ["./. 12,50", "12,50 CR", "12.50cr", "‒12.50"])
def test_a_value_by_itself_keeps_its_minus(text):
    assert str(parse_number(text).value) == "-12.50"


@pytest.mark.parametrize(
    "caption", ["Total credit", "Credit balance", "Guthaben", "Solde en votre faveur"]
)
def test_a_total_in_credit_is_negative(caption):
    text = rows(("Description", "Amount"), ("Gas", "30.00"), ("Estimate reversed", "-95.00"))
    assert sure(text + rows((caption, "£65.00")), "total_amount") == "-65.00"


def test_a_credit_after_instalments_is_not_the_total():
    text = rows(("Net", "300.00"), ("VAT 20%", "60.00"), ("Total", "360.00"))
    text += rows(("Payments received", "400.00"), ("Your credit", "40.00"))
    assert (sure(text, "total_amount"), sure(text, "amount_due:number")) == ("360.00", "-40.00")


def test_an_unsigned_total_above_a_notice_of_credit_is_uncertain():
    assert sure(rows(("Total", "65.00")) + "Your account is in credit.", "total_amount") is None


@pytest.mark.parametrize(
    ("sums", "total"),
    [
        ([("Current charges", "300.00"), ("Previous balance", "80.00")], "300.00"),
        ([("Balance brought forward", "80.00"), ("Invoice total", "300.00")], "300.00"),
        ([("Previous balance", "100.00"), ("Payment", "-20.00"), ("Total", "300.00")], "300.00"),
        ([("Arrears", "80.00")], None),
    ],
)
def test_an_earlier_balance_is_no_part_of_the_total(sums, total):
    assert sure(ITEMS + rows(*sums, ("Total amount due", "380.00")), "total_amount") == total


COLUMNS = """
                   {}         {}
Subtotal        {}      {}
VAT 20%          {}       {}
Total           {}      {}
"""
USD, GBP = ("USD", "300.00", "60.00", "360.00"), ("GBP", "240.00", "48.00", "288.00")


def columns(left, right):
    return COLUMNS.format(*(cell for pair in zip(left, right, strict=True) for cell in pair))


@pytest.mark.parametrize(
    "sums",
    [
        columns(USD, GBP),
        columns(GBP, USD),
        "Subtotal  £240.00  USD 300.00\nVAT 20%  £48.00  USD 60.00\nTotal  £288.00  USD 360.00",
        rows(("Subtotal", "300.00"), ("VAT 20%", "60.00"), ("Total USD", "360.00"))
        + rows(("Net in GBP", "240.00"), ("VAT in GBP", "48.00"), ("Total in GBP", "288.00")),
    ],
)
def test_sums_are_read_in_the_currency_of_the_items(sums):
    text = ITEMS.replace("    Amount", "Amount USD") + sums
    names = ("currency", "net_amount", "tax_amount", "total_amount")
    assert [sure(text, name) for name in names] == list(USD)


def test_sums_in_two_currencies_need_a_sign_of_which_is_billed():
    assert sure(columns(GBP, USD), "total_amount") is None
    assert sure(columns(GBP, USD) + "Please pay in USD.", "total_amount") == "360.00"


@pytest.mark.parametrize(
    ("note", "rate"),
    [
        ("1 USD = 0.8000 GBP", "0.8000"),
        ("Exchange rate: 0.8000", "0.8000"),
        ("1 GBP = 1.2500 USD", None),
    ],
)
def test_an_exchange_rate_is_sure_only_for_one_billed_unit(note, rate):
    assert sure(f"{columns(USD, GBP)}Payable in USD\n{note}", "exchange_rate:number") == rate


@pytest.mark.parametrize(
    "terms",
    [
        "Due date       Discount     To pay\n16.05.2025     2 %          352.80\n"
        "05.06.2025     0 %          360.00",
        "Zahlbar bis    Skonto     Zahlbetrag\n05.06.2025                360.00\n"
        "16.05.2025     7.20       352.80",
        "Skonto bis     Zahlbetrag    Netto bis\n16.05.2025     352.80        05.06.2025",
        "Amount due if paid by 16.05.2025     352.80\nDue date: 05.06.2025",
    ],
)
def test_a_cash_discount_changes_neither_due_date_nor_total(terms):
    text = ITEMS + rows(("Subtotal", "300.00"), ("VAT 20%", "60.00"), ("Total", "360.00"))
    text += "\n" + terms
    assert (sure(text, "due_date"), sure(text, "total_amount")) == ("2025-06-05", "360.00")


def test_terms_beside_a_value_date_are_uncertain():
    assert sure("Payment terms: 30 days net", "payment_terms") == "30 days net"
    assert sure("Valuta: 01.07.2025\nPayment terms: 30 days net", "payment_terms") is None


def test_a_coded_cash_discount_leaves_the_net_terms():
    assert payment_days("45 Tage netto\n#SKONTO#TAGE=7#PROZENT=3.00#\n") == 45


@pytest.mark.parametrize(
    ("note", "sellers"),
    [
        ("Tax is payable by the customer, VAT no. DE136695976", None),
        ("Steuerschuldner ist der Leistungsempfänger (DE136695976)", None),
        ("BTW verlegd naar DE136695976", None),
        ("The customer accounts for the tax; our VAT ID DE136695976", "DE136695976"),
    ],
)
def test_an_id_after_a_word_for_the_buyer_is_not_the_sellers(note, sellers):
    assert read_one(HEAD + ITEMS + note, "seller_vat_id").value == sellers


CODED = """
Description        Qty    Price       Amount    VAT
Charts               2    50.00       100.00    {}
Fender               4    50.00       200.00    {}

Subtotal                              300.00
VAT                                    45.00
Total                                 345.00

"""


@pytest.mark.parametrize(
    ("codes", "legend"),
    [
        ("12", "1 = 5%, 2 = 20%"),
        ("RS", "R: 5%   S: 20%"),
        (
            ("T5", "T1"),
            "Code   Rate    Net      VAT\nT5     5.00    100.00   5.00\n"
            "T1     20.00   200.00   40.00",
        ),
        (("5", "20"), ""),
    ],
)
def test_a_legend_turns_tax_codes_into_rates(codes, legend):
    items = read_one(HEAD + CODED.format(*codes) + legend, "line_items").value
    assert [item["tax_rate"] for item in items] == ["5", "20"]


def test_a_tax_code_without_a_legend_is_no_rate():
    items = read_one(HEAD + CODED.format(1, 2), "line_items")
    assert items.status == "uncertain"
    assert not any("tax_rate" in item for item in items.value)


LANGUAGES = {
    "Ferramenta Bellini S.r.l.": (
        "Fattura|Fattura n.|Data fattura: 6 maggio 2025|Scadenza: 5 giugno 2025|Spett.le",
        "Descrizione|Q.tà|Prezzo unitario|Importo|Imponibile|IVA|Totale documento",
    ),
    "Suministros Aranda S.L.U.": (
        "Factura|Nº de factura:|Fecha: 6 de mayo de 2025|Vence el 5 de junio de 2025|Facturar a:",
        "Concepto|Cant.|Precio unitario|Importe|Base imponible|IVA|Total a pagar",
    ),
    "Hurtownia Wilga sp. j.": (
        "Faktura VAT|Numer faktury:|Data wystawienia: 6 maja 2025|"
        "Termin płatności: 5 czerwiec 2025|Nabywca:",
        "Nazwa|Ilość|Cena jedn.|Wartość netto|Razem netto|Podatek|Do zapłaty",
    ),
}


@pytest.mark.parametrize("seller", LANGUAGES)
def test_italian_spanish_and_polish_invoices_are_read(seller):
    title, number, issued, due, to = LANGUAGES[seller][0].split("|")
    *headings, net, tax, total = LANGUAGES[seller][1].split("|")
    table = (headings, ("Cavo", "2", "50,00", "100,00"), ("Presa", "8", "25,00", "200,00"))
    text = f"^{seller}\n\n{to}\nNordlicht GmbH\n\n^{title}\n{number} 88/2025\n{issued}\n{due}\n\n"
    text += "".join("{:<14}{:>6}{:>18}{:>16}\n".format(*row) for row in table) + "\n"
    text += rows((net, "300,00"), (f"{tax} 22%", "66,00"), (total, "366,00"))
    truth = {
        "document_type": "invoice",
        "invoice_number": "88/2025",
        "invoice_date": "2025-05-06",
        "due_date": "2025-06-05",
        "seller_name": seller,
        "buyer_name": "Nordlicht GmbH",
        "net_amount": "300.00",
        "tax_amount": "66.00",
        "total_amount": "366.00",
    }
    fields = read(text, *truth, "line_items")
    assert [item["quantity"] for item in fields.pop("line_items").value] == ["2", "8"]
    assert {name: field.value for name, field in fields.items()} == truth


@pytest.mark.parametrize(
    "later",
    [
        "Ihr neuer monatlicher Abschlag beträgt 135,00 EUR, erstmals fällig am 01.06.2025.",
        "Your next instalment is due on 1 June 2025.",
    ],
)
def test_a_later_instalments_date_is_not_the_due_date(later):
    text = f"{rows(('Nachzahlung', '130,80 EUR'))}\n{later}\nDer Betrag ist fällig am 20.05.2025."
    assert read_one(HEAD + text, "due_date").value == "2025-05-20"


def test_a_coupon_explains_an_untaxed_total_below_its_subtotal():
    sums = rows(("Subtotal", "$300.00"), ("SPRING (5% off)", "-$15.00"), ("Total", "$285.00"))
    assert sure(ITEMS + sums, "total_amount") == "285.00"


@pytest.mark.parametrize(
    ("label", "code"), [("Förfallodatum", "SEK"), ("Forfallsdato", "NOK"), ("Forfaldsdato", "DKK")]
)
def test_the_language_says_whose_crowns_they_are(label, code):
    assert sure(f"{label}: 2025-06-05\n" + rows(("Total", "300,00 kr")), "currency") == code


@pytest.mark.parametrize("title", ["Final demand", "Overdue notice", "Second reminder"])
def test_a_demand_that_cites_an_invoice_is_a_reminder(title):
    text = HEAD.replace("^Invoice", f"^{title}") + rows(("Total", "300.00"))
    assert read_one(text, "document_type").value == "reminder"


@pytest.mark.parametrize("logo", ["O Ostergaard", "O S T E R G A A R D"])
def test_a_logos_lettering_gives_way_to_the_name_in_the_address(logo):
    text = f"^{logo:<80}Invoice\n\nOstergaard Marine\n4 Quay Street\nLeith EH6 6QU\n{ITEMS}"
    fields = read(text + rows(("Total", "300.00")), "seller_name", "buyer_name", ocr=True)
    assert [field.value for field in fields.values()] == ["Ostergaard Marine", None]


@pytest.mark.parametrize(
    "headings", [("Rate", "Base", "VAT", "Incl. VAT"), ("Sazba", "Základ", "DPH", "Včetně DPH")]
)
def test_two_rates_sums_with_tax_are_not_the_net_amount_and_the_tax(headings):
    table = [headings, ("10 %", "200.00", "20.00", "220.00"), ("20 %", "100.00", "20.00", "120.00")]
    text = "".join("{:<10}{:>12}{:>12}{:>14}\n".format(*row) for row in table)
    text = ITEMS + text + rows(("Total", "340.00"))
    assert (sure(text, "net_amount"), sure(text, "tax_amount")) == ("300.00", "40.00")


def test_a_name_beside_a_list_of_entries_is_no_letterhead():
    entries = [("Invoice number:", "5521"), ("Customer:", "Weide Ltd"), ("Terms:", "Net 30")]
    lines = [f"{label:<20}{value}" for label, value in entries]
    text = "\n".join(["^Invoice", *lines, f"{'Remarks:':<20}{'Rush job':<40}Ida Lund", ITEMS])
    assert read_one(text + rows(("Total", "300.00")), "seller_name").status != "confident"
