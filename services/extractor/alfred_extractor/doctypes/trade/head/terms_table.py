"""Terms of payment that are printed as a table, or that count from another day than the issue."""

from dataclasses import dataclass
from itertools import takewhile

from alfred_extractor.doctypes.trade.sums.captions import cues_of
from alfred_extractor.doctypes.trade.tables.columns import TEXT_ROLES, printed_role
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.scoring import MOST, Guess
from alfred_extractor.layout.spans import Row, overlap
from alfred_extractor.layout.vocabulary import says

MAX_ROWS = 4
_DISCOUNT = frozenset({"early_payment", "discount"})


@dataclass(slots=True)
class TermsTable:
    rows: list[Row]
    due: Guess
    """Its last day, on which the full amount is due."""


def find_terms_table(layout: Layout) -> TermsTable | None:
    """Return the table that lists days to pay by, with and without a cash discount."""
    for header in layout.rows:
        if len(header.cells) < 2 or not header.next or not layout.days(header.next):
            continue
        if layout.days(header) or not says("payment", header.folded):
            continue
        rows = list(takewhile(layout.days, header.following(MAX_ROWS)))
        said = {cue for row in (header, *rows) for cue in cues_of(row.folded)}
        days = [day for row in rows for day in layout.days(row)]
        is_prose = all(len(row.cells) == 1 and row.text.endswith(".") for row in rows)
        is_list = len(rows) > 1 and (("discount" in said and not is_prose) or "%" in rows[0].text)
        has_items = any(printed_role(cell.text) in TEXT_ROLES for cell in header.cells)
        if "count" not in said and ((is_list and not has_items) or "early_payment" in said):
            last = max(days, key=lambda day: day.value)
            is_cut = len(layout.days(last.span.row)) == 1 and _grants(last.span.row, header, layout)
            doubt = "This may be the last day for a cash discount." if is_cut else last.doubt
            due = Guess(last.value.isoformat(), (), [last.span], doubt, probability=MOST)
            return TermsTable(rows, due)
    return None


def _grants(row: Row, header: Row, layout: Layout) -> bool:
    """Return whether the row offers a discount."""
    if says("in_full", row.folded):
        return False
    columns = [cell.box for cell in header.cells if cues_of(cell.folded) & _DISCOUNT]
    return any(
        figure.value and (figure.percent or any(overlap(figure.span.box, c) > 0 for c in columns))
        for figure in layout.figures(row)
    )


def start_doubt(layout: Layout, issued: Guess | None) -> str | None:
    """Return a doubt about the terms if the document prints another day for them to start on."""
    for row in layout.rows:
        for day in layout.days(row):
            is_other = not issued or day.value.isoformat() != issued.value
            if is_other and says("value_date", row.folded[: day.span.start]):
                return "The terms may count from the printed value date."
    return None
