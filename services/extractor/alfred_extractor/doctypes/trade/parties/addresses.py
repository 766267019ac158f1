"""Postal addresses, as blocks of lines or run together on one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from alfred_extractor.doctypes.trade.parties.names import (
    has_postcode,
    is_country,
    is_street,
    legal_form_end,
    name_in,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.spans import Row, Span, above, aligned, below, gap, space
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values.addresses import parse_town

BLOCK_GAP = 1.6
"""Text heights between the lines of one block, at most."""
PARAGRAPH_GAP = 0.7
BULLET_GAP = 1.5
MAX_BLOCK_LINES = 7
MAX_LINE_WORDS = 12
_NUMBERED_STREET = re.compile(
    r"(?:[^\W\d][\w.'-]* ){1,4}\d{1,4} ?[a-zA-Z]?(?:[-/]\d+)?,?$|\d{1,5}[a-zA-Z]?,? [^\W\d]{2}"
)
_SEPARATOR = re.compile(r" *[|•·●▪■♦*∙⋅] *| +[-–—−/I] +|, +|  +")
_BULLET = re.compile(r" *[|•·●▪■♦∙⋅] *| +[-–—−] +")
_RUN_ON = re.compile(r"\D+ [|•·] .*\d")
_CONTACT_DETAIL = re.compile(r"@|www|:")
_LONG_NUMBER = re.compile(r"\d{6}|\d{3}[ -]\d{4}")


@dataclass(slots=True, eq=False)
class Address:
    names: list[Span]
    """The lines above the street."""
    lines: list[Span]
    on_one_line: bool = False
    heading: Span | None = None
    """What stands directly above it: a label, or a sender's line."""


def find_addresses(rows: Sequence[Row], layout: Layout) -> list[Address]:
    found: list[Address] = []
    senders: set[Span] = set()
    for cells in (run for row in rows for run in _runs(row)):
        if address := _on_one_line(Span(cells[0].row, cells[0].start, cells[-1].end), layout):
            found.append(address)
            senders.update(cells)
    used = set(senders)
    for cell in (cell for row in rows for cell in row.cells):
        if cell not in used and _is_address_line(cell, layout):
            address = _block_around(cell, senders, layout)
            used.update(address.lines)
            if len(address.lines) > 1 or has_postcode(cell):
                found.append(address)
    return found


def runs_on(line: Span) -> bool:
    """Return whether the line has words, a bullet and a number, as a sender's line has."""
    return _RUN_ON.match(line.text) is not None


def _is_address_line(cell: Span, layout: Layout) -> bool:
    if cell.word_count > MAX_LINE_WORDS or not cell.has_digit:
        return False
    return (has_postcode(cell) or is_street(cell)) and not _is_labelled(cell, layout)


def _is_labelled(cell: Span, layout: Layout) -> bool:
    """Return whether it opens with a label, and so is no part of a name or address."""
    label = layout.opening_label(cell)
    if label is None:
        return is_caption(cell)
    if "contact" in label.roles or ("number" in label.roles and is_street(cell)):
        return False
    numbered = any(map(str.isdigit, label.rest.text[:6]))
    return label.has_colon or label.fills_cell or is_caption(cell) or numbered


def _runs(row: Row) -> Iterator[list[Span]]:
    """Yield the runs of cells that only a bullet or a wide space parts."""
    run = [row.cells[0]]
    for cell in row.cells[1:]:
        if space(run[-1], cell) > BULLET_GAP:
            yield run
            run = []
        run.append(cell)
    yield run


