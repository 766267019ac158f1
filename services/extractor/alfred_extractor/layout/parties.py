"""Who sells and who buys: every name on the page, weighed for each part."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from alfred_extractor.layout.addresses import (
    Address,
    address_from,
    address_parts,
    find_addresses,
    has_postcode,
    is_street,
    legal_form_end,
    name_in,
    wraps,
)
from alfred_extractor.layout.captions import summing_share
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.evidence import CLEAR_LEAD, PLAUSIBLE, Guess
from alfred_extractor.layout.labels import Label, Place, is_caption, places
from alfred_extractor.layout.spans import Row, Span, above, aligned, below, overlap, right_of
from alfred_extractor.layout.till import read_shop
from alfred_extractor.layout.vocabulary import cues, says, squash

SELLER = {
    "seller": 0.9, "sender_line": 0.6, "footer": 0.45, "account_holder": 0.45, "closing": 0.3,
    "domain": 0.35, "topmost": 0.3, "largest": 0.25, "contact_details": 0.25, "legal_form": 0.2,
    "trade": 0.08, "other_details": 0.12, "rest_is_taken": 0.12, "address": 0.2, "first_address": 0.1, "only_address": -0.2,
    "buyer": -1.3, "third_party": -1.0, "ship_to": -0.7, "under_sender_line": -0.6, "saluted": -0.5, "window": -0.15,
}  # fmt: skip
BUYER = {
    "buyer": 0.9, "address": 0.4, "under_sender_line": 0.45, "saluted": 0.3, "window": 0.15,
    "legal_form": 0.05, "ship_to": -0.05, "first_address": 0.02, "only_address": 0.15,
    "seller": -1.3, "third_party": -1.0, "sender_line": -0.8, "footer": -0.5, "account_holder": -0.2, "closing": -0.3,
    "contact_details": -0.15, "domain": -0.1, "largest": -0.1, "late": -0.25,
}  # fmt: skip
OTHER_PARTY_KNOWN = 0.25
FOOTER_DEPTH = 0.84
HEADER_DEPTH = 0.2
WINDOW_DEPTHS = (0.11, 0.33)
"""Where a window envelope shows the address."""
_DOMAIN = re.compile(
    r"(?:@|www\.|://)(?:[a-z\d-]+\.)*?([a-z\d-]{3,})\.(?:co\.|com\.)?[a-z]{2,7}\b(?![.-][a-z])"
)
_SELLERS_DETAILS = frozenset({"phone", "fax", "website", "register", "iban", "tax_number"})
_REACHES = re.compile(r"www\.|^\+?[\d ().-]{9,}$")
MAX_NAMES = 20
_NOT_THE_SELLER = frozenset({"buyer", "ship_to", "third_party", "under_sender_line", "saluted"})
_OF_A_LETTER = frozenset({"seller", "under_sender_line"})
_PARTY_LABELS = ("seller", "buyer", "ship_to", "third_party", "account_holder", "closing")


@dataclass(slots=True, eq=False)
class Party:
    names: list[list[Span]] = field(default_factory=list)
    """Each place where the name is printed."""
    evidence: set[str] = field(default_factory=set)
    address: list[Span] = field(default_factory=list)
    labelled: dict[str, list[Span]] = field(default_factory=dict)
    """The name as it stands by each label."""

    def score(self, weights: dict[str, float]) -> float:
        return sum(weights.get(kind, 0.0) for kind in sorted(self.evidence))


@dataclass(slots=True)
class Parties:
    seller: Party | None
    buyer: Party | None
    guesses: dict[str, Guess]


class _Register:
    """Parties by name; "Acme" and "ACME Ltd." are one."""

    def __init__(self) -> None:
        self.parties: dict[str, Party] = {}

    def note(self, name: Sequence[Span], *evidence: str, address: Sequence[Span] = ()) -> None:
        text = " ".join(span.folded for span in name)
        key = squash(cues("text")["legal_form"].sub("", text)) or text
        party = self.parties.setdefault(key, Party())
        party.names.append(list(name))
        party.evidence.update(evidence)
        party.labelled = {
            role: list(name) for role in evidence if role in _PARTY_LABELS
        } | party.labelled
        party.address = party.address or list(address)
        if any(map(legal_form_end, name)):
            party.evidence.add("legal_form")
        elif says("trade", text):
            party.evidence.add("trade")

    def join_short_forms(self) -> None:
        """A logo's "Acme" and the "Acme Billing" of an address are the firm "Acme Ltd."."""
        free = [
            (key, party)
            for key, party in self.parties.items()
            if not party.evidence & _NOT_THE_SELLER
        ]
        for (short, first), (long, second) in permutations(free[:MAX_NAMES], 2):
            both = first.evidence & second.evidence
            joinable = (
                short in self.parties
                and long in self.parties
                and "legal_form" not in both
                and not (
                    "address" in both
                    and "window" in first.evidence | second.evidence
                    and "footer" not in first.evidence
                )
            )
            if (
                joinable
                and len(short) > 3
                and any(
                    short == squash(" ".join(second.names[0][0].text.split()[:n])) for n in (1, 2)
                )
            ):
                first.names += second.names
                first.evidence |= second.evidence
                first.labelled = second.labelled | first.labelled
                first.address = first.address or second.address
                del self.parties[long]


