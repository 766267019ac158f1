"""Finding a table's rows and cells among a page's words."""

import pytest

from alfred_gateway.cell_boxes import Line, lines_of, locate
from alfred_shared.files.pages import PageWord

PAGES = [
    ["Invoice 2 of 12,00", "1 Copy paper A4 2 6,00 12,00", "2 Copy paper A4 2 6,00 12,00"],
    ["Plant maintenance", "3 1 1 250,00 1 250,00", "Total 1 274,00"],
]
PAPER = {"description": "Copy paper A4", "quantity": "2", "unit_price": "6", "line_total": "12.00"}
PLANT = {"description": "Plant maintenance", "unit_price": "1250", "line_total": "1250"}


def words_of(texts):
    for row, text in enumerate(texts):
        left = 0
        for word in text.split():
            yield PageWord(word, (left, 20 * row, left + 5 * len(word), 20 * row + 10))
            left += 5 * len(word) + 5


def printed(box):
    """Return the page and the words inside a box, and their line."""
    left, top, right, bottom = box["bbox"]
    words = words_of(PAGES[box["page"] - 1])
    inside = [w for w in words if left <= w.bbox[0] < right and top <= w.bbox[1] < bottom]
    return box["page"], top // 20, " ".join(word.text for word in inside)


@pytest.fixture
def lines():
    pages = enumerate(PAGES, 1)
    return [Line(n, words) for n, page in pages for words in lines_of(list(words_of(page)))]


def test_equal_rows_and_equal_cells_each_get_their_own_box(lines):
    found = locate([PAPER, PAPER, PLANT], lines)
    assert [printed(found[f"/{row}/description"]) for row in range(3)] == [
        (1, 1, "Copy paper A4"),
        (1, 2, "Copy paper A4"),
        (2, 0, "Plant maintenance"),
    ]
    assert printed(found["/1"]) == (1, 2, "Copy paper A4 2 6,00 12,00")
    price, total = found["/2/unit_price"], found["/2/line_total"]
    assert printed(price) == printed(total) == (2, 1, "1 250,00")
    assert price["bbox"][2] < total["bbox"][0]


def test_what_is_not_printed_gets_no_box(lines):
    rows = [{"description": "Postage", "quantity": "1", "line_total": "4.90"}, {"quantity": None}]
    found = locate([*rows, PAPER | {"quantity": "7"}], lines)
    assert set(found) == {"/2", "/2/description", "/2/unit_price", "/2/line_total"}


def test_a_page_on_its_side_has_the_same_lines():
    turned = [PageWord(text, (t, x, b, r)) for text, (x, t, r, b) in words_of(PAGES[0])]
    assert [" ".join(word.text for word in line) for line in lines_of(turned)] == PAGES[0]
