"""The name that follows a label such as "Bill to" or "Verkäufer"."""

from alfred_extractor.doctypes.trade.parties.addresses import BLOCK_GAP, address_from
from alfred_extractor.doctypes.trade.parties.names import (
    WRAP_GAP,
    before_address,
    has_postcode,
    is_street,
    legal_form_end,
    name_in,
    whole_name,
    wraps,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label, Position, is_caption, values_by
from alfred_extractor.layout.spans import Span, aligned, below, right_of, space
from alfred_extractor.layout.vocabulary import TOKEN, says

MAX_LINES_TO_NAME = 6
NEXT_COLUMN = 9
"""What stands this many text heights to the right is likelier another block than a value."""


def labelled_name(label: Label, role: str, layout: Layout) -> tuple[list[Span], bool] | None:
    """Return the name by a label, and whether it stands as far away as another block."""
    if role != "account_holder" and not _announces(label, role):
        return None
    for start, position in _starts(label):
        stacked = position in (Position.BELOW, Position.FAR_BELOW)
        name = _first_name(start, role, layout, stacked=stacked)
        # After "Kind regards" comes a person as often as a firm.
        is_bank = name and role == "account_holder" and says("bank", name[0].folded)
        if name and not is_bank and (role != "closing" or legal_form_end(name[-1])):
            is_far = position is Position.RIGHT and space(label.span, start) > NEXT_COLUMN
            return name, is_far or position is Position.FAR_BELOW
    return None


def _announces(label: Label, role: str) -> bool:
    """Return whether it is a label, and not the word "customer" in a sentence."""
    if not label.starts_cell:
        return label.has_colon and (label.stands_free or label.span.word_count > 2)
    is_phrase = len(TOKEN.findall(label.span.folded)) > 1 and role in ("seller", "buyer")
    return label.has_colon or label.fills_cell or is_phrase or is_caption(label.span.cell)


def _starts(label: Label) -> list[tuple[Span, Position]]:
    """Return where the name may begin: below the label, unless that is one of a list of labels."""
    found = list(values_by(label))
    listed = any(at is Position.BELOW and is_caption(s) and right_of(s) for s, at in found)
    far = any(at is Position.RIGHT and space(label.span, s) > NEXT_COLUMN for s, at in found)
    last = Position.BELOW if listed or (label.has_colon and not far) else Position.RIGHT
    return sorted(found, key=lambda option: (option[1] is Position.FAR_BELOW, option[1] is last))


def _first_name(first: Span, role: str, layout: Layout, *, stacked: bool) -> list[Span] | None:
    """Return the first name from this line down, past salutations, contacts and numbers."""
    line: Span | None = first
    contact = None
    for _ in range(MAX_LINES_TO_NAME):
        if line is None:
            break
        label = layout.opens_with(line, "name", "contact")
        if label and "name" in label.roles and (label.has_colon or label.fills_cell):
            value = label.rest if label.rest.text else right_of(line)
            return [name] if value and (name := name_in(value)) else None
        if label and "contact" in label.roles and label.rest.text:
            contact = contact or name_in(label.rest)
        elif ":" not in line.text and layout.opens_with(line, role) and is_caption(line):
            # The label in a second language, or else a cash sale's name for its customer.
            contact, stacked = contact or line, True
        elif not (stacked and ":" in line.text):
            if name := _name_on(line, layout):
                return whole_name(_firm_under(name, layout) or name)
            is_other_fact = line.text.isdigit() or (is_caption(line) and right_of(line))
            if not (says("salutation", line.folded) or (stacked and is_other_fact)):
                break
        line = below(line, BLOCK_GAP)
    return [contact] if contact else None


def _name_on(line: Span, layout: Layout) -> Span | None:
    """Return the name on a line that may go on with an address or the next label."""
    labels = (lb.span for lb in layout.labels_in(line) if lb.has_colon)
    end = min((span.start for span in labels if span.start > line.start), default=line.end)
    name = name_in(before_address(Span(line.row, line.start, end)))
    return None if name and is_caption(name) else name


def _firm_under(name: Span, layout: Layout) -> Span | None:
    """Return the firm's name that stands under a person's."""
    under = None if legal_form_end(name) else below(name, WRAP_GAP)
    if under is None or not aligned(name, under) or not legal_form_end(under):
        return None
    is_other = layout.opening_label(under) or is_street(under) or has_postcode(under)
    return None if is_other or wraps(name, under) else name_in(under)


def address_under(name: Span, layout: Layout) -> list[Span]:
    under = below(name, BLOCK_GAP)
    if under is None or not aligned(name, under) or ":" in under.text:
        return []
    lines = address_from([under], layout)
    return lines[next((i for i, line in enumerate(lines) if line.has_digit), len(lines)) :]
