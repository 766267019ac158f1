from dataclasses import replace

import pymupdf
import pytest

from alfred_extractor import pipeline
from alfred_extractor.workers.protocol import Teach
from alfred_shared.contracts.fields import WantedField
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from examples.invoices import make_invoice, make_sender, scan, text_pdf
from tests.doctypes.bills import FIRST, TAXED, bill
from tests.extractor.rig import Reader, edited, files, pdf, unsure, wrong


def taught(invoice):
    reader = Reader()
    reader.teach(text_pdf(invoice), invoice.truth())
    return reader


@pytest.mark.parametrize("sender", range(12))
def test_one_document_teaches_the_senders_next_whatever_their_length(sender):
    reader = taught(make_invoice(100, sender=sender, rows=1 + sender % 3))
    for seed, rows in ((1, 1), (2, 7), (3, 45)):
        invoice = make_invoice(seed, sender=sender, rows=rows)
        reading = reader.reading(text_pdf(invoice))
        assert not wrong(reading.fields, invoice.truth())
        assert not unsure(reading.fields)
        assert not reading.open
        assert reading.fields["invoice_number"].stage == "learned"


@pytest.mark.parametrize("change", [{"layout": 9}, {"seller": make_sender(6)}], ids=str)
def test_a_changed_layout_or_another_sender_falls_through(change):
    reader = taught(make_invoice(1, sender=0))
    invoice = replace(make_invoice(2, sender=0), **change)
    fields = reader.reading(text_pdf(invoice)).fields
    assert not wrong(fields, invoice.truth())
    assert "learned" not in {field.stage for field in fields.values()}


def test_a_new_account_is_read_from_the_page_and_never_remembered():
    first = make_invoice(1, sender=0)
    invoice = replace(first, seller=replace(first.seller, iban=make_sender(1).iban))
    assert taught(first).reading(text_pdf(invoice)).fields["iban"].value == invoice.seller.iban


def test_a_credit_note_in_a_learned_layout_is_no_invoice():
    note = make_invoice(2, sender=0, credit_note=True)
    fields = taught(make_invoice(1, sender=0)).reading(text_pdf(note)).fields
    assert not wrong(fields, note.truth())


def test_a_field_that_was_absent_is_read_once_the_sender_prints_it():
    reader = taught(make_invoice(1, sender=4))
    invoice = replace(make_invoice(2, sender=4), days_to_pay=14)
    assert reader.reading(text_pdf(invoice)).fields["due_date"].value == str(invoice.due)


def finnish(number, day, price, total=None):
    """In a language that the layout reader has no words for."""
    return pdf(
        "Koivula Tukku Oy",
        "",
        f"Laskun tunnus\t{number}",
        f"Laskun päivä\t{day}",
        "Tilaus\t5500123",
        "",
        "Tuote\tMäärä\tHinta\tSumma",
        f"Kahvi\t2\t{price},00\t{2 * price},00",
        "Tee\t3\t10,00\t30,00",
        "",
        f"\t\tVeroton\t{2 * price + 30},00",
        f"\t\tVero 10 %\t{(2 * price + 30) // 10},00",
        f"\t\tMaksettava\t{total or (2 * price + 30) * 11 // 10},00",
    )


