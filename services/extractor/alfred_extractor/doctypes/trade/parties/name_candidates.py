"""Each place where a name is printed, with what that place says about its bearer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from alfred_extractor.doctypes.trade.parties.addresses import Address, find_addresses
from alfred_extractor.doctypes.trade.parties.labelled import address_under, labelled_name
from alfred_extractor.doctypes.trade.parties.names import (
    WRAP_GAP,
    legal_form_end,
    name_in,
    whole_name,
    wraps,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.spans import Row, Span, above, aligned, below, overlap
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes.base import DocumentType

LABELS = ("seller", "buyer", "ship_to", "third_party", "account_holder", "closing")
HEADER_DEPTH = 0.2
WINDOW_DEPTHS = (0.11, 0.33)
"""Where a window envelope shows the address."""
LATE_DEPTH = 0.5
LARGER = 1.15
DETAIL_LINES, DETAIL_GAP = 3, 1.8
SHORT_LABEL = 4
_ISSUERS_DETAILS = ("phone", "fax", "website", "register", "iban", "tax_number")
_SITE_OR_PHONE = re.compile(r"www\.|^\+?[\d ().-]{9,}$")
_CLAUSE_END = re.compile(r" [|•·–—−-] |: |, (?=.{7})")


@dataclass(slots=True)
class Sighting:
    name: list[Span]
    evidence: list[str]
    address: Sequence[Span] = ()


def find_sightings(layout: Layout, item_rows: set[Row], doctype: DocumentType) -> list[Sighting]:
    rows = [row for row in layout.outer_rows if row not in item_rows]
    first_item = min((row.index for row in item_rows), default=len(layout.rows))
    addresses = find_addresses(rows, layout)
    is_letter = any(_under_sender(address, addresses) for address in addresses if address.names)
    found = list(_labelled(layout, set(rows), first_item, doctype, is_letter=is_letter))
    has_addressee = any("addressee" in sighting.evidence for sighting in found)
    found += filter(None, (_addressed(a, addresses, has_addressee, layout) for a in addresses))
    for sighting in found if doctype.issuer == "buyer" else ():
        # Goods go to the buyer, so here a delivery address is the issuer's.
        sighting.evidence = ["own_premises" if e == "ship_to" else e for e in sighting.evidence]
    wrapped = {(span.row, span.start) for sighting in found for span in sighting.name[1:]}
    heads = [head for head in _heads(rows, layout) if (head.row, head.start) not in wrapped]
    return [*found, *_in_letterhead(heads, has_addressee, layout), *_in_footer(rows, layout)]


def _labelled(
    layout: Layout, rows: set[Row], first_item: int, doctype: DocumentType, *, is_letter: bool
) -> Iterator[Sighting]:
    for role in LABELS:
        for label in layout.labels(role):
            span = label.span
            # A bare "To" names the addressee only in the head, not on a payment slip.
            in_head = span.row.index < first_item and layout.on_first_page(span)
            counts = span.row in rows and (in_head or len(span.text) > SHORT_LABEL)
            if is_letter and says("of_shipment", span.folded) and label.rest.text:
                # The letter has its own sender and recipient; these are those of the goods.
                continue
            if counts and (name := labelled_name(label, role, layout)):
                is_customer = in_head and _names_customer_account(span)
                evidence = [part_of("buyer" if is_customer else role, span, doctype)]
                yield Sighting(name, evidence, address_under(name[-1], layout))


def part_of(role: str, label: Span, doctype: DocumentType) -> str:
    """Return "issuer" or "addressee" for a label of the seller or the buyer, else its role.

    The word lists are an invoice's. "From" and "To" keep their part on any other document.
    """
    if role not in ("seller", "buyer"):
        return role
    issuer = "seller" if says("of_the_letter", label.folded) else doctype.issuer
    return "issuer" if role == issuer else "addressee"


def _names_customer_account(label: Span) -> bool:
    """An "Account name" with no bank details around it is that of the customer's account."""
    if not says("account_name", label.folded):
        return False
    rows = (*label.row.preceding(4), label.row, *label.row.following(4))
    return not any(says("bank_details", row.folded) for row in rows)


def _addressed(
    address: Address, every: list[Address], has_addressee: bool, layout: Layout
) -> Sighting | None:
    name = _addressee(address, layout)
    if name is None:
        return None
    if name[0].in_footer:
        return Sighting(name, ["footer", "address"], address.lines)
    if address.on_one_line:
        heading = above(name[0], 1.0)
        labelled = heading and layout.opening_label(heading) and is_caption(heading)
        return None if labelled else Sighting(name, ["sender_line"], address.lines)
    blocks = [other for other in every if not other.on_one_line and not other.lines[0].in_footer]
    evidence = ["address", *_surroundings(address, every, layout), *_height(name[0], layout)]
    if sum(name_in(line) is not None for line in address.names) > len(name):
        evidence.append("one_of_several_lines")
    if address in blocks[:1]:
        evidence.append("first_address" if has_addressee or len(blocks) > 1 else "only_address")
    return Sighting(name, evidence, address.lines)


def _addressee(address: Address, layout: Layout) -> list[Span] | None:
    """The line with a legal form, or else the top one."""
    lines = (line for line in address.names if not layout.opens_with(line, "contact"))
    names = [name for line in lines if (name := name_in(line)) and not is_caption(name)]
    if not names:
        return None
    # A logo that OCR read stands above the name that it shortens.
    names = [n for i, n in enumerate(names) if not any(_repeats(m, n) for m in names[i + 1 :])]
    firm = next((index for index, name in enumerate(names) if legal_form_end(name)), 0)
    return whole_name(names[firm - 1 if firm and wraps(names[firm - 1], names[firm]) else firm])


