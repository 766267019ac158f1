"""Checks of the values that a template or the LLM read from a trade document."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from itertools import combinations, islice

from alfred_extractor.doctypes.trade.sums.captions import EXTRAS, cues_of
from alfred_extractor.layout.vocabulary import fold_letters
from alfred_extractor.meanings import Concepts, column_concepts
from alfred_extractor.value_search import Printed, label_words
from alfred_shared.contracts.fields import MISSING, Field, WantedField
from alfred_shared.doctypes.trade.arithmetic import ZERO, Row, line_amount, tax_at, tolerance
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, SUMS, TOTALS
from alfred_shared.doctypes.trade.sent import rows_in
from alfred_shared.values import plain_decimal, to_decimal

ADDS_UP = 0.95
MAX_EXTRAS = 6
MOVES_MONEY = TOTALS.union(SUMS, ("iban", "bank_account"))
ADDED_BY_RATE, DIFFERS_BY_RATE = "tax_amount", "tax_rate"
"""Where several rates apply, a document prints these once for each."""


def amount(fields: Mapping[str, Field], concepts: Concepts, concept: str) -> Decimal | None:
    found = (to_decimal(f.value) for name, f in fields.items() if concepts.get(name) == concept)
    return next(found, None)


def adds_up(fields: Mapping[str, Field], concepts: Concepts) -> bool | None:
    """Return whether net, tax and any adjustments make the total. None if one is unknown."""
    net, tax, total = (amount(fields, concepts, concept) for concept in SUMS)
    if net is None or tax is None or total is None:
        return None
    gaps = (abs(net + extra + tax - total) for extra in (ZERO, _adjusted_by(fields)))
    return min(gaps) <= _tolerance(fields, concepts)


def rate_gives_tax(fields: Mapping[str, Field], concepts: Concepts) -> bool:
    """Return False if the one tax rate and the total make another tax than was read."""
    names = (DIFFERS_BY_RATE, "tax_amount", "total_amount")
    rate, tax, total = (amount(fields, concepts, concept) for concept in names)
    if rate is None or tax is None or total is None:
        return True
    return abs(tax_at(rate, total - tax) - tax) <= 2 * _tolerance(fields, concepts)


def rows_add_up(
    table: WantedField, fields: Mapping[str, Field], concepts: Concepts, printed: Printed
) -> tuple[bool | None, dict[str, Field]]:
    """Return whether the rows make a sum of the document, and the adjustments that it takes.

    These are the ones that were read, with the signs that fit, or else those on the pages.
    """
    net, tax, total = (amount(fields, concepts, concept) for concept in SUMS)
    goals = [g for g in (net, total, total and tax and total - tax) if g is not None]
    amounts = [line_amount(row) for row in _rows(fields[table.name], table)]
    if concepts.get(table.name) != "line_items" or not goals or not any(amounts):
        return None, {}
    lines, slack = sum(filter(None, amounts), ZERO), _tolerance(fields, concepts, len(amounts))
    read = fields.get(ADJUSTMENTS.name, MISSING)
    # The amount before tax comes first, since charges may follow a subtotal that the rows make.
    for goal in reversed(goals):
        for extras in _bridges(read, printed):
            if abs(lines + sum(Decimal(row["line_total"]) for row in extras) - goal) <= slack:
                proven = fields[table.name].but(
                    value=extras or None, confidence=ADDS_UP, status="confident", note=None
                )
                found = proven.but(source=read.source) if extras else MISSING
                return True, {ADJUSTMENTS.name: found} if ADJUSTMENTS.name in fields else {}
    return False, {}


def _bridges(read: Field, printed: Printed) -> Iterator[list[dict[str, str]]]:
    """Yield the sets of charges and discounts that may lie between the rows and a sum."""
    yield []
    rows = [row for row in read.value or () if to_decimal(row.get("line_total"))]
    yield rows
    yield [_signed(row, cues_of(fold_letters(row.get("description") or ""))) for row in rows]
    if len(rows) == 1:
        yield [_signed(rows[0], {"discount"})]
    extras = list(islice(_printed_extras(printed), MAX_EXTRAS))
    for count in range(1, min(len(extras), 3) + 1):
        yield from map(list, combinations(extras, count))


def _printed_extras(printed: Printed) -> Iterator[dict[str, str]]:
    """Yield the last figure of each row whose words name a discount or a charge, from below."""
    for row in reversed(printed.rows):
        caption = next((cell for cell in reversed(row.cells) if label_words(cell.text)), None)
        cues = cues_of(caption.folded) if caption else frozenset()
        if caption and cues.intersection(EXTRAS) and "early_payment" not in cues:
            for found in printed.values(row, "number")[-1:]:
                text = caption.text.removesuffix(found.spans[0].text).strip(" :")
                yield _signed({"description": text, "line_total": found.value}, cues)


def _signed(row: dict[str, str], cues: Collection[str]) -> dict[str, str]:
    lowered = plain_decimal(-abs(Decimal(row["line_total"])))
    return row | {"line_total": lowered} if "discount" in cues else row


def _rows(field: Field, table: WantedField) -> list[Row]:
    concepts = column_concepts(table)
    return [{concepts.get(c) or c: n for c, n in row.items()} for row in rows_in(field)]


def _adjusted_by(fields: Mapping[str, Field]) -> Decimal:
    return sum((line_amount(row) or ZERO for row in rows_in(fields.get(ADJUSTMENTS.name))), ZERO)


def _tolerance(fields: Mapping[str, Field], concepts: Concepts, lines: int = 0) -> Decimal:
    currencies = (str(f.value) for name, f in fields.items() if concepts.get(name) == "currency")
    return tolerance(next(currencies, None), lines)
