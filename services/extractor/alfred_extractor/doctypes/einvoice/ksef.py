"""Poland's structured invoice of the KSeF, in the schemas FA(2) and FA(3)."""

import re
from decimal import Decimal

from lxml import etree

from alfred_extractor.doctypes.einvoice.parsed import EInvoice, number, spelled
from alfred_extractor.doctypes.einvoice.tree import Row, XmlNode, index
from alfred_shared.doctypes.trade.arithmetic import ONE, ZERO, rounded, tax_at
from alfred_shared.doctypes.trade.facts import BUYER_OWES_TAX
from alfred_shared.values import compact_id

_RENAMED = dict.fromkeys(("Fa", "DaneIdentyfikacyjne", "Adnotacje", "Platnosc", "Rozliczenie"), "")
_PARTIES = {"seller": "Podmiot1", "buyer": "Podmiot2"}
_ACCOUNTS = ("RachunekBankowyFaktora", "RachunekBankowy")
_REPEATING = frozenset({"FaWiersz", "Podmiot3", *_ACCOUNTS, *_PARTIES.values()})
_YES = "1"
_FACTOR, _FURTHER_BUYER = "1", "4"

# A correction states the difference, so one that lowers the total is a credit note.
_TYPES = {
    **dict.fromkeys(("VAT", "UPR", "ROZ"), "380"),
    **dict.fromkeys(("KOR", "KOR_ZAL", "KOR_ROZ"), "384"),
    "ZAL": "386",
}
# The sums P_13_N and P_14_N do not state their rate. The fifth has another country's.
_RATES = {"1": ("23", "22"), "2": ("8", "7"), "3": ("5",), "4": ("4", "3"), "5": ()}
_UNTAXED = {
    "6_1": "Z", "6_2": "K", "6_3": "G", "7": "E", "8": "O", "9": "AE", "10": "AE", "11": "E",
}  # fmt: skip
_METHODS = {"1": "cash", "2": "card", "4": "cheque", "6": "transfer"}

_HEADER = {
    "invoice_number": ["P_2"],
    "invoice_date": ["P_1"],
    "delivery_date": ["P_6"],
    "order_number": ["WarunkiTransakcji/Zamowienia/NrZamowienia"],
    "order_date": ["WarunkiTransakcji/Zamowienia/DataZamowienia"],
    "preceding_invoice": [
        "DaneFaKorygowanej/NrFaKorygowanej",
        "FakturaZaliczkowa/NrFaZaliczkowej",
        "FakturaZaliczkowa/NrKSeFFaZaliczkowej",
    ],
    "currency": ["KodWaluty"],
    "total_amount": ["P_15"],
}
_PARTY = {
    "name": ["Nazwa"],
    "vat_id": ["PL{NIP}", "{KodUE}{NrVatUE}"],
    "tax_number": ["NIP", "NrID"],
    "street": ["{Adres/AdresL1}, {Adres/AdresL2}", "Adres/AdresL1"],
    "country": ["Adres/KodKraju"],
    "email": ["DaneKontaktowe/Email"],
    "phone": ["DaneKontaktowe/Telefon"],
}
_COLUMNS = {
    "position": ["NrWierszaFa"],
    "description": ["P_7"],
    "item_code": ["Indeks", "GTIN"],
    "quantity": ["P_8B"],
    "unit": ["P_8A"],
    "unit_price": ["P_9A"],
    "tax_rate": ["P_12_XII", "P_12"],
    "line_total": ["P_11"],
}


def read_ksef(root: etree._Element, invoice: EInvoice) -> None:
    node = index(root, _RENAMED, _REPEATING)
    invoice.set_type(node.first("RodzajFaktury"), _TYPES)
    if node.first("P_17") == _YES:
        invoice.put("document_variant", "self_billed")
    invoice.take(node, _HEADER)
    invoice.remarks += node.all("DodatkowyOpis/Wartosc")
    invoice.take_parties(node, _PARTIES, _PARTY)
    invoice.put("customer_number", node.first("Podmiot2/NrKlienta"))
    for party in node.each("Podmiot3"):
        if party.first("Rola") == _FACTOR:
            invoice.put("payee_name", party.first("Nazwa"))
        elif party.first("Rola") == _FURTHER_BUYER:
            invoice.doubts["document_type"] = "The e-invoice is shared between several buyers."
    invoice.tables["line_items"] = []  # A prepayment or a correction may have none.
    for line in node.each("FaWiersz"):
        invoice.add_line(_line(line, invoice.values.get("currency")))
    _taxes(node, invoice)
    _payment(node, invoice)