def read_parties(layout: Layout, item_rows: set[Row]) -> Parties:
    rows = [row for row in layout.outer_rows if row not in item_rows]
    outer = {row.index for row in rows}
    first_item = min((row.index for row in item_rows), default=len(layout.rows))
    register = _Register()
    for role in _PARTY_LABELS:
        for label in layout.labels(role):
            if (
                label.span.row.index in outer
                and _introduces(label, first_item, layout)
                and (name := _labelled_name(label, role, layout))
            ):
                register.note(name, role, address=_address_under(name[-1], layout))
    addresses = find_addresses(rows, layout)
    for address in addresses:
        _note_address(address, addresses, register, layout)
    _note_letterhead(rows, register, layout)
    domains = {
        squash(m[1]) for row in rows if "." in row.text for m in _DOMAIN.finditer(row.folded)
    }
    register.join_short_forms()
    footer = " ".join(row.folded for row in rows if _in_footer(row.cells[0]) and not layout.is_slip)
    for key, party in register.parties.items():
        if (
            len(key) > 4
            and f" {party.names[0][0].folded} " in f" {footer} "
            and "buyer" not in party.evidence
        ):
            party.evidence.add("footer")
        if len(key) > 2 and any(key.startswith(d) or (len(key) > 3 and key in d) for d in domains):
            party.evidence.add("domain")
    parties = _cast(list(register.parties.values()))
    if layout.is_slip and not any(
        party and party.evidence & _OF_A_LETTER for party in (parties.seller, parties.buyer)
    ):
        labelled = parties.buyer if parties.buyer and "buyer" in parties.buyer.evidence else None
        kept = {
            name: guess
            for name, guess in parties.guesses.items()
            if labelled and name.startswith("buyer")
        }
        return Parties(None, labelled, kept | read_shop(layout))
    return parties


def _introduces(label: Label, first_item: int, layout: Layout) -> bool:
    """A bare "To" names the buyer only in the head; on a payment slip it names the seller."""
    row = label.span.row
    return len(label.span.text) > 4 or (row.index < first_item and row.page is layout.rows[0].page)


