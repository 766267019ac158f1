"""A page is read as a person sees it: without hidden, struck-out or stamped text."""

import io

import numpy as np
import pymupdf
import pytest
from PIL import Image

from alfred_extractor.files import visibility
from alfred_extractor.files.bundle import open_bundle
from alfred_extractor.files.page import Word, page_text
from alfred_extractor.files.strikes import MAYBE_STRUCK, without_struck
from alfred_extractor.ocr.rules import find_rules
from tests.extractor.rig import edited, files, pdf, read

BILL = pdf(
    "Quellhorst Druck GmbH",
    "Rechnung",
    "Nr.: 7731",
    "Datum: 06.05.2025",
    "Gesamtbetrag\t238,00 EUR",
)
AT, AREA = (60, 400), pymupdf.Rect(55, 388, 200, 405)
WHITE, NAVY = (1, 1, 1), (0, 0, 0.4)


def page_with(*changes):
    data = edited(BILL, lambda document: [change(document[0]) for change in changes])
    return open_bundle(files(data)).papers[0].pages[0]


def added(*changes):
    return page_text(page_with(*changes)).splitlines()[5:]


def write(text="Konto 4711", at=AT, **how):
    return lambda page: page.insert_text(at, text, **{"fontsize": 10} | how)


def box(fill=WHITE, area=AREA, **how):
    return lambda page: page.draw_rect(area, fill=fill, color=None, **how)


def line(start, end, **how):
    return lambda page: page.draw_line(start, end, **how)


def picture(alpha):
    noise = Image.effect_noise((90, 12), 60).convert("RGBA")
    noise.putalpha(alpha)
    noise.save(buffer := io.BytesIO(), "PNG")
    return lambda page: page.insert_image(AREA, stream=buffer.getvalue(), keep_proportion=False)


def clipped(page):
    write()(page)
    stream = page.get_contents()[-1]
    page.parent.update_stream(
        stream, b"q 0 0 9 9 re W n " + page.parent.xref_stream(stream) + b" Q"
    )


def whited_out(page):
    note = page.add_rect_annot(AREA)
    note.set_colors(stroke=WHITE, fill=WHITE)
    note.update()


@pytest.mark.parametrize(
    "changes",
    [
        (write(), box()),
        (write(), box((0, 0, 0))),
        (write(), box(radius=0.2)),
        (write(), box(), lambda page: page.set_rotation(90)),
        (write(), picture(255)),
        (write(), whited_out),
        (write(), line((55, 396), (200, 396), color=WHITE, width=16)),
        (write(color=WHITE),),
        (write(color=(0.98, 0.98, 0.98)),),
        (box(NAVY), write(color=NAVY)),
        (write(render_mode=3),),
        (write(fill_opacity=0.02),),
        (write(fontsize=1),),
        (write(at=(700, 400)),),
        (write(), lambda page: page.set_cropbox(pymupdf.Rect(0, 0, 595, 300))),
        (clipped,),
        (lambda page: write(oc=page.parent.add_ocg("old", on=False))(page),),
    ],
)
def test_text_that_nobody_sees_is_not_read(changes):
    assert added(*changes) == []


@pytest.mark.parametrize(
    "changes",
    [
        (box(), write()),
        (box(NAVY), write(color=WHITE)),
        (picture(255), write(color=WHITE)),
        (write(color=(0.7, 0.7, 0.7)),),
        (write(), box((1, 1, 0), fill_opacity=0.3)),
        (write(), picture(40)),
        (write(), picture(40), lambda page: page.set_rotation(270)),
        (write(), lambda page: page.add_highlight_annot(AREA)),
        (write(), box(), write()),
        (write("Konto 9999"), box(), write()),
        (write(), line((60, 401.5), (112, 401.5))),
        (write(), line((40, 404), (550, 404)), line((40, 389), (550, 389))),
        (write(), lambda page: page.draw_oval((54, 389, 118, 404))),
        (write(), lambda page: page.add_underline_annot(page.search_for("4711"))),
        (line((60, 397), (112, 397)), box(), write()),
    ],
)
def test_text_that_shows_is_read(changes):
    assert added(*changes) == ["Konto 4711"]


