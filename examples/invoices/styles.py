"""How a sender's pages look: words, fonts, formats and arrangement."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from random import Random

_WORDS = {
    "de": {
        "invoice": ("Rechnung", "RECHNUNG"),
        "credit": ("Gutschrift", "GUTSCHRIFT"),
        "number": ("Rechnungsnummer", "Rechnungs-Nr.", "Beleg-Nr."),
        "credit_number": ("Gutschriftsnummer", "Beleg-Nr."),
        "date": ("Rechnungsdatum", "Datum", "Belegdatum"),
        "due": ("Fällig am", "Zahlbar bis", "Fälligkeitsdatum"),
        "order": ("Bestellnummer", "Ihre Bestellung"),
        "terms": ("Zahlungsbedingungen", "Zahlungsziel"),
        "to": ("", "", "Rechnungsempfänger"),
        "position": ("Pos.", "Nr."),
        "description": ("Bezeichnung", "Beschreibung", "Leistung"),
        "quantity": ("Menge", "Anzahl"),
        "unit_price": ("Einzelpreis", "Preis", "E-Preis"),
        "tax_rate": ("USt.", "MwSt."),
        "line_total": ("Gesamt", "Betrag", "Gesamtpreis"),
        "net": ("Nettobetrag", "Summe netto", "Zwischensumme"),
        "tax": ("Umsatzsteuer", "zzgl. MwSt.", "USt."),
        "total": ("Gesamtbetrag", "Rechnungsbetrag", "Summe brutto"),
        "carried": ("Übertrag",),
        "vat_id": ("USt-IdNr.", "USt-ID"),
        "page": ("Seite {} von {}", "Seite {}/{}"),
        "thanks": ("Vielen Dank für Ihren Auftrag.", "Wir danken für Ihr Vertrauen."),
    },
    "en": {
        "invoice": ("Invoice", "INVOICE"),
        "credit": ("Credit note", "CREDIT NOTE"),
        "number": ("Invoice number", "Invoice no.", "Invoice #"),
        "credit_number": ("Credit note number", "Credit note no."),
        "date": ("Invoice date", "Date", "Date of issue"),
        "due": ("Due date", "Payment due"),
        "order": ("Order number", "Purchase order"),
        "terms": ("Payment terms", "Terms"),
        "to": ("Bill to", "Invoice to"),
        "position": ("No.", "#"),
        "description": ("Description", "Item"),
        "quantity": ("Quantity", "Qty"),
        "unit_price": ("Unit price", "Price"),
        "tax_rate": ("VAT", "Tax"),
        "line_total": ("Amount", "Total"),
        "net": ("Subtotal", "Net total"),
        "tax": ("VAT", "Tax"),
        "total": ("Total", "Total due", "Grand total"),
        "carried": ("Carried forward",),
        "vat_id": ("VAT ID", "VAT no."),
        "page": ("Page {} of {}",),
        "thanks": ("Thank you for your business.",),
    },
}
_DATES = {"de": ("%d.%m.%Y", "%d.%m.%Y", "%Y-%m-%d"), "en": ("%d %B %Y", "%b %d, %Y", "%Y-%m-%d")}
_COLUMNS = (
    ("position", "description", "quantity", "unit_price", "tax_rate", "line_total"),
    ("description", "quantity", "unit_price", "tax_rate", "line_total"),
    ("quantity", "description", "tax_rate", "unit_price", "line_total"),
)
_FONTS = (("helv", "hebo"), ("helv", "hebo"), ("tiro", "tibo"))
_ARRANGEMENTS = ("beside", "strip", "below", "beside")


@dataclass(frozen=True)
class Style:
    words: dict[str, str]
    german: bool
    date_format: str
    fonts: tuple[str, str]
    size: float
    margin: float
    arrangement: str
    """Where number and dates stand: `beside` the address, `below` the title or in a `strip`."""
    columns: tuple[str, ...]
    name_on_right: bool
    colon: str
    symbol: bool
    carries_over: bool

    def day(self, value: date) -> str:
        return value.strftime(self.date_format)

    def figure(self, value: Decimal) -> str:
        text = f"{value:,}"
        return text.translate(str.maketrans(",.", ".,")) if self.german else text

    def money(self, value: Decimal, currency: str) -> str:
        sign = "€" if self.symbol and currency == "EUR" else currency
        before = sign == "€" and not self.german
        return f"{sign}{self.figure(value)}" if before else f"{self.figure(value)} {sign}"


def make_style(layout: int, language: str) -> Style:
    random = Random(f"style {layout}")
    return Style(
        words={key: random.choice(options) for key, options in _WORDS[language].items()},
        german=language == "de",
        date_format=random.choice(_DATES[language]),
        fonts=random.choice(_FONTS),
        size=random.choice((9, 9.5, 10)),
        margin=random.choice((48, 56, 64)),
        arrangement=_ARRANGEMENTS[layout % len(_ARRANGEMENTS)],
        columns=random.choice(_COLUMNS),
        name_on_right=random.random() < 0.5,
        colon=random.choice((":", "")),
        symbol=random.random() < 0.5,
        carries_over=random.random() < 0.5,
    )
