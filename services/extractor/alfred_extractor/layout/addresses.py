"""Names and postal addresses, as blocks of lines or run together on one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.spans import Row, Span, above, aligned, below
from alfred_extractor.layout.vocabulary import cues, fold, says, squash

BLOCK_GAP = 1.6
MAX_BLOCK_LINES = 7
MAX_NAME_WORDS = 9
_POSTCODE = re.compile(
    r"(?:^|[,.] ?| [-–|•·] )(?:[A-Z]{1,2}[- ]{1,3})?(?:\d{4,5}|\d{3} \d\d|\d{4} ?[A-Z]{2}),? +[A-ZÀ-Ý'][^\W\d]"
    r"|[A-Za-z],? +[A-Z]{2,3},? +\d{4,5}(?:-\d{4})?\b"
    r"|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b"
    r"|^[A-Z][A-Za-z .]+(?:,| -|, [A-Za-z ]+) ?\d{5,6}\b"
)
_NUMBERED_STREET = re.compile(
    r"^(?:[^\W\d][\w.'-]* ){1,4}\d{1,4} ?[a-zA-Z]?(?:[-/]\d+)?,?$|^\d{1,5}[a-zA-Z]?,? [^\W\d]{2}"
)
_SEPARATOR = re.compile(r" *[|•·●▪■♦*∙⋅] *| +[-–—−/I] +|, +|  +")
_BULLET = re.compile(r" *[|•·●▪■♦∙⋅] *| +[-–—−] +")
_ADDRESS_FORMS = (
    re.compile(
        r"(?P<street>.+), (?P<city>[^,\d]+?),? [A-Z]{2,3},? (?P<postal_code>\d{4,5}(?:-\d{4})?)"
    ),
    re.compile(
        r"(?P<street>.+), (?:[A-Z]{1,2}[- ])?(?P<postal_code>\d{4,5}(?: ?[A-Z]{2}\b)?) (?P<city>[^,]+)"
    ),
    re.compile(
        r"(?P<street>.+), (?P<city>[^,\d]+?),? (?P<postal_code>[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2})"
    ),
)
_NOT_IN_NAMES = re.compile(r"@|://|www\.|\d{5}|\d[.,/]\d\d|[:!?€$£%]")
_REGISTRATION = re.compile(r" *[(（][^()]*\d{4}[^()]*\)?.*$| +\d{5,}-?[A-Z]?$")


@dataclass(slots=True, eq=False)
class Address:
    names: list[Span]
    """The lines above the street."""
    lines: list[Span]
    on_one_line: bool = False
    heading: Span | None = None
    """What stands directly above it: a label, or a sender's line."""


def has_postcode(span: Span) -> bool:
    return _POSTCODE.search(span.text) is not None


def is_street(span: Span) -> bool:
    return len(span.text) < 90 and ":" not in span.text[3:] and says("street", span.folded)


def name_in(span: Span) -> Span | None:
    """The span, less a registration number, if it could be the name of a firm or a person."""
    if registration := _REGISTRATION.search(span.text):
        span = span.part(0, registration.start())
    span = span.stripped(" :*-|•·", " ,;*-|•·")
    text, folded = span.text, span.folded
    letters = sum(map(str.isalpha, text))
    if (
        letters < 2
        or letters < 0.5 * len(text)
        or len(text.split()) > MAX_NAME_WORDS
        or _NOT_IN_NAMES.search(text)
    ):
        return None
    if says("not_a_name", folded) or says("salutation", folded) or says("country", folded):
        return None
    if legal_form_end(span):
        return span
    if re.match(r"\d+[a-zA-Z]?,? \w+ \w", text):
        return None
    lower_case = sum(word.islower() and len(word) > 3 for word in text.split())
    return None if is_street(span) or has_postcode(span) or lower_case > 2 else span


def legal_form_end(span: Span) -> int | None:
    """Where "GmbH" or "Ltd." ends, if one follows some other word."""
    ends = [
        m.end()
        for m in cues("text")["legal_form"].finditer(span.folded)
        if m.start() > 1 and not span.text[m.start() : m.end()].islower()
    ]
    return ends[-1] + (span.text[ends[-1] : ends[-1] + 1] == ".") if ends else None


def wraps(first: Span, second: Span) -> bool:
    if first.text.endswith(
        ("&", " und", " and", " et", " en", " für", " of")
    ) or second.text.startswith("&"):
        return True
    own = cues("text")["trade"].sub("", cues("text")["legal_form"].sub("", second.folded))
    return own != second.folded and len(squash(own)) < 3 and not legal_form_end(first)


def find_addresses(rows: Sequence[Row], layout: Layout) -> list[Address]:
    found: list[Address] = []
    used: set[Span] = set()
    for row in rows:
        for address, cells in _on_one_line(row, layout):
            found.append(address)
            used.update(cells)
    senders = set(used)
    for row in rows:
        for cell in row.cells:
            if (
                cell not in used
                and cell.text.count(" ") < 12
                and (has_postcode(cell) or is_street(cell))
                and not _is_labelled(cell, layout)
            ):
                address = _block_around(cell, senders, layout)
                used.update(address.lines)
                if len(address.lines) > 1 or has_postcode(cell):
                    found.append(address)
    return found