def _labelled_name(label: Label, role: str, layout: Layout) -> list[Span] | None:
    several_words = " " in label.span.text and role not in ("ship_to", "third_party")
    opens = (
        label.starts_cell or (label.stands_free and label.has_colon) or (role == "account_holder")
    )
    if not opens or not (
        label.has_colon
        or label.fills_cell
        or several_words
        or role == "account_holder"
        or is_caption(label.span.cell)
    ):
        return None
    options = list(places(label))
    listed = any(p is Place.BELOW and is_caption(s) and right_of(s) for s, p in options)
    if listed:
        options.sort(key=lambda option: option[1] is Place.BELOW)
    elif not label.has_colon or any(
        p is Place.RIGHT and s.box[0] - label.span.box[2] > 9 * s.height for s, p in options
    ):
        options.sort(key=lambda option: option[1] is Place.RIGHT)
    if not options and (under := below(label.span, 3.5)):
        options = [(under, Place.BELOW)]
    for start, place in options:
        if name := _first_name(start, layout, role == "closing", place is Place.BELOW):
            return name
    return None


def _first_name(
    line: Span | None, layout: Layout, firm_only: bool, stacked: bool
) -> list[Span] | None:
    """The first name from this line down, past salutations and labelled numbers."""
    contact = None
    for _ in range(6):
        if line is None:
            break
        label = layout.opening_label(line)
        if label and "name" in label.roles and (label.has_colon or label.fills_cell):
            value = label.rest if label.rest.text else right_of(line)
            return [name] if value and (name := name_in(value)) else None
        if label and "contact" in label.roles and label.rest.text:
            contact = contact or name_in(label.rest)
        labelled = ":" in line.text or bool(label and "contact" in label.roles and label.rest.text)
        if not labelled or not stacked:
            name = name_in(_up_to_comma(line, layout))
            if (
                (name
                and not is_caption(name)
                and not _is_sum(name))
                or (name
                and label
                and {"buyer", "seller"} & set(label.roles)
                and not labelled)
            ):
                return (
                    None
                    if firm_only and not legal_form_end(name)
                    else _whole_name(_firm_under(name, layout) or name, layout)
                )
            if not says("salutation", line.folded) and not (
                stacked and (line.text.isdigit() or (is_caption(line) and right_of(line)))
            ):
                break
        line = below(line, 1.6)
    return [contact] if contact and not firm_only else None


def _is_sum(name: Span) -> bool:
    return (
        " " in name.text
        and summing_share(name.folded) == 1
        and any(len(word) > 2 for word in name.text.split())
    )


def _firm_under(name: Span, layout: Layout) -> Span | None:
    """A person's name may stand above that of the firm."""
    under = None if legal_form_end(name) else below(name, 0.8)
    if (
        under is None
        or not aligned(name, under)
        or wraps(name, under)
        or layout.opening_label(under)
    ):
        return None
    return (
        name_in(under)
        if legal_form_end(under) and not is_street(under) and not has_postcode(under)
        else None
    )


def _up_to_comma(line: Span, layout: Layout) -> Span:
    """A name that shares its line with an address or the next label."""
    cuts = [
        lb.span.start - line.start
        for lb in layout.row_labels(line.row)
        if line.start < lb.span.start < line.end and lb.has_colon
    ]
    line = line.part(0, min(cuts)) if cuts else line
    cut = re.search(r"(?:,| [|•·–-]) (?=.*\d)", line.text[legal_form_end(line) or 0 :])
    return line.part(0, (legal_form_end(line) or 0) + cut.start()) if cut else line


def _whole_name(name: Span, layout: Layout) -> list[Span]:
    """A long name wraps; the line below then holds little more than its legal form."""
    under = below(name, 0.7)
    if under and aligned(name, under) and wraps(name, under) and (rest := name_in(under)):
        return [name, rest]
    return [name]


def _address_under(name: Span, layout: Layout) -> list[Span]:
    under = below(name, 1.6)
    if under is None or not aligned(name, under) or ":" in under.text:
        return []
    lines = address_from([under], layout)
    first = next(
        (i for i, line in enumerate(lines) if any(map(str.isdigit, line.text))), len(lines)
    )
    return lines[first:]


