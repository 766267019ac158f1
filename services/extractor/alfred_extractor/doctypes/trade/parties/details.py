"""VAT ids, mail addresses and telephone numbers, and to which party each belongs."""

import re
from collections.abc import Iterator
from dataclasses import replace

from alfred_extractor.doctypes.trade.parties.assign_roles import NamedParty, Parties
from alfred_extractor.doctypes.trade.parties.name_candidates import part_of
from alfred_extractor.doctypes.trade.parties.names import legal_form_end
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label, Position, values_by
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.spans import Span, above, left_of, overlap, space
from alfred_extractor.layout.vocabulary import cues, says, squash
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.values import compact_id, parse_vat_id

BLOCK_DEPTH = 13
"""Text heights below a name within which a number may still belong to it."""
_PARTS = ("issuer", "addressee")
_THIRD = "third_party"
_VAT_ID = re.compile(
    r"(?<![A-Za-z0-9])(?:ATU|CHE|[A-Z]{2})[ -]?(?:[A-Z] ?)?\d(?:[ .]?\d){6,12}"
    r"(?:[ .]?B[ .]?\d\d|[A-Z]{1,2}\b| ?(?:MWST|TVA|IVA)\b(?![ .-]*[Nn]))?(?!\d)"
)
_OTHER_TAX_ID = re.compile(
    r"\d\d[A-Z]{5}\d{4}[A-Z\d]{4}"
    r"|(?![\d.,]+[.,]\d\d\b(?![.\d]))(?:[A-Z]{1,3}[ -]?)?\d(?:[ .-]?\d){6,14}(?:[ .]?B[ .]?\d\d)?\b"
    r"|[A-Z]{2}(?=(?:\D?\d){6})[A-Z\d]{8,12}\b"
)
_CLAUSE_END = re.compile(r"(?<=[a-z]{5})\. |[·|•]|\d{3}")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"[+(]?\d[\d ()/.-]{5,}\d")


def read_vat_ids(
    layout: Layout, parties: Parties, doctype: DocumentType
) -> dict[str, Guess | None]:
    """Return each party's id. One that only its place tells apart is no surer than the name."""
    found = [
        (guess, part, _owner(guess.spans[0], parties, layout))
        for guess, part in _vat_ids(layout, doctype)
    ]
    owned = {
        part: {g.value for g, said, near in found if (said or near) == part} for part in _PARTS
    }

    def described(guess: Guess, said: str | None, near: str | None, part: str) -> Guess:
        other = _PARTS[part == "issuer"]
        whose = present(
            labelled_own=said == part,
            own_block=not said and near == part,
            others=guess.value in owned[other] and (said or near) != part,
            third_partys=near == _THIRD,
            own_is_another=owned[part] and guess.value not in owned[part],
            others_is_another=owned[other] and guess.value not in owned[other],
        )
        return replace(guess, features=[*guess.features, *whose])

    chosen = {
        f"{part}_vat_id": choose(
            f"{part}_vat_id", (described(*each, part) for each in found if each[1] in (None, part))
        )
        for part in _PARTS
    }
    name, own = parties.guesses.get("issuer_name"), chosen["issuer_vat_id"]
    are_several = len({guess.value for guess, said, _ in found if not said}) > 1
    if name and name.has_rival and own and are_several and not own.spans[0].in_footer:
        own.probability, own.has_rival = min(own.probability, name.probability), True
    return chosen


def _is_third_partys(span: Span, issuer: NamedParty | None, layout: Layout) -> bool:
    """Return whether its footer is not the labelled issuer's but, say, a marketplace's."""
    if issuer is None or "issuer" not in issuer.features or "footer" in issuer.features:
        return False
    cells = [cell for row in layout.outer_rows for cell in row.cells if cell.in_footer]
    words = issuer.sightings[0].name[0].folded.split()
    brand = squash(next((word for word in words if len(word) > 3), issuer.key))
    if any(brand in squash(cell.text) for cell in cells):
        return False
    before = (cell for cell in cells if cell.row.index <= span.row.index)
    return any(legal_form_end(cell) and not says("bank", cell.folded) for cell in before)