def _is_labelled(cell: Span, layout: Layout) -> bool:
    """It opens with a label, so it is some other fact and not part of a name or address."""
    label = layout.opening_label(cell)
    if label is None:
        return is_caption(cell)
    if "contact" in label.roles or ("number" in label.roles and is_street(cell)):
        return False
    return (
        label.has_colon
        or label.fills_cell
        or is_caption(cell)
        or any(map(str.isdigit, label.rest.text[:6]))
    )


def _on_one_line(row: Row, layout: Layout) -> Iterator[tuple[Address, list[Span]]]:
    for cells in _runs(row):
        whole = Span(row, cells[0].start, cells[-1].end)
        if whole.text.count(" ") < 4 or not any(map(str.isdigit, whole.text)):
            continue
        edges = [
            0,
            *(edge for m in _SEPARATOR.finditer(whole.text) for edge in m.span()),
            len(whole.text),
        ]
        parts = [whole.part(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if b > a]
        if len(parts) > 1 and len(parts[1].text) < 7 and says("legal_form", parts[1].folded):
            parts[:2] = [Span(row, parts[0].start, parts[1].end)]
        city = next((i for i, part in enumerate(parts) if has_postcode(part)), 0)
        street = next(
            (
                i
                for i, p in enumerate(parts[: city + 1])
                if is_street(p) or _NUMBERED_STREET.match(p.text)
            ),
            None,
        )
        if city and street and not _is_labelled(parts[0], layout) and (name := name_in(parts[0])):
            lines = [Span(row, parts[street].start, parts[city].end)]
            yield Address([name], lines, on_one_line=True), cells


def _runs(row: Row) -> Iterator[list[Span]]:
    """Cells that only a bullet or a wide space parts."""
    run = [row.cells[0]]
    for cell in row.cells[1:]:
        if cell.box[0] - run[-1].box[2] > 1.5 * cell.height:
            yield run
            run = []
        run.append(cell)
    yield run


def _block_around(first: Span, senders: set[Span], layout: Layout) -> Address:
    stack, heading = [first], None
    while len(stack) < MAX_BLOCK_LINES and (over := above(stack[0], BLOCK_GAP + 0.6)):
        if over in senders or _is_labelled(over, layout) or not _continues(over, stack[0]):
            heading = over
            break
        if len(stack) > 1 and _parted(over, stack[0], stack[1]):
            break
        stack.insert(0, over)
    start = len(stack) - 1
    if (
        start
        and has_postcode(first)
        and not is_street(first)
        and not legal_form_end(stack[start - 1])
    ):
        numbered = [i for i, line in enumerate(stack[:-1]) if _NUMBERED_STREET.match(line.text)]
        start = numbered[-1] if numbered else start - (start > 1)
    return Address(stack[:start], address_from(stack[start:], layout), heading=heading)


def _continues(a: Span, b: Span) -> bool:
    return (
        aligned(a, b)
        or (a.row.page.ocr
        and abs(a.box[0] + a.box[2] - b.box[0] - b.box[2]) < 8 * a.height)
    )


def _parted(over: Span, line: Span, under: Span) -> bool:
    """The gap above the line is clearly wider than the block's own line spacing."""
    return (line.box[1] - over.box[3]) - max(under.box[1] - line.box[3], 0) > (
        1.6 if is_street(line) else 0.7
    ) * line.height


def address_from(lines: list[Span], layout: Layout) -> list[Span]:
    """These lines and those below, down to the town and its country."""
    lines = list(lines)
    closed = any(map(has_postcode, lines))
    while len(lines) < MAX_BLOCK_LINES and (under := below(lines[-1], BLOCK_GAP)):
        if (
            not _continues(under, lines[-1])
            or _is_labelled(under, layout)
            or not _is_place(under, layout)
        ):
            break
        if closed and not (says("country", under.folded) or _runs_on(lines[-1], under)):
            break
        lines.append(under)
        closed = closed or has_postcode(under)
    return lines


def _is_place(line: Span, layout: Layout) -> bool:
    if (
        any(mark in line.text for mark in ("@", "www", ":"))
        or (layout.days(line.row)
        and len(line.row.cells) == 1)
    ):
        return False
    return has_postcode(line) or (
        not re.search(r"\d{6}|\d{3}[ -]\d{4}", line.text) and any(map(str.isalpha, line.text))
    )


def _runs_on(line: Span, under: Span) -> bool:
    """A state or district after the town."""
    plain = not any(map(str.isdigit, under.text)) and under.text.count(" ") < 4
    return (
        plain
        and not says("not_a_name", under.folded)
        and (line.text.endswith(",") or under.text.endswith("."))
    )


def address_parts(lines: Sequence[Span]) -> dict[str, str]:
    """The address on one line and, where they are clear, its street, postcode, town and country."""
    pieces = [piece for line in lines for piece in _BULLET.split(line.text.rstrip(",")) if piece]
    parts = {"address": ", ".join(pieces)}
    if len(pieces) > 1 and says("country", fold(pieces[-1])):
        parts["country"] = pieces.pop()
    rest = ", ".join(pieces)
    if match := next(filter(None, (pattern.fullmatch(rest) for pattern in _ADDRESS_FORMS)), None):
        parts |= match.groupdict()
    return parts