def _line(line: XmlNode, currency: str | None) -> Row:
    """Return the line's net amounts. Its state before a correction counts negatively."""
    row = line.row(_COLUMNS)
    if re.match(r"0 |zw|oo|np", row["tax_rate"] or ""):
        row["tax_rate"] = "0"
    quantity, rate = number(row["quantity"] or "1"), number(row["tax_rate"])
    net, gross = (_amount(line, quantity, *at) for at in (("P_11", "P_9A"), ("P_11A", "P_9B")))
    if net is None and gross is not None and rate is not None:
        net = gross - tax_at(rate, gross, gross=True)
    if net is None or quantity is None:
        return row
    net, sign = rounded(net, currency), -1 if line.first("StanPrzed") == _YES else 1
    if row["unit_price"] is None and quantity:
        row["unit_price"], row["base_quantity"] = spelled(net), spelled(quantity)
    return row | {"quantity": spelled(sign * quantity), "line_total": spelled(sign * net)}


def _amount(line: XmlNode, quantity: Decimal | None, total: str, price: str) -> Decimal | None:
    each = number(line.first(price))
    if line.first(total) or each is None or quantity is None:
        return number(line.first(total))
    return quantity * each - (number(line.first("P_10")) or ZERO)


def _taxes(node: XmlNode, invoice: EInvoice) -> None:
    foreign = sorted({rate for line in node.each("FaWiersz") for rate in line.all("P_12_XII")})
    is_reversed = _YES in (node.first("P_18"), node.first("P_23"))
    rows: list[Row] = []
    for key in (*_RATES, *_UNTAXED):
        net, tax = node.first(f"P_13_{key}"), node.first(f"P_14_{key}") or "0"
        if number(net or "0") == number(tax) == 0:
            continue
        category = _UNTAXED.get(key)
        if category and category != "K" and is_reversed:
            category = "AE"
        gaps = {
            rate: abs((number(invoice.tax_on(net, rate)) or ZERO) - (number(tax) or ZERO))
            for rate in (_RATES.get(key, ("0",)) or foreign or ("0",))
        }
        rate = min(gaps, key=gaps.__getitem__)
        if gaps[rate] > ONE:
            doubt = "The tax in the XML fits none of the rates that it may have."
            invoice.doubts |= dict.fromkeys(("tax_rate", "tax_amount", "total_amount"), doubt)
        rows.append(
            {"tax_category": category, "tax_rate": rate, "net_amount": net, "tax_amount": tax}
        )
    invoice.set_taxes(rows)
    invoice.put_sum("net_amount", (row["net_amount"] for row in rows))
    if is_reversed and not any(row["tax_category"] in BUYER_OWES_TAX for row in rows):
        invoice.put("tax_category", "AE")


def _payment(node: XmlNode, invoice: EInvoice) -> None:
    paths = {"bank_account": ["NrRB"], "bic": ["SWIFT"]}
    means = [row for name in _ACCOUNTS for row in node.rows(name, paths)]
    for row in means:
        # A Polish account number is its IBAN without the country.
        row["bank_account"] = re.sub(r"^\d{26}$", r"PL\g<0>", compact_id(row["bank_account"] or ""))
    invoice.put("payment_method", _METHODS.get(node.first("FormaPlatnosci") or ""))
    invoice.set_means(means)
    invoice.set_due_date(node.all("TerminPlatnosci/Termin"))
    instalments = node.all("ZaplataCzesciowa/KwotaZaplatyCzesciowej")
    invoice.put_sum("prepaid_amount", instalments)
    if node.first("Zaplacono") == _YES or node.first("ZnacznikZaplatyCzesciowej") == "2":
        invoice.put("amount_due", "0")
    settled = [*node.all("DoZaplaty"), *_negated(node.all("DoRozliczenia"))]
    others = [*node.all("Obciazenia/Kwota"), *_negated(node.all("Odliczenia/Kwota"))]
    owed = settled or [node.first("P_15"), *others]
    invoice.put_sum("amount_due", [*owed, *_negated(instalments)])


def _negated(texts: list[str]) -> list[str | None]:
    return [spelled(amount and -amount) for amount in map(number, texts)]