def _note_address(
    address: Address, every: list[Address], register: _Register, layout: Layout
) -> None:
    names = [
        n
        for line in address.names
        if not _is_contact(line, layout) and (n := name_in(line)) and not is_caption(n)
    ]
    if not names:
        return
    first = next((i for i, name in enumerate(names) if legal_form_end(name)), 0)
    start = first - 1 if first and wraps(names[first - 1], names[first]) else first
    name = _whole_name(names[start], layout)
    top = name[0]
    if _in_footer(top):
        register.note(name, "footer", "address", address=address.lines)
        return
    if address.on_one_line:
        label = above(top, 1.0)
        if not (label and layout.opening_label(label) and is_caption(label)):
            register.note(name, "sender_line", address=address.lines)
        return
    evidence = ["address", *_surroundings(address, every, layout)]
    if top.row.page is not layout.rows[0].page or top.depth > 0.5:
        evidence.append("late")
    elif WINDOW_DEPTHS[0] < top.depth < WINDOW_DEPTHS[1] and not layout.is_slip:
        evidence.append("window")
    register.note(name, *evidence, address=address.lines)


def _is_contact(line: Span, layout: Layout) -> bool:
    label = layout.opening_label(line)
    return bool(label and "contact" in label.roles)


def _surroundings(address: Address, every: list[Address], layout: Layout) -> Iterator[str]:
    top = address.names[0]
    blocks = [other for other in every if not other.on_one_line and not _in_footer(other.lines[0])]
    if address is blocks[0]:
        yield (
            "only_address"
            if len(blocks) == 1 and not any(lb.starts_cell for lb in layout.labels("buyer"))
            else "first_address"
        )
    for sender in (other.names[0] for other in every if other.on_one_line):
        near = (
            0 < top.box[1] - sender.box[1] < 6 * top.height
            and abs(top.box[0] - sender.box[0]) < 4 * top.height
        )
        if near and sender.row.page is top.row.page:
            yield "under_sender_line"
    if (
        address.heading
        and (label := layout.opening_label(address.heading))
        and "ship_to" in label.roles
    ):
        yield "ship_to"
    if any(
        says("salutation", line.folded.split()[0]) or _is_contact(line, layout)
        for line in address.names
    ):
        yield "saluted"
    yield from _details_under(address.lines[-1], layout)


def _details_under(last: Span, layout: Layout) -> Iterator[str]:
    line: Span | None = last
    for _ in range(3):
        if (line := line and below(line, 1.8)) is None:
            return
        label = layout.opening_label(line)
        if (label and _SELLERS_DETAILS.intersection(label.roles)) or _REACHES.search(line.folded):
            yield "contact_details"
        elif "@" in line.text or (label and "vat_id" in label.roles):
            yield "other_details"


def _in_footer(span: Span) -> bool:
    return span.depth > FOOTER_DEPTH


def _note_letterhead(rows: Sequence[Row], register: _Register, layout: Layout) -> None:
    heads: list[Span] = []
    for row in rows:
        head = row.page is rows[0].page and (row.cells[0].depth < HEADER_DEPTH or row.index < 3)
        for cell in row.cells if head or _in_footer(row.cells[0]) else ():
            name = _firm_in(cell, layout)
            if name and not head:
                register.note([name], "footer")
            elif (
                head
                and not layout.opening_label(cell)
                and (
                    name := (
                        name_in(cell) if not name or len(cell.text) - len(name.text) < 12 else None
                    )
                    or name
                )
                and not _is_value(cell, layout)
            ):
                heads.append(name)
    known = {
        (span.row, span.start)
        for party in register.parties.values()
        for name in party.names
        for span in name[1:]
    }
    heads = [head for head in heads if (head.row, head.start) not in known]
    if not heads:
        return
    buyer_labelled = any("buyer" in party.evidence for party in register.parties.values())
    largest = max(heads, key=lambda span: span.height)
    for head in heads:
        prominent = head is largest and head.height > 1.15 * max(
            layout.text_height, under.height if (under := below(head, 0.8)) else 0
        )
        evidence = ["topmost"] * bool(_is_topmost(head, heads)) + ["largest"] * bool(prominent)
        if evidence or legal_form_end(head):
            evidence += ["rest_is_taken"] * buyer_labelled
            name = _wrapped_head(head, heads) or _whole_name(head, layout)
            register.note(name, *evidence, *_details_under(name[-1], layout))