def _on_one_line(line: Span, layout: Layout) -> Address | None:
    if line.word_count < 5 or not line.has_digit:
        return None
    edges = [
        0,
        *(edge for m in _SEPARATOR.finditer(line.text) for edge in m.span()),
        len(line.text),
    ]
    parts = [line.part(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b > a]
    if len(parts) > 1 and parts[1].word_count == 1 and says("legal_form", parts[1].folded):
        parts[:2] = [Span(line.row, parts[0].start, parts[1].end)]
    town = next((index for index, part in enumerate(parts) if has_postcode(part)), 0)
    if not town or _is_labelled(parts[0], layout) or not (name := name_in(parts[0])):
        return None
    streets = (p for p in parts[1:town] if is_street(p) or _NUMBERED_STREET.match(p.text))
    # Large senders have a postcode of their own and no street.
    first = next(streets, parts[town] if town == 1 and legal_form_end(name) else None)
    return Address([name], [Span(line.row, first.start, parts[town].end)], True) if first else None


def _block_around(first: Span, senders: set[Span], layout: Layout) -> Address:
    stack, heading = [first], None
    while len(stack) < MAX_BLOCK_LINES and (over := above(stack[0], BLOCK_GAP + PARAGRAPH_GAP)):
        is_sender = over in senders or runs_on(over)
        if is_sender or _is_labelled(over, layout) or not _continues(over, stack[0]):
            heading = over
            break
        if len(stack) > 1 and _parted(over, stack[0], stack[1]):
            break
        stack.insert(0, over)
        if says("salutation", over.folded):
            heading = above(over, BLOCK_GAP)
            break
    street = _street_index(stack)
    return Address(stack[:street], address_from(stack[street:], layout), heading=heading)


def _street_index(stack: Sequence[Span]) -> int:
    """Return which line is the street, in a stack that ends at the street or the town."""
    last = len(stack) - 1
    if not last or is_street(stack[last]) or legal_form_end(stack[last - 1]):
        return last
    numbered = [i for i, line in enumerate(stack[:last]) if _NUMBERED_STREET.match(line.text)]
    return numbered[-1] if numbered else max(last - 1, 1)


def _continues(a: Span, b: Span) -> bool:
    off_centre = abs(a.box[0] + a.box[2] - b.box[0] - b.box[2]) / 2
    return aligned(a, b) or (a.scanned and off_centre < 4 * a.height)


def _parted(over: Span, line: Span, under: Span) -> bool:
    """Return whether the gap above the line is clearly wider than the one below it."""
    extra = gap(over.box, line.box) - max(gap(line.box, under.box), 0)
    return extra > (BLOCK_GAP if is_street(line) else PARAGRAPH_GAP) * line.height


def address_from(first_lines: Sequence[Span], layout: Layout) -> list[Span]:
    """Return these lines and those below, down to the town and its country."""
    lines = list(first_lines)
    while len(lines) < MAX_BLOCK_LINES and (under := below(lines[-1], BLOCK_GAP)):
        if not _continues(under, lines[-1]) or not _is_place(under, layout):
            break
        if any(map(has_postcode, lines)) and not is_country(under.text):
            break
        lines.append(under)
    return lines


def _is_place(line: Span, layout: Layout) -> bool:
    if _CONTACT_DETAIL.search(line.text) or layout.days_in(line) or _is_labelled(line, layout):
        return False
    worded = any(map(str.isalpha, line.text)) and not _LONG_NUMBER.search(line.text)
    return worded or has_postcode(line)


def address_parts(lines: Sequence[Span]) -> dict[str, str]:
    """Return the address on one line and, if clear, its street, postcode, town and country."""
    pieces = [piece for line in lines for piece in _BULLET.split(line.text.rstrip(",")) if piece]
    parts = {"address": ", ".join(pieces)}
    if len(pieces) > 1 and is_country(pieces[-1]):
        parts["country"] = pieces.pop()
    text = ", ".join(pieces)
    for comma in reversed(list(re.finditer(", ", text))):
        # The "OR 97204" of "Portland, OR 97204" is no town by itself.
        if (town := parse_town(text[comma.end() :])) and not re.fullmatch("[A-Z]{2,3}", town.city):
            street = text[: comma.start()]
            return parts | {"street": street, "postal_code": town.postal_code, "city": town.city}
    return parts
