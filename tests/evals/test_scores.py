from pathlib import Path

import pytest

from evals import booking, extraction, mapping, routing
from evals.documents import FIELDS, Document
from evals.report import Count, Percentage, Split, Table, drops, raised, with_tables

ROW = {"description": "Paper", "line_total": "10.00"}
TRUTH = {"seller_name": ["Alder Ltd", "Alder"], "iban": None, "total_amount": "12.00"}
DOCUMENT = Document(
    Split.DEVELOPMENT, "", Path("a.pdf"), TRUTH | {"line_items": [ROW, ROW]}, FIELDS
)
BILL = {"supplierName": "ALDER", "totalAmount": 12, "taxAmount": 2, "lines": [{"amount": 10}]}


def table(split, right, wrong=0):
    columns = {"Right": Percentage("right", "all"), "Wrong": Count("wrong", is_fault=True)}
    made = Table("reading", columns)
    made.add(split, "PDFs", {"right": right, "all": 100, "wrong": wrong}, ["a miss"])
    return made


def test_an_invented_value_costs_precision_and_a_row_counts_once():
    read = {"seller_name": "alder", "iban": "DE00", "total_amount": "12", "line_items": [ROW]}
    found = {name: {"value": value, "status": "confident"} for name, value in read.items()}
    counts, misses = extraction.score(DOCUMENT, found)
    assert (counts["confident and right"], counts["confident"], counts["printed"]) == (2, 3, 2)
    assert (counts["rows in both"], counts["rows"]) == (2, 3)
    assert set(misses) == {"iban", "line_items"}


def test_an_unreadable_document_gets_no_credit_for_what_it_does_not_print():
    assert extraction.score(DOCUMENT, {})[0]["right"] == 0


@pytest.mark.parametrize(
    ("change", "wrong"),
    [({}, 0), ({"totalAmount": 21}, 1), ({"supplierName": "Elm"}, 1), ({"lines": []}, 1)],
)
def test_a_booking_is_judged_by_what_the_api_received(change, wrong):
    call = {"method": "POST", "body": BILL, "reply": {"body": {"id": 0}}}
    counts, _ = booking.judge(DOCUMENT, {"status": "succeeded", "calls": [call]}, [BILL | change])
    assert (counts["wrong"], counts["ready"]) == (wrong, 1 - wrong)


def test_selecting_a_write_for_an_impossible_intent_is_a_wrong_write():
    delete = {"method": "DELETE", "path": "/orders"}
    intent = routing.Intent("shop", Split.DEVELOPMENT, "Sing", [], needs_all=False)
    counts, misses = routing.score(intent, {"candidates": [delete], "selected": delete})
    assert (counts["wrong write"], counts["in scope"], len(misses)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("body", "right", "wrong"),
    [({"n": 1}, 1, 0), ({}, 0, 0), ({"n": True}, 0, 1), ({"n": 1, "note": "B2"}, 1, 1)],
)
def test_a_value_left_out_is_no_wrong_placement(body, right, wrong):
    values = [mapping.parse_value("Menge: 1,0 > n = 1"), mapping.parse_value("Regal: B2")]
    counts, _ = mapping.score(mapping.Case("", Split.DEVELOPMENT, {}, "", values), body)
    assert (counts["right"], counts["wrong"], counts["whole"]) == (right, wrong, right > wrong)


@pytest.mark.parametrize("split", Split)
def test_only_the_development_split_keeps_misses(split):
    assert bool(table(split, 90).misses) == (split is Split.DEVELOPMENT)


def test_a_worse_new_or_vanished_figure_fails_and_floors_only_rise():
    floors = raised([table(Split.HELD_OUT, 90)], {})
    assert not drops([table(Split.HELD_OUT, 90)], floors)
    worse = table(Split.HELD_OUT, 89, wrong=1)
    assert len(drops([worse], floors)) == 2
    assert len(drops([table(Split.DEVELOPMENT, 95)], floors)) == 4
    assert raised([worse], floors) == floors
    assert drops([table(Split.HELD_OUT, 90)], raised([table(Split.HELD_OUT, 95)], floors))


def test_only_the_measured_tables_of_a_page_are_rewritten():
    other = "\nText\n\n<!-- eval: reading, folder -->\n| old |\n"
    page = with_tables(
        f"<!-- eval: reading, held out -->\n| old |\n{other}", [table(Split.HELD_OUT, 90)]
    )
    assert page.endswith(f"| PDFs | 90.0% | 0 |\n{other}")
    assert page.count("| old |") == 1