def finnish_truth(number, day, price):
    net = 2 * price + 30
    rows = [("Kahvi", 2, price, 2 * price), ("Tee", 3, 10, 30)]
    columns = ("description", "quantity", "unit_price", "line_total")
    return {
        "seller_name": "Koivula Tukku Oy",
        "invoice_number": number,
        "invoice_date": day,
        "currency": "EUR",
        "net_amount": str(net),
        "tax_amount": str(net // 10),
        "total_amount": str(net * 11 // 10),
        "line_items": [dict(zip(columns, map(str, row), strict=True)) for row in rows],
    }


@pytest.fixture(scope="module")
def knows_finnish():
    reader = Reader()
    reader.teach(finnish("K-17", "04/05/2025", 35), finnish_truth("K-17", "2025-04-05", 35))
    return reader


def test_corrections_teach_unknown_labels_headings_and_the_order_of_dates(knows_finnish):
    fields = knows_finnish.reading(finnish("K-208", "06/07/2025", 85)).fields
    truth = finnish_truth("K-208", "2025-06-07", 85)
    truth["line_items"] = [row | {"tax_rate": "10"} for row in truth["line_items"]]
    assert not wrong(fields, truth)
    assert {fields[name].status for name in truth} == {"confident"}


def test_learned_amounts_that_do_not_add_up_are_uncertain(knows_finnish):
    fields = knows_finnish.reading(finnish("K-208", "06/07/2025", 85, total=999)).fields
    assert "total_amount" in unsure(fields)


def test_a_correction_overrules_the_layout_reader_from_then_on():
    def page(number, ours):
        return pdf("Meldung der Station", f"Reference: {number}", f"Akte: {ours} vom Amt")

    wanted, reader = [WantedField(name="reference")], Reader()
    reader.teach(page("R-1", "A-1"), {"reference": "A-1"}, wanted)
    field = reader.reading(page("R-2", "A-22"), wanted=wanted).fields["reference"]
    assert (field.value, field.status, field.stage) == ("A-22", "confident", "learned")


def test_a_value_that_a_person_removed_stays_away():
    wanted, reader = [WantedField(name="reference")], Reader()
    reader.teach(pdf("Meldung der Station", "Reference: R-1"), {"reference": None}, wanted)
    reading = reader.reading(pdf("Meldung der Station", "Reference: R-2"), wanted=wanted)
    assert (reading.fields["reference"].value, reading.open) == (None, [])


@pytest.mark.parametrize("typed", ["1", "2", "19"])
def test_a_short_typed_value_that_the_page_has_by_chance_teaches_no_place(typed):
    first, second = make_invoice(1, sender=0), make_invoice(2, sender=0)
    reader = Reader()
    reader.teach(text_pdf(first), first.truth() | {"invoice_number": typed})
    number = reader.reading(text_pdf(second)).fields["invoice_number"]
    assert number.status != "confident" or number.value == second.number


def test_a_table_that_a_person_removed_stays_away():
    def page(number):
        return bill("Menge    Preis    Betrag\n2        4,00     9,00", number=number).encode()

    reader = Reader()
    assert "line_items" in unsure(reader.reading(page(1001)).fields)
    reader.teach(page(1001), {"line_items": None})
    assert reader.reading(page(1002)).fields["line_items"].value is None


def test_a_confirmed_doubt_is_not_raised_again_for_the_same_value_only():
    def iban(reader, number, last):
        text = bill(number=number).replace(FIRST, FIRST[:-1] + last)
        return reader.reading(text.encode()).fields["iban"].status

    reader = Reader()
    assert iban(reader, 1001, "1") == "uncertain"
    reader.teach(bill().replace(FIRST, FIRST[:-1] + "1").encode(), {})
    assert [iban(reader, 1002, last) for last in "12"] == ["confident", "uncertain"]


def test_a_sender_whose_name_is_misspelled_on_its_pages_is_known_again():
    def page(number):
        return finnish(number, "14/05/2025", 35)

    reader, truth = Reader(), finnish_truth("K-17", "2025-05-14", 35)
    reader.teach(page("K-17"), truth | {"seller_name": "Koivulan Tukku Oy"})
    fields = reader.reading(page("K-18")).fields
    assert (fields["seller_name"].value, fields["currency"].value) == ("Koivulan Tukku Oy", "EUR")


def test_approving_sums_that_fail_does_not_approve_the_next_that_do():
    def page(number, total):
        return bill(number=number, sums=[*TAXED[:2], ("Gesamtbetrag", total)]).encode()

    reader = Reader()
    reader.teach(page(1001, "129,00"), {})
    assert "total_amount" in unsure(reader.reading(page(1002, "919,00")).fields)


def test_a_printed_rounding_is_no_failed_sum_in_a_learned_layout():
    sums = [*TAXED[:2], ("Rundung", "0,40"), ("Gesamtbetrag", "119,40")]
    reader = Reader()
    reader.teach(bill().encode(), {})
    assert not unsure(reader.reading(bill(number=1002, sums=sums).encode()).fields)


@pytest.mark.parametrize(
    ("first", "due"),
    [("Zahlbar bis 20.04.2026", None), ("Zahlbar bis 20.04.2026 mit Skonto", "2026-04-03")],
)
def test_a_cash_discounts_date_is_the_due_date_only_if_it_was_taught_as_that(first, due):
    reader = Reader()
    reader.teach(bill(first).encode(), {"due_date": "2026-04-20"})
    second = bill("Zahlbar bis 03.04.2026 mit 2 % Skonto", number=1002)
    assert reader.reading(second.encode()).fields["due_date"].value == due


@pytest.mark.parametrize(
    ("first", "second", "total"), [("", " CR", "-119.00"), (" CR", "", "119.00")]
)
def test_a_lesson_neither_loses_nor_adds_a_credit_mark(first, second, total):
    def page(mark):
        return pdf("Koivula Tukku Oy", "", "Invoice no. 17", f"Total\t119.00{mark}")

    reader = Reader()
    reader.teach(page(first), {})
    field = reader.reading(page(second)).fields["total_amount"]
    assert (field.value, field.status) == (total, "confident")


def test_a_scan_teaches_the_senders_next_scan():
    def picture(*values):
        return (
            pymupdf.open(stream=finnish(*values))[0]
            .get_pixmap(dpi=150, clip=(0, 0, 595, 330))
            .tobytes()
        )

    reader = Reader()
    first = picture("K-17", "14/05/2025", 35)
    reader.teach(first, finnish_truth("K-17", "2025-05-14", 35), ocr=True)
    fields = reader.reading(picture("K-208", "16/07/2025", 85), ocr=True).fields
    truth = finnish_truth("K-208", "2025-07-16", 85)
    del truth["line_items"]
    assert not wrong(fields, truth)
    assert {fields[name].status for name in truth} == {"confident"}


def test_a_scans_stored_words_teach_the_same_as_ocr():
    document, reader = scan(make_invoice(1, sender=4, rows=1)), Reader()
    reading = reader.reading(document, ocr=True)
    job = Teach(files(document), INVOICE_FIELDS, reading.fields)
    from_words = pipeline.teach(replace(job, words=reading.words), reader)
    assert from_words is not None
    assert from_words == pipeline.teach(replace(job, ocr=True), reader)


def test_a_rate_in_the_place_of_a_learned_amount_is_not_that_amount():
    def page(*tax):
        return pdf("Koivula Tukku Oy", "", "Invoice no. 17", "Net\t100.00", *tax, "Total\t119.00")

    reader = Reader()
    reader.teach(page("VAT\t19.00"), {})
    field = reader.reading(page("VAT\t19.00", "", "VAT\t7.00%")).fields["tax_amount"]
    assert (field.value, field.status, field.stage) == ("19.00", "confident", "learned")


def crates(label="Number", title="", note="", size=16):
    lines = ("Orwell Crates Ltd", "", f"{label}\t7001", "Date\t14 May 2025", "")
    sums = ("Subtotal\t100.00", "VAT 20%\t20.00", "Total\t120.00 GBP", "", note)
    return edited(pdf(*lines, *sums), lambda d: d[0].insert_text((380, 50), title, fontsize=size))


def kind_after_lesson(*taught, page):
    reader = Reader()
    for each in taught:
        reader.teach(each, {"document_type": "invoice"})
    return reader.reading(page).fields["document_type"]


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Cost overview"},
        {"title": "Tarjous 7001", "size": 10},
        {"note": "This offer is valid until the end of June."},
        {"note": "We still await this amount, which is now overdue."},
    ],
    ids=str,
)
def test_a_learned_type_does_not_hold_under_new_wording_until_that_is_approved(change):
    page = crates(**change)
    assert kind_after_lesson(crates(), page=page).status != "confident"
    for known in (page, crates(note="Thank you for your custom.")):
        assert kind_after_lesson(crates(), page, page=known).status == "confident"