def _is_topmost(head: Span, heads: Sequence[Span]) -> bool:
    """Level with the first name of the page, or nearly so in a column of its own."""
    near = head.box[1] - heads[0].box[1] < 2 * head.height
    return head.row is heads[0].row or (
        near and not any(h.box[1] < head.box[1] and overlap(h.box, head.box) > 0 for h in heads)
    )


def _wrapped_head(head: Span, heads: Sequence[Span]) -> list[Span] | None:
    """Two lines in one style that end in a legal form, with no address below, are one name."""
    under = below(head, 0.5)
    second = next(
        (h for h in heads if under and h.row is under.row and h.start == under.start), None
    )
    if not second or legal_form_end(head) or not legal_form_end(second) or below(second, 0.8):
        return None
    alike = abs(head.height - second.height) < 0.05 * head.height and aligned(head, second)
    return [head, second] if alike else None


def _is_value(cell: Span, layout: Layout) -> bool:
    index = cell.row.cells.index(cell)
    return (
        (bool(index)
        and cell.row.cells[index - 1].text.endswith(":"))
        or any(
            r.startswith("title_")
            for lb in layout.row_labels(cell.row)
            if cell.start <= lb.span.start < cell.end
            for r in lb.roles
        )
    )


def _firm_in(cell: Span, layout: Layout) -> Span | None:
    """A name with a legal form at the start of a cell that may go on about other things."""
    opening = re.split(r" [|•·–—−-] |: |, (?=.{7})", cell.text)[0]
    end = legal_form_end(cell.part(0, len(opening)))
    if not end or layout.opening_label(cell) or re.search(r"bank|banque|kasse", cell.folded[:end]):
        return None
    return name_in(cell.part(0, end))


def _cast(parties: list[Party]) -> Parties:
    """The pair of different parties that fits both parts best."""
    sellers = sorted(parties, key=lambda party: -party.score(SELLER))[:4]
    buyers = sorted(parties, key=lambda party: -party.score(BUYER))[:4]

    def fit(party: Party | None, weights: dict[str, float]) -> float:
        return party.score(weights) if party else PLAUSIBLE - 0.01

    pairs = [(s, b) for s in (*sellers, None) for b in (*buyers, None) if s is not b or s is None]
    seller, buyer = max(pairs, key=lambda pair: fit(pair[0], SELLER) + fit(pair[1], BUYER))
    guesses: dict[str, Guess] = {}
    for part, party, other, weights, others in (
        ("seller", seller, buyer, SELLER, BUYER),
        ("buyer", buyer, seller, BUYER, SELLER),
    ):
        if party is None:
            continue
        own = party.score(weights)
        score = own + OTHER_PARTY_KNOWN * (
            fit(other, others) >= 0.65 and (part == "seller" or "address" in party.evidence)
        )
        rivals = [p.score(weights) for p in parties if p is not party and p is not other]
        doubt = (
            f"Another name on the page may be the {part}."
            if own - max(rivals, default=0) < CLEAR_LEAD
            else None
        )
        name = _spelling(party, part)
        guesses[f"{part}_name"] = Guess(" ".join(span.text for span in name), score, name, doubt)
        if party.address:
            for fact, text in address_parts(party.address).items():
                guesses[f"{part}_{fact}"] = Guess(text, score, party.address, doubt)
    return Parties(seller, buyer, guesses)


def _spelling(party: Party, part: str) -> list[Span]:
    """As labelled; otherwise the most legible spelling with the legal form."""
    if part in party.labelled:
        return party.labelled[part]
    return max(
        party.names,
        key=lambda name: (
            any(map(legal_form_end, name)),
            len(name[0].text.split()),
            round(name[0].legibility, 1),
        ),
    )
