"""Each printing of a name, with the features that say whose name it may be."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from alfred_extractor.doctypes.trade.parties.addresses import (
    BLOCK_GAP,
    Address,
    find_addresses,
    runs_on,
)
from alfred_extractor.doctypes.trade.parties.labelled import address_under, labelled_name
from alfred_extractor.doctypes.trade.parties.names import (
    WRAP_GAP,
    before_address,
    has_postcode,
    is_country,
    legal_form_end,
    name_in,
    whole_name,
    wraps,
)
from alfred_extractor.doctypes.trade.tables.columns import heads_table
from alfred_extractor.layout.document import LARGER, Layout
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.scoring import present
from alfred_extractor.layout.spans import Row, Span, above, aligned, below, left_of, overlap
from alfred_extractor.layout.vocabulary import says
from alfred_shared.doctypes.base import DocumentType

LABELS = ("seller", "buyer", "ship_to", "third_party", "account_holder", "closing")
HEADER_DEPTH = 0.2
WINDOW_DEPTHS = (0.11, 0.33)
"""Where a window envelope shows the address."""
DISPLAY = 1.4
MAX_HEAD_ROWS = 30
DETAIL_LINES, DETAIL_GAP = 4, 1.8
SHORT_LABEL = 4
_BY_CUSTOM = frozenset({"window", "only_address"})
_ISSUERS_DETAILS = ("phone", "fax", "website", "register", "iban", "tax_number")
_SITE_OR_PHONE = re.compile(r"www\.|^\+?[\d ().-]{9,}$")
_DATED = re.compile(r"[a-z,] 20\d\d$")
_SENTENCE_END = re.compile(r" [a-z]{5,}[.!] (?=[A-Z])")
_CLAUSE_END = re.compile(r" [|•·–—−-] |: |, (?=.{7})")


@dataclass(slots=True)
class Sighting:
    name: list[Span]
    features: list[str]
    address: Sequence[Span] = ()


def find_sightings(layout: Layout, item_rows: set[Row], doctype: DocumentType) -> list[Sighting]:
    rows = [row for row in layout.outer_rows if row not in item_rows]
    first_item = min((row.index for row in item_rows), default=len(layout.rows))
    addresses = find_addresses(rows, layout)
    found = list(_labelled(layout, set(rows), first_item, doctype, _end_of_head(addresses, layout)))
    has_addressee = any("addressee" in sighting.features for sighting in found)
    found += filter(None, (_addressed(a, addresses, layout) for a in addresses))
    for sighting in found if doctype.issuer == "buyer" else ():
        # Goods go to the buyer, so here a delivery address is the issuer's.
        sighting.features = ["own_premises" if e == "ship_to" else e for e in sighting.features]
    head = [r for r in rows[:MAX_HEAD_ROWS] if r.index < first_item and r.page is rows[0].page]
    wrapped = {span.cell for sighting in found for span in sighting.name[1:]}
    named = {span.cell for sighting in found for span in sighting.name}
    streets = {line.cell for address in addresses for line in address.lines} - named
    names = list(_names_in(head, wrapped | streets, layout))
    found += _in_letterhead(names, layout)
    found += (_in_block(name, layout) for name in names if name.cell not in named)
    if has_addressee or any(label.fills_cell for label in layout.labels("buyer")):
        for sighting in found:
            # Beside a labelled addressee, the usual position of an address says nothing.
            sighting.features = [f for f in sighting.features if f not in _BY_CUSTOM]
            if {"topmost", "address"}.intersection(sighting.features):
                sighting.features.append("addressee_is_labelled")
    return [*found, *_below_items(rows, first_item, named, layout)]


def _end_of_head(addresses: list[Address], layout: Layout) -> int:
    """Return the index of the row after which a letter's sender and recipient are both known."""
    named = [address for address in addresses if address.names]
    if any(_under_sender(address, addresses) for address in named):
        return -1
    ends = sorted(address.lines[-1].row.index for address in named)
    return ends[1] if len(ends) > 1 else len(layout.rows)


def _labelled(
    layout: Layout, rows: set[Row], first_item: int, doctype: DocumentType, end_of_head: int
) -> Iterator[Sighting]:
    for role in LABELS:
        for label in layout.labels(role):
            span = label.span
            # A bare "To" names the addressee only in the head, not on a payment slip.
            in_head = span.row.index < first_item and layout.on_first_page(span)
            is_clear = len(span.text) > SHORT_LABEL or (in_head and not heads_table(span.row))
            counts = span.row in rows and is_clear
            if (
                span.row.index > end_of_head
                and says("of_shipment", span.folded)
                and label.rest.text
            ):
                # The letter has its own sender and recipient; these are those of the goods.
                continue
            if counts and (labelled := labelled_name(label, role, layout)):
                name, is_far = labelled
                is_customer = in_head and _names_customer_account(span)
                part = part_of("buyer" if is_customer else role, span, doctype)
                address = address_under(name[-1], layout)
                is_loose = is_far and not any(map(has_postcode, address))
                is_loose &= not label.has_colon or name[0].row is not span.row
                # A broker names a seller too, but "Sold by" is a marketplace's wording.
                sells = part == "issuer" and address and says("sells", span.folded)
                features = [f"far_from_{part}"] if is_loose else [part, *present(sells=sells)]
                yield Sighting(name, features, address)