def test_an_ordinary_page_is_not_rendered(monkeypatch):
    monkeypatch.delattr(visibility, "_render")
    assert added(box(NAVY), write(color=WHITE), line((40, 410), (550, 410))) == ["Konto 4711"]


@pytest.mark.parametrize(
    "strike",
    [
        line((88, 397), (112, 397)),
        line((88, 401), (112, 392), color=(1, 0, 0)),
        box((0, 0, 0), (88, 396.5, 112, 397.2)),
        lambda page: page.add_strikeout_annot(page.search_for("4711")),
        lambda page: page.add_ink_annot([[(88, 398), (100, 395), (112, 397)]]),
        line((88, 397), (112, 397), width=4),
    ],
)
def test_a_struck_value_gives_way_to_its_correction(strike):
    assert added(write("Konto 4711 4712"), strike) == ["Konto  4712"]


def test_a_highlighter_strikes_nothing():
    marked = line((88, 397), (112, 397), width=4, color=(1, 1, 0))
    assert added(marked, write("Konto 4711 4712")) == ["Konto 4711 4712"]


def test_a_row_is_struck_as_a_whole():
    assert added(write(), write("12,00", (400, 400)), line((55, 397), (430, 397))) == []


def test_a_value_that_a_long_rule_crosses_is_uncertain():
    crossed = edited(BILL, lambda document: line((10, 109), (580, 109))(document[0]))
    number = read(crossed)["invoice_number"]
    assert (number.value, number.status) == ("7731", "uncertain")


def stamp(*lines):
    return lambda page: page.insert_text((380, 40), "\n".join(lines), fontsize=10)


def typed(text, area=(380, 30, 560, 75)):
    return lambda page: page.add_freetext_annot(area, text)


@pytest.mark.parametrize(
    "mark",
    [
        stamp("EINGEGANGEN", "12. Mai 2025", "Beleg-Nr. 90017"),
        stamp("Received 12 May 2025", "Voucher No. 90017"),
        stamp("BEZAHLT", "Datum: 12.05.2025", "Nr. 90017"),
        stamp("Reçu le 12/05/2025"),
        typed("Datum: 12.05.2025\nRechnungsnr. 90017"),
        lambda page: page.add_stamp_annot((380, 30, 560, 75), stamp=0),
    ],
)
def test_the_recipients_stamp_is_not_read(mark):
    assert page_text(page_with(mark)) == page_text(page_with())


def test_a_typed_value_in_a_blank_and_a_payment_received_are_read():
    assert added(write("Kunde:"), typed("Ada Berg", (120, 391, 250, 410))) == ["Kunde:  Ada Berg"]
    assert added(write("Received 12.05.2025 100,00")) == ["Received 12.05.2025 100,00"]


def test_a_scan_is_read_without_its_stamp_and_struck_values():
    page = pymupdf.open(stream=BILL)[0]
    for change in (
        stamp("RECEIVED", "Date: 12.05.2025", "No. 90017"),
        write("Summe", (60, 400)),
        write("999,00", (200, 400)),
        line((198, 396.5), (233, 396.5), width=0.7),
    ):
        change(page)
    paper = open_bundle(files(page.get_pixmap(dpi=150).tobytes())).papers[0]
    paper.read_scans(True, lambda: None)
    text = page_text(paper.pages[0])
    assert "7731" in text
    assert not any(value in text for value in ("90017", "12.05", "999"))


def test_bold_letters_that_run_together_on_a_scan_are_not_struck_out():
    ink = np.zeros((60, 200), np.uint8)
    for left in range(10, 190, 12):
        ink[20:40, left : left + 11] = 1
    ink[29:31, 10:189] = 1
    lines, unclear = find_rules(ink, 2.8)
    [word] = without_struck([Word("Company", (3, 5, 68, 17))], lines, unclear)
    assert word.confidence == MAYBE_STRUCK