def _vat_ids(layout: Layout, doctype: DocumentType) -> Iterator[tuple[Guess, str | None]]:
    """Yield each id, with the part of its owner where its label says whose it is."""
    rows, seen = set(layout.outer_rows), set()
    for role in ("buyer_vat_id", "vat_id"):
        for label in layout.labels(role):
            if label.span.row in rows and (guess := _labelled(label)):
                seen.add((guess.spans[0].row, guess.value))
                is_buyers = role != "vat_id" or _follows_buyer(label.span)
                yield guess, part_of("buyer", label.span, doctype) if is_buyers else None
    for row in layout.outer_rows:
        for match in _VAT_ID.finditer(row.text):
            begins_iban = re.match(r" \d", row.text[match.end() :])
            is_new = (row, compact_id(match[0])) not in seen
            if is_new and not begins_iban and (number := parse_vat_id(match[0])):
                span = Span(row, *match.span())
                part = part_of("buyer", span, doctype) if _follows_buyer(span) else None
                yield Guess(number, ["checked"], [span], verified=True), part


def _follows_buyer(span: Span) -> bool:
    """Return whether its sentence last named the buyer, as a reverse charge note does."""
    over = above(span.cell, 1)
    wrapped = over.folded if over and over.word_count > 6 and not over.has_digit else ""
    clause = _CLAUSE_END.split(f"{wrapped} {span.before().folded}")[-1]
    return says("of_buyer", cues("text")["of_seller"].split(clause + span.folded)[-1])


def _labelled(label: Label) -> Guess | None:
    for value, position in values_by(label):
        match = _VAT_ID.match(value.text) or _OTHER_TAX_ID.match(value.text)
        if match and not re.match(r"[/,]\d", value.text[match.end() :]):
            number = compact_id(match[0])
            valid = parse_vat_id(number) is not None
            doubt = "No check digit confirms this reading." if value.scanned and not valid else None
            far = position is Position.FAR_BELOW
            features = present(labelled=True, checked=valid, far_below=far)
            return Guess(number, features, [value.part(0, match.end())], doubt, valid)
    return None


def read_contacts(layout: Layout, parties: Parties) -> dict[str, Guess | None]:
    mailed = (row for row in layout.outer_rows if "@" in row.text)
    starts = (next(values_by(label), (None,))[0] for label in layout.labels("phone"))
    found = {
        "email": [Span(row, *m.span()) for row in mailed for m in _EMAIL.finditer(row.text)],
        "phone": [s.part(0, m.end()) for s in starts if s and (m := _PHONE.match(s.text))],
    }
    guesses: dict[str, Guess | None] = {}
    for kind, spans in found.items():
        owners = [(span, _owner(span, parties, layout)) for span in spans]
        for part in _PARTS:
            own = (
                Guess(span.text, present(own_block=owner), [span])
                for span, owner in owners
                if (owner or "issuer") == part
            )
            guesses[f"{part}_{kind}"] = choose("contact", own, f"{part}_{kind}")
    return guesses


def _owner(span: Span, parties: Parties, layout: Layout) -> str | None:
    """Return the party under whose name the span stands; a footer is as a rule the issuer's."""
    if span.in_footer:
        return _THIRD if _is_third_partys(span, parties.issuer, layout) else "issuer"
    both = (("issuer", parties.issuer), ("addressee", parties.addressee))
    depths = [(depth, part) for part, party in both if party for depth in _depths(span, party)]
    return min(depths)[1] if depths else None


def _depths(span: Span, party: NamedParty) -> Iterator[float]:
    """Yield how far the span, or its label, stands below each printing of the party's name."""
    cell = span.cell
    label = left_of(cell)
    cells = (cell, label) if label and space(label, cell) < 6 else (cell,)
    for name in (sighting.name[0] for sighting in party.sightings):
        depth = (span.box[1] - name.box[1]) / span.height
        flush = abs(cell.box[0] - name.box[0]) < 2 * span.height
        under = flush or any(overlap(one.box, name.box) > 0 for one in cells)
        if under and name.row.page is span.row.page and -0.5 < depth < BLOCK_DEPTH:
            yield depth