def part_of(role: str, label: Span, doctype: DocumentType) -> str:
    """Return "issuer" or "addressee" for a label of the seller or the buyer, else its role.

    The word lists are an invoice's. "From" and "To" keep their part on any other document.
    """
    if role not in ("seller", "buyer"):
        return role
    issuer = "seller" if says("of_the_letter", label.folded) else doctype.issuer
    return "issuer" if role == issuer else "addressee"


def _names_customer_account(label: Span) -> bool:
    """Return whether it is an "Account name" with no bank details around it."""
    if not says("account_name", label.folded):
        return False
    rows = (*label.row.preceding(4), label.row, *label.row.following(4))
    return not any(says("bank_details", row.folded) for row in rows)


def _addressed(address: Address, every: list[Address], layout: Layout) -> Sighting | None:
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
    features = ["address", *_surroundings(address, every, layout), *_height(name[0], layout)]
    is_first, over = address in blocks[:1], above(name[0], WRAP_GAP)
    beside = [b.lines[0].box for b in blocks if b is not address and _level(b, address)]
    features += present(
        under_firm=over and legal_form_end(over) and not legal_form_end(name[-1]),
        one_of_several_lines=sum(name_in(n) is not None for n in address.names) > len(name),
        only_address=is_first and len(blocks) == 1,
        first_address=is_first and len(blocks) > 1 and not beside,
        second_address=address in blocks[1:2] and not beside,
        left_address=beside and all(name[0].box[0] < box[0] for box in beside),
    )
    return Sighting(name, features, address.lines)


def _level(a: Address, b: Address) -> bool:
    first, second = a.lines[0], b.lines[0]
    return (
        first.row.page is second.row.page and abs(first.box[1] - second.box[1]) < 3 * first.height
    )


def _addressee(address: Address, layout: Layout) -> list[Span] | None:
    """Return the line that names a firm, or else the top one."""
    lines = (line for line in address.names if not layout.opens_with(line, "contact"))
    named = (name_in(_after_label(line, layout)) for line in lines)
    names = [name for name in named if name and not is_caption(name)]
    if not names:
        return None
    is_saluted = says("salutation", address.names[0].folded.split()[0])
    traded = (i for i, name in enumerate(names) if is_saluted and says("trade", name.folded))
    firm = next((i for i, name in enumerate(names) if legal_form_end(name)), next(traded, 0))
    return whole_name(names[firm - 1 if firm and wraps(names[firm - 1], names[firm]) else firm])


def _after_label(line: Span, layout: Layout) -> Span:
    """Return the line without an opening phrase such as "Sold by"."""
    label = layout.opens_with(line, "seller", "buyer")
    return label.rest if label and label.span.word_count > 1 else line


def _height(name: Span, layout: Layout) -> Iterator[str]:
    if not layout.on_first_page(name) or name.depth > 1 / 2:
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


def _names_in(rows: Sequence[Row], taken: set[Span], layout: Layout) -> Iterator[Span]:
    """Yield whatever may be a name and is neither a label, a label's value nor a heading."""
    for row in rows:
        if heads_table(row):
            return
        if len(row.cells) == 2 and any(
            f.is_money for f in layout.figures_in(row.cells[1].part(0, 1))
        ):
            continue
        for before, cell in zip((None, *row.cells), row.cells, strict=False):
            label = layout.opening_label(cell)
            if label and "name" in label.roles and label.has_colon:
                is_company = says("trade", label.span.folded)
                named = name_in(label.rest) if is_company else _firm_in(label.rest, layout)
                yield from filter(None, [named])
            is_value = before is not None and before.text.endswith(":")
            is_title = any(label.is_title for label in layout.labels_in(cell))
            is_label = label and (label.has_colon or cell.has_digit or is_caption(cell))
            is_value |= cell.has_digit and bool(layout.days_in(cell))
            if is_value or is_title or is_label or (cell in taken and not runs_on(cell)):
                continue
            cell = _after_label(cell, layout)
            firm = _firm_in(cell, layout)
            goes_on = firm is not None and cell.word_count > firm.word_count + 2
            if name := firm if goes_on else name_in(before_address(cell)) or firm:
                yield name