def test_an_invoice_number_under_another_title_than_the_senders_own_proves_no_invoice():
    invoice, other = (crates("Invoice no.", title) for title in ("Invoice", "Collection warning"))
    assert kind_after_lesson(invoice, page=other).status == "uncertain"
    assert kind_after_lesson(invoice, page=crates("Invoice no.", "Tax invoice")).stage == "learned"


def test_other_letters_in_a_large_invoice_number_are_no_new_title():
    first, second = (crates(title=f"Invoice no. {code}-71") for code in ("AB", "CD"))
    assert kind_after_lesson(first, page=second).status == "confident"


def test_another_month_in_a_large_line_is_no_new_title():
    may, june = (crates(title=f"Due: 3 {month} 2025") for month in ("May", "June"))
    assert kind_after_lesson(may, page=june).status == "confident"


def test_a_lesson_with_one_tax_rate_raises_no_doubt_about_a_bill_with_two():
    def page(total, *rates):
        head = ("Koivula Tukku Oy", "", "Invoice no. 17", "", "Rate\tNet\tVAT\tGross")
        return pdf(*head, *rates, "", f"Total\t{total}")

    low, high = "10 %\t200.00\t20.00\t220.00", "20 %\t150.00\t30.00\t180.00"
    reader = Reader()
    reader.teach(page("220.00", low), {})
    fields = reader.reading(page("400.00", low, high)).fields
    sums = [(fields[name].value, fields[name].status) for name in ("net_amount", "tax_amount")]
    assert sums == [("350.00", "confident"), ("50.00", "confident")]


