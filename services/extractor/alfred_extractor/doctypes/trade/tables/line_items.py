"""The item table and the adjustments, checked against the invoice's totals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import accumulate

from alfred_extractor.doctypes.trade.sums.amount_index import signed, subsets
from alfred_extractor.doctypes.trade.sums.amounts import MAX_RATE, Amount
from alfred_extractor.doctypes.trade.sums.captions import EXTRAS, cues_of
from alfred_extractor.doctypes.trade.tables.columns import Column
from alfred_extractor.doctypes.trade.tables.items import Item
from alfred_extractor.doctypes.trade.tables.line_maths import CENT, is_gross
from alfred_extractor.doctypes.trade.tables.search import Table
from alfred_extractor.doctypes.trade.tables.tax_codes import TaxLegend
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.figures import Figure
from alfred_extractor.layout.scoring import Guess, present, rank
from alfred_extractor.layout.spans import Span
from alfred_extractor.layout.vocabulary import fold_letters
from alfred_shared.values import plain_decimal

MAX_DETAIL = 110
"""Characters of further lines that join an item's first; ledgers keep a line's text short."""
MAX_STRAY_ROWS = 12
LEGIBLE_WORDS = 0.75
"""A misread letter in a description does less harm than one in a number."""


@dataclass(slots=True)
class ItemList:
    """The items that the invoice bills, and the amounts that lead from their sum to its total."""

    items: list[Item]
    extras: Sequence[Amount] = field(default_factory=tuple)
    adds_up: bool = False
    to_net: bool = False
    """A net amount or tax was found too, so the tax is not among the items."""


def row_sums(tables: Sequence[Table]) -> set[Decimal]:
    """Return the sums that the items may have, wherever their table ends."""
    runs = (_running(table.items) for table in _choices(tables))
    return {total for run in runs for total in (run[1:] or run)[-MAX_STRAY_ROWS:]}


def _running(items: Sequence[Item]) -> list[Decimal]:
    return list(accumulate(_signed(item) for item in items))


def _signed(item: Item) -> Decimal:
    discount = item.adjusts and "discount" in cues_of(item.block.anchor.caption)
    return -abs(item.amount) if discount else item.amount


def _choices(tables: Sequence[Table]) -> list[Table]:
    """Return each table alone and, for goods and labour under their own headers, all joined."""
    headed = [table for table in tables if table.headed]
    joined = sorted((i for t in headed for i in t.items), key=lambda i: i.row.index)
    return [*tables[:4], *([Table(joined)] if len(headed) > 1 else [])]


def settle(tables: Sequence[Table], sums: Sequence[Decimal], amounts: Sequence[Amount]) -> ItemList:
    """Return the first table that adds up to one of the sums, or else the likeliest."""
    extras = [a for a in amounts if a.value and a.may_be(*EXTRAS, "rounding")]
    bridges = [(), *subsets(extras)]
    for table in _choices(tables):
        running = _running(table.items)
        slack = CENT * min(len(running) // 2, 5)
        for count in range(len(running), max(len(running) - MAX_STRAY_ROWS, 0), -1):
            if count < len(running) and table.items[count].multiplies:
                break
            for bridge in bridges:
                reached = running[count - 1] + sum(map(signed, bridge))
                if any(abs(abs(reached) - abs(total)) <= slack for total in sums):
                    return ItemList(table.items[:count], bridge, True, len(sums) > 1)
    likeliest = next((table for table in tables if table.headed or table.strength[0]), None)
    return ItemList(likeliest.items if likeliest else [])


def item_rows(
    listing: ItemList, layout: Layout, only_rate: str | None, legend: TaxLegend
) -> Guess | None:
    """Return rows with each cell under its concept and under its printed heading."""
    items = [item for item in listing.items if not item.adjusts]
    if not items:
        return None
    rows = [_cells(item, layout, only_rate, legend) for item in items]
    doubt = _doubt(listing, items)
    if any("tax_rate" not in row and _rate(item) for item, row in zip(items, rows, strict=True)):
        doubt = doubt or "The rows have tax codes, and no legend gives their rates."
    spans = [cell for item in items for cell in item.row.cells]
    roles = items[0].roles
    features = present(
        adds_up=listing.adds_up,
        multiplies=all(item.multiplies for item in items),
        unknown_headings=any(c and c.headings and not c.role for c in (roles.text, roles.total)),
        ends_unlike=not listing.to_net and items[0].multiplies and not items[-1].multiplies,
    )
    return rank("line_items", [Guess(list(rows), features, spans, doubt, verified=True)])[0]


def _doubt(listing: ItemList, items: Sequence[Item]) -> str | None:
    if not listing.adds_up:
        return "The rows do not add up to a total of the document."
    for number, item in enumerate(items, 1):
        figures = (
            item.figure(c) for c in (item.roles.quantity, item.roles.price, item.roles.total)
        )
        if item.multiplies is False:
            return f"In row {number}, quantity times price does not give the amount."
        if _has_unread_figure(item):
            return f"A quantity or price in row {number} could not be read."
        if not item.spans(item.roles.text):
            return f"Row {number} has no description."
        # A lone character, such as the x of a size, looks like others however clear it is.
        words = (w for span in item.spans(item.roles.text) for w in span.words if len(w.text) > 1)
        if any(word.confidence < LEGIBLE_WORDS for word in words):
            return f"The scan of row {number} is hard to read."
        doubts = [figure.doubt for figure in figures if figure and figure.doubt]
        if len(doubts) > bool(item.multiplies):
            return doubts[0]
    return None


def _has_unread_figure(item: Item) -> bool:
    unread = (
        c
        for c in item.roles.columns
        if c.role in ("quantity", "unit_price", "price") and not item.figure(c)
    )
    return not item.multiplies and any(
        s.has_digit for c in unread for s in item.block.anchor.text(c)
    )


def adjustment_rows(listing: ItemList, only_rate: str | None) -> Guess | None:
    """Return the discounts and charges that arithmetic shows to lead from the items to a total."""
    if not listing.adds_up:
        return None
    rows: list[dict[str, str]] = []
    spans: list[Span] = []
    for item in (item for item in listing.items if item.adjusts):
        words = [span for texts in item.block.anchor.texts.values() for span in texts]
        rate = _rate(item)
        rows.append(
            _adjustment(" ".join(span.text for span in words), _signed(item), rate or only_rate)
        )
        spans += item.row.cells
    for extra in listing.extras:
        caption = extra.caption.text.strip(" :") if extra.caption else ""
        rows.append(
            _adjustment(caption, signed(extra), None if extra.may_be("rounding") else only_rate)
        )
        spans.append(extra.figure.span)
    return Guess(list(rows), (), spans, verified=True, probability=1.0)


def _adjustment(description: str, amount: Decimal, rate: str | None) -> dict[str, str]:
    row = {"description": " ".join(description.split()), "line_total": f"{amount:f}"}
    return row | {"tax_rate": rate} if rate else row


def _cells(item: Item, layout: Layout, only_rate: str | None, legend: TaxLegend) -> dict[str, str]:
    roles = item.roles
    first = {
        role: next(iter(roles.all(role)), None)
        for role in ("item_code", "item", "unit", "discount", "position", "date")
    }
    days = [d for d in layout.days(item.row) if first["date"]]
    unit = _words(item, first["unit"]) or next((s.text for s in item.block.anchor.units), "")
    taxes = (item.figure(column) for column in roles.all("tax"))
    cells = {
        "description": _description(item),
        "quantity": _plain(item.figure(roles.quantity)),
        "unit_price": _plain(item.figure(roles.price)),
        "line_total": _plain(item.figure(roles.total)),
        "tax_rate": legend.rate_of(item) or _rate(item, legend) or only_rate,
        "line_tax": next(
            (_plain(f) for f in taxes if f and f.is_money and _plain(f) != _rate(item)), None
        ),
        "line_gross": _gross(item, roles.total, ("line_total", "amount")),
        "unit_price_gross": _gross(item, roles.price, ("unit_price", "price")),
        "item_code": _words(item, first["item_code"] or first["item"], 1),
        "unit": unit,
        "discount": _plain(item.figure(first["discount"])),
        "position": _plain(item.figure(first["position"])),
        "date": days[0].value.isoformat() if days and not days[0].doubt else None,
    }
    headed = {
        column.heading: _words(item, column) or _plain(item.figure(column))
        for column in roles.columns
        if column.headings
    }
    return {name: text for name, text in (headed | cells).items() if text}


def _gross(item: Item, chosen: Column | None, kinds: tuple[str, ...]) -> str | None:
    columns = (chosen, *(column for kind in kinds for column in item.roles.all(kind)))
    return _plain(item.figure(next((c for c in columns if c and is_gross(c)), None)))


def _plain(figure: Figure | None) -> str | None:
    return plain_decimal(figure.value) if figure else None


def _words(item: Item, column: Column | None, limit: int | None = None) -> str:
    return " ".join(span.text for span in item.spans(column)[:limit])


def _rate(item: Item, legend: TaxLegend | None = None) -> str | None:
    for column in item.roles.all("tax"):
        figure = item.figure(column)
        if figure and legend and legend.is_code(figure):
            continue
        heading = fold_letters(column.heading)
        named = "rate" in cues_of(heading) and not any(map(str.isdigit, heading))
        if figure and figure.value <= MAX_RATE and (figure.percent or named or not figure.is_money):
            return f"{figure.value.normalize():f}"
    return None


def _description(item: Item) -> str:
    """Return the item's name, with as much of the detail below it as a booked line takes."""
    named = [
        s
        for column in item.roles.all("item")
        for s in item.spans(column)
        if sum(map(str.isalpha, s.text)) > 0.7 * len(s.text)
    ]
    lines = [
        " ".join(span.text for span in line.text(item.roles.text)) for line in item.block.lines
    ]
    text, first, flowing = "", 0, True
    for line in filter(None, lines):
        flowing = flowing and (not text or not line[0].isupper() or text.endswith((",", "-", "&")))
        if text and not flowing and len(text) + len(line) - first > MAX_DETAIL:
            break
        text = f"{text} {line}".lstrip()
        first = first or len(text)
    name = " ".join(span.text for span in named)
    return text if not name or name in text else f"{name} {text}".rstrip()