def _in_block(name: Span, layout: Layout) -> Sighting:
    """Return a name that has no label and heads no address of a known form."""
    rest = name.after()
    if runs_on(name.cell) or (
        rest.has_digit and rest.word_count > 3 and not _DATED.search(rest.text)
    ):
        return Sighting([name], ["sender_line"])
    over, left = above(name, 1), left_of(name.cell)
    is_value = left is not None and layout.opening_label(left) and is_caption(left)
    if is_value or (over and aligned(over, name) and name_in(over) and not layout.labels_in(over)):
        return Sighting([name], ["inner_line"])
    lines = [name]
    while len(lines) < 5 and (under := below(lines[-1], BLOCK_GAP)) and aligned(name, under):
        lines.append(under)
    plain = [line for line in lines[1:] if ":" not in line.text and not is_caption(line)]
    features = present(
        no_address=True,
        heads_block=len(plain) > 1,
        over_number=any(line.has_digit and line.word_count > 1 for line in plain),
        over_country=any(is_country(line.text) for line in plain),
        labels_number=len(lines) > 1 and lines[1].word_count == 1 and lines[1].has_digit,
        opens_with_label=layout.opening_label(name) and not layout.opens_with(name, "name"),
        after_contact=over and layout.opens_with(over, "contact"),
    )
    return Sighting(whole_name(name), [*features, *(_height(name, layout) if plain else ())])


def _in_letterhead(names: list[Span], layout: Layout) -> Iterator[Sighting]:
    heads = [name for name in names if name.depth < HEADER_DEPTH or name.row.index < 3]
    heads = [
        head for head in heads if head.height > layout.text_height or not layout.opening_label(head)
    ]
    largest = max(heads, key=lambda head: head.height, default=None)
    for head in heads:
        features = present(
            topmost=_is_topmost(head, heads), largest=head is largest and _stands_out(head, layout)
        )
        if legal_form_end(head) or (features and not _is_among_entries(head, layout)):
            name = _over_two_lines(head, heads, layout) or whole_name(head)
            yield Sighting(name, [*features, *_details_under(name[-1], layout)])


def _is_among_entries(name: Span, layout: Layout) -> bool:
    """Return whether it is plain text in a list of labelled values, where no letterhead is."""
    rows = (name.row, *name.row.preceding(2))
    labelled = (any(c.text.endswith(":") and c.box[2] < name.box[0] for c in r.cells) for r in rows)
    return sum(labelled) == 3 and not layout.is_large(name)


def _stands_out(head: Span, layout: Layout) -> bool:
    under = below(head, WRAP_GAP)
    return head.height > LARGER * max(layout.text_height, under.height if under else 0)


def _is_topmost(head: Span, heads: Sequence[Span]) -> bool:
    """Return whether it is level with the page's first name, or nearly so in its column."""
    if head.row is heads[0].row:
        return True
    covered = any(h.box[1] < head.box[1] and overlap(h.box, head.box) > 0 for h in heads)
    return not covered and head.box[1] - heads[0].box[1] < 2 * head.height


def _over_two_lines(head: Span, heads: Sequence[Span], layout: Layout) -> list[Span] | None:
    """Return two lines in one style that are large, or end in a legal form with nothing below."""
    under = below(head, WRAP_GAP)
    second = next((other for other in heads if under and under.holds(other)), None)
    if not second or legal_form_end(head):
        return None
    is_display = not head.scanned and head.height > DISPLAY * layout.text_height
    if not is_display and (not legal_form_end(second) or below(second, WRAP_GAP)):
        return None
    alike = abs(head.height - second.height) < 0.05 * head.height and aligned(head, second)
    return [head, second] if alike else None


def _below_items(
    rows: Sequence[Row], first_item: int, named: set[Span], layout: Layout
) -> Iterator[Sighting]:
    """Yield the firms that open a cell in the footer, or between it and the items."""
    first = layout.rows[0].page
    for row in rows:
        is_footer = row.cells[0].in_footer
        for cell in (
            row.cells if is_footer or (row.index > first_item and row.page is first) else ()
        ):
            firm = _firm_in(cell, layout)
            if firm and is_footer:
                yield Sighting([firm], ["footer"])
            elif firm and cell not in named and not layout.is_priced(row):
                yield Sighting([firm], ["below_items"])


def _firm_in(cell: Span, layout: Layout) -> Span | None:
    """Return the name with a legal form that opens a cell, or a sentence in it."""
    if (stop := _SENTENCE_END.search(cell.text)) and not legal_form_end(cell.part(0, stop.end())):
        cell = cell.part(stop.end())
    end = legal_form_end(cell.part(0, len(_CLAUSE_END.split(cell.text)[0])))
    if not end or layout.opening_label(cell) or says("bank", cell.folded[:end]):
        return None
    return name_in(cell.part(0, end))