def page(*cells):
    """Each cell is its left edge, its baseline, its text and perhaps its size."""
    document = pymupdf.open()
    sheet = document.new_page()
    for x, y, text, *size in cells:
        sheet.insert_text((x, y), text, fontsize=size[0] if size else 10)
    return document.tobytes()


def billed_with(*head, shift=0):
    sums = (("Subtotal", "$100.00"), ("Tax", "$10.00"), ("Total", "$110.00"))
    return page(
        *head,
        (400, 60, "Invoice number: 4711"),
        (60, 300, "Description"),
        *((x + shift, 300, text) for x, text in ((250, "Quantity"), (330, "Price"))),
        (420 + shift, 300, "Amount"),
        (60, 320, "Oak boards"),
        *((x + shift, 320, text) for x, text in ((250, "2"), (330, "$50.00"), (420, "$100.00"))),
        *((330 + shift, 360 + 16 * at, caption) for at, (caption, _) in enumerate(sums)),
        *((420 + shift, 360 + 16 * at, amount) for at, (_, amount) in enumerate(sums)),
    )


NAME = (60, 60, "Larch Timber Supply LLC", 18)
LARCH = {"seller_name": NAME[2], "currency": "CAD"}
JANUARY = {"invoice_date": "2026-01-06", "due_date": "2026-01-20"}
FEBRUARY = {"invoice_date": "2026-02-23", "due_date": "2026-03-09"}


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (
            [
                (330, 120, "Date:"),
                (400, 120, "6 January 2026"),
                (330, 150, "Due Date:"),
                (400, 150, "20 January 2026"),
            ],
            [
                (330, 120, "Date:"),
                (400, 114, "23 February"),
                (400, 126, "2026"),
                (330, 144, "Due"),
                (330, 156, "Date:"),
                (400, 156, "9 March 2026"),
            ],
        ),
        (
            [
                (330, 120, "Laskettu:"),
                (430, 120, "6 January 2026"),
                (330, 150, "Viimeistaan:"),
                (430, 150, "20 January 2026"),
            ],
            [(330, 180, "Laskettu: 23 February 2026"), (330, 150, "Viimeistaan: 9 March 2026")],
        ),
        (
            [(60, 150, "Laskettu Tuesday, 6 January 2026 / Tuesday, 20 January 2026")],
            [(60, 150, "Laskettu Monday, 23 February 2026 / Monday, 9 March 2026")],
        ),
        (
            [(60, 150, "Laskettu 6 January 2026 viimeistaan 20 January 2026")],
            [(60, 150, "Laskettu 23 February 2026 viimeistaan 9 March 2026")],
        ),
    ],
    ids=["wrapped", "close to its label", "weekday", "after a month"],
)
def test_dates_that_were_taught_in_one_month_are_found_in_the_next(first, later):
    reader = Reader()
    reader.teach(billed_with(NAME, *first), LARCH | JANUARY)
    fields = reader.reading(billed_with(NAME, *later)).fields
    assert not wrong(fields, FEBRUARY)
    assert {(fields[n].status, fields[n].stage) for n in FEBRUARY} == {("confident", "learned")}


