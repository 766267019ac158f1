"""Text with markup is read as what it shows, or refused."""

import pytest

from alfred_shared.errors import Refused
from tests.extractor.test_tables import read

PAGE = """<!DOCTYPE html>
<!-- saved from a customer portal -->
<html><head><style>td { width: 120px }</style></head><body>
<h1>Rechnung</h1><p>Verkäufer: Grün &amp; Co KG</p><p>Rechnungsnummer: R-77</p>
<table><tr><td>Netto</td><td>100,00 €</td></tr><tr><td>MwSt 19%</td><td>19,00 €</td></tr>
<tr><td>Gesamtbetrag</td><td>119,00 €</td></tr></table></body></html>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_saved_web_page_is_read_as_its_text(encoding):
    fields = read(PAGE.encode(encoding), "invoice.html").fields
    names = ("seller_name", "invoice_number", "total_amount", "currency")
    assert [fields[name].value for name in names] == ["Grün & Co KG", "R-77", "119.00", "EUR"]


def test_rich_text_is_not_read_as_plain_text():
    with pytest.raises(Refused, match="not a PDF"):
        read(rb"{\rtf1\ansi Gr\'fcn KG\par Invoice R-1\par Total 119.00 EUR}", "invoice.doc")