def _repeats(name: Span, logo: Span) -> bool:
    return logo.height > LARGER * name.height and logo.folded in name.folded


def _height(name: Span, layout: Layout) -> Iterator[str]:
    if not layout.on_first_page(name) or name.depth > LATE_DEPTH:
        yield "late"
    elif WINDOW_DEPTHS[0] < name.depth < WINDOW_DEPTHS[1] and not layout.is_slip:
        yield "window"


def _surroundings(address: Address, every: list[Address], layout: Layout) -> Iterator[str]:
    if _under_sender(address, every):
        yield "under_sender_line"
    if address.heading and layout.opens_with(address.heading, "ship_to"):
        yield "ship_to"
    for line in address.names:
        addressed = layout.opens_with(line, "contact") and not says("owner", line.folded)
        if addressed or says("salutation", line.folded.split()[0]):
            yield "saluted"
    yield from _details_under(address.lines[-1], layout)


def _under_sender(address: Address, every: list[Address]) -> bool:
    senders = (other.names[0] for other in every if other.on_one_line)
    return any(_shares_window(sender, address.names[0]) for sender in senders)


def _shares_window(sender: Span, name: Span) -> bool:
    down, across = name.box[1] - sender.box[1], abs(name.box[0] - sender.box[0])
    near = 0 < down < 6 * name.height and across < 4 * name.height
    return near and sender.row.page is name.row.page


def _details_under(line: Span, layout: Layout) -> Iterator[str]:
    for _ in range(DETAIL_LINES):
        if (under := below(line, DETAIL_GAP)) is None:
            return
        line = under
        if layout.opens_with(line, *_ISSUERS_DETAILS) or _SITE_OR_PHONE.search(line.folded):
            yield "contact_details"
        elif "@" in line.text or layout.opens_with(line, "vat_id"):
            yield "other_details"


def _heads(rows: Sequence[Row], layout: Layout) -> Iterator[Span]:
    """The names at the top of the first page."""
    for row in rows:
        first = row.cells[0]
        if not layout.on_first_page(first) or (first.depth >= HEADER_DEPTH and row.index > 2):
            return
        for before, cell in zip((None, *row.cells), row.cells, strict=False):
            label = layout.opens_with(cell, "name")
            if label and label.has_colon and (firm := _firm_in(label.rest, layout)):
                yield firm
            is_value = before is not None and before.text.endswith(":")
            is_title = any(label.is_title for label in layout.labels_in(cell))
            if is_value or is_title or layout.opening_label(cell) or _labels_a_number(cell):
                continue
            firm = _firm_in(cell, layout)
            goes_on = firm is not None and cell.word_count > firm.word_count + 2
            if name := firm if goes_on else name_in(cell) or firm:
                yield name


def _labels_a_number(cell: Span) -> bool:
    """A word in the style of the bare number below it is a label that no word list has."""
    under = below(cell, WRAP_GAP) if cell.word_count == 1 else None
    if under is None or cell.height > LARGER * under.height:
        return False
    return under.text.replace(" ", "").isdigit()


def _in_letterhead(heads: list[Span], has_addressee: bool, layout: Layout) -> Iterator[Sighting]:
    largest = max(heads, key=lambda head: head.height, default=None)
    for head in heads:
        evidence = ["topmost"] if _is_topmost(head, heads) else []
        if head is largest and _stands_out(head, layout):
            evidence.append("largest")
        if evidence or legal_form_end(head):
            name = _over_two_lines(head, heads) or whole_name(head)
            evidence += _details_under(name[-1], layout)
            yield Sighting(name, [*evidence, "addressee_is_another"] if has_addressee else evidence)


def _stands_out(head: Span, layout: Layout) -> bool:
    under = below(head, WRAP_GAP)
    return head.height > LARGER * max(layout.text_height, under.height if under else 0)


def _is_topmost(head: Span, heads: Sequence[Span]) -> bool:
    """Level with the first name of the page, or nearly so in a column of its own."""
    if head.row is heads[0].row:
        return True
    covered = any(h.box[1] < head.box[1] and overlap(h.box, head.box) > 0 for h in heads)
    return not covered and head.box[1] - heads[0].box[1] < 2 * head.height


def _over_two_lines(head: Span, heads: Sequence[Span]) -> list[Span] | None:
    """Two lines in one style that end in a legal form, with no address below, are one name."""
    under = below(head, WRAP_GAP)
    second = next((other for other in heads if under and under.holds(other)), None)
    if not second or legal_form_end(head) or not legal_form_end(second) or below(second, WRAP_GAP):
        return None
    alike = abs(head.height - second.height) < 0.05 * head.height and aligned(head, second)
    return [head, second] if alike else None


def _in_footer(rows: Sequence[Row], layout: Layout) -> Iterator[Sighting]:
    cells = (cell for row in rows if row.cells[0].in_footer for cell in row.cells)
    return (Sighting([firm], ["footer"]) for cell in cells if (firm := _firm_in(cell, layout)))


def _firm_in(cell: Span, layout: Layout) -> Span | None:
    """A name with a legal form at the start of a cell that may go on about other things."""
    end = legal_form_end(cell.part(0, len(_CLAUSE_END.split(cell.text)[0])))
    if not end or layout.opening_label(cell) or says("bank", cell.folded[:end]):
        return None
    return name_in(cell.part(0, end))