@pytest.mark.parametrize(
    ("first", "later", "shift"),
    [
        ([NAME], [NAME], 70),
        ([(60, 60, "Larch Timber", 18), (60, 80, "Supply LLC", 18)], [NAME], 0),
    ],
    ids=["columns", "name"],
)
def test_a_certain_senders_lesson_holds_though_its_page_flows_otherwise(first, later, shift):
    reader = Reader(KnownParty(id=1, name=NAME[2]))
    reader.teach(billed_with(*first, (400, 90, "Date: 01/26/2026")), LARCH)
    fields = reader.reading(billed_with(*later, (400, 90, "Date: 02/03/2026"), shift=shift)).fields
    assert not wrong(fields, LARCH | {"invoice_date": "2026-02-03"})
    assert not unsure(fields)


def test_rows_that_a_person_only_restated_are_trusted_again():
    document, reader = billed_with(NAME), Reader()
    rows = [{"description": "Timber", "line_total": "100.00", "tax_rate": "10"}]
    reader.teach(document, LARCH | {"line_items": rows})
    assert reader.reading(document).fields["line_items"].status == "confident"


def test_a_rate_that_equals_a_rows_number_teaches_no_column():
    prices = [f"{20 + row}.00" for row in range(8)]
    lines = [f"{at + 1}\tPlank {'abcdefgh'[at]}\t2\t{p}" for at, p in enumerate(prices)]
    document = pdf(NAME[2], "Invoice 17", "", "#\tDescription\tQuantity\tAmount", *lines)
    rows = [
        {"description": f"Plank {letter}", "quantity": "2", "line_total": price, "tax_rate": "7"}
        for letter, price in zip("abcdefgh", prices, strict=True)
    ]
    reader = Reader()
    reader.teach(document, LARCH | {"line_items": rows})
    (template,) = reader.recall([lesson.mark for lesson in reader.lessons.values()])
    assert set(template.rules["line_items"].headings) == {"Description", "Quantity", "Amount"}


def test_a_large_line_from_the_last_page_of_a_lesson_is_no_new_title():
    def with_thanks(data, pages):
        def add(document):
            sheet = document.new_page() if pages > 1 else document[0]
            sheet.insert_text((60, 500), "Stay splendid", fontsize=16)

        return edited(data, add)

    document, reader = billed_with(NAME), Reader()
    reader.teach(with_thanks(document, 2), LARCH | {"document_type": "invoice"})
    kind = reader.reading(with_thanks(document, 1)).fields["document_type"]
    assert (kind.status, kind.stage) == ("confident", "learned")


def with_registry_fee(number, net, fee, total, caption="Registry"):
    return pdf(
        *("Marsh Conveyancing Ltd", "", f"Invoice number\t{number}", "Date\t6 May 2025", ""),
        f"Net amount\t£{net}.00",
        f"VAT 20%\t£{net // 5}.00",
        f"{caption}\t£{fee}.00",
        f"Invoice total\t£{total}.00",
    )


@pytest.mark.parametrize(
    ("total", "caption", "net"),
    [(635, "Registry", "535.00"), (640, "Registry", None), (635, "Overdue", None)],
)
def test_a_net_amount_that_no_line_states_is_learned_while_the_page_adds_up(total, caption, net):
    reader = Reader()
    sums = {"net_amount": "245.00", "tax_amount": "40.00", "total_amount": "285.00"}
    reader.teach(with_registry_fee("M-1", 200, 45, 285), sums)
    field = reader.reading(with_registry_fee("M-2", 500, 35, total, caption)).fields["net_amount"]
    assert (field.value if field.status == "confident" else None) == net
