"""A plain printed bill, to vary."""

FIRST, SECOND = "DE89370400440532013000", "DE02120300000000202051"
TAXED = [("Nettobetrag", "100,00"), ("zzgl. 19 % USt.", "19,00"), ("Gesamtbetrag", "119,00")]
UNTAXED = [("Nettobetrag", "100,00"), ("zzgl. 0 % USt.", "0,00"), ("Gesamtbetrag", "100,00")]


def bill(note="", *, title="Rechnung", number=1001, buyer="Weide Handel AG", sums=TAXED):
    totals = "\n".join(f"{caption:>60}    {amount:>8} €" for caption, amount in sums)
    addressee = f"Rechnungsempfänger:\n{buyer}\nLindenweg 4\n50667 Köln" if buyer else ""
    return f"""Kranich Werkzeug GmbH
Hafenstraße 12
20457 Hamburg
Tel. 040 123456
www.kranich-werkzeug.de

{addressee}

{title}

Belegnummer: RE-{number}
Datum: {number % 28 + 1:02}.03.2026

{totals}

{note}

Kranich Werkzeug GmbH    USt-IdNr.: DE136695976
IBAN: {FIRST}
"""
