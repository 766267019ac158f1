"""VAT ids, mail addresses and telephone numbers, and to which party each belongs."""

import re
from collections.abc import Iterator

from alfred_extractor.doctypes.trade.parties.assign_roles import Parties, Party
from alfred_extractor.doctypes.trade.parties.name_candidates import part_of
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import Label, places
from alfred_extractor.layout.scoring import Guess, best_of
from alfred_extractor.layout.spans import Span, left_of, overlap, space
from alfred_shared.doctypes.base import DocumentType
from alfred_shared.values import compact_id, parse_vat_id

BLOCK_DEPTH = 13
"""Text heights below a name within which a number may still belong to it."""
LABELLED, WITHOUT_COUNTRY, UNLABELLED = 0.95, 0.88, 0.86
ASSUMED = {"issuer": -0.05, "addressee": -0.3}
OWNED, UNOWNED = 0.85, 0.6
_VAT_ID = re.compile(
    r"(?<![A-Za-z0-9])(?:ATU|CHE|[A-Z]{2})[ -]?(?:[A-Z] ?)?\d(?:[ .]?\d){6,12}"
    r"(?:[ .]?B[ .]?\d\d|[A-Z]{1,2}\b| (?:MWST|TVA|IVA)\b(?![ .-]*[Nn]))?(?!\d)"
)
_OTHER_TAX_ID = re.compile(
    r"\d\d[A-Z]{5}\d{4}[A-Z\d]{4}"
    r"|(?![\d.,]+[.,]\d\d\b(?![.\d]))(?:[A-Z]{1,3}[ -]?)?\d(?:[ .-]?\d){6,14}(?:[ .]?B[ .]?\d\d)?\b"
    r"|[A-Z]{2}(?=(?:\D?\d){6})[A-Z\d]{8,12}\b"
)
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"[+(]?\d[\d ()/.-]{5,}\d")


def read_vat_ids(
    layout: Layout, parties: Parties, doctype: DocumentType
) -> dict[str, Guess | None]:
    found = [(g, part or _owner(g.spans[0], parties)) for g, part in _vat_ids(layout, doctype)]
    owned = {part: [guess for guess, owner in found if owner == part] for part in ASSUMED}
    known = {part: {guess.value for guess in guesses} for part, guesses in owned.items()}
    for guess, owner in found:
        if owner is None and guess.value not in known["addressee"]:
            # With no sign of whose it is, it is the issuer's, unless the issuer's is known.
            part = (
                "addressee" if known["issuer"] and guess.value not in known["issuer"] else "issuer"
            )
            guess.score += ASSUMED[part]
            owned[part].append(guess)
    return {f"{part}_vat_id": best_of(guesses) for part, guesses in owned.items()}


def _vat_ids(layout: Layout, doctype: DocumentType) -> Iterator[tuple[Guess, str | None]]:
    """Yield each id, with the part of its owner where its label says whose it is."""
    rows, seen = set(layout.outer_rows), set()
    for role in ("buyer_vat_id", "vat_id"):
        for label in layout.labels(role):
            if label.span.row in rows and (guess := _labelled(label)):
                seen.add((guess.spans[0].row, guess.value))
                yield guess, None if role == "vat_id" else part_of("buyer", label.span, doctype)
    for row in layout.outer_rows:
        for match in _VAT_ID.finditer(row.text):
            begins_iban = re.match(r" \d", row.text[match.end() :])
            is_new = (row, compact_id(match[0])) not in seen
            if is_new and not begins_iban and (number := parse_vat_id(match[0])):
                yield Guess(number, UNLABELLED, [Span(row, *match.span())], verified=True), None


def _labelled(label: Label) -> Guess | None:
    for place, where in places(label):
        match = _VAT_ID.match(place.text) or _OTHER_TAX_ID.match(place.text)
        if match and not re.match(r"[/,]\d", place.text[match.end() :]):
            number = compact_id(match[0])
            valid = parse_vat_id(number) is not None
            doubt = "No check digit confirms this reading." if place.scanned and not valid else None
            score = LABELLED if number[0].isalpha() else WITHOUT_COUNTRY
            return Guess(number, score * where.value, [place.part(0, match.end())], doubt, valid)
    return None


def read_contacts(layout: Layout, parties: Parties) -> dict[str, Guess | None]:
    mailed = (row for row in layout.outer_rows if "@" in row.text)
    starts = (next(places(label), (None,))[0] for label in layout.labels("phone"))
    found = {
        "email": [Span(row, *m.span()) for row in mailed for m in _EMAIL.finditer(row.text)],
        "phone": [s.part(0, m.end()) for s in starts if s and (m := _PHONE.match(s.text))],
    }
    guesses: dict[str, Guess | None] = {}
    for kind, spans in found.items():
        owners = [(span, _owner(span, parties)) for span in spans]
        for part in ASSUMED:
            guesses[f"{part}_{kind}"] = best_of(
                Guess(span.text, OWNED if owner else UNOWNED, [span])
                for span, owner in owners
                if (owner or "issuer") == part
            )
    return guesses


def _owner(span: Span, parties: Parties) -> str | None:
    """The party under whose name the span stands; the footer is the issuer's."""
    if span.in_footer:
        return "issuer"
    both = (("issuer", parties.issuer), ("addressee", parties.addressee))
    depths = [(depth, part) for part, party in both if party for depth in _depths(span, party)]
    return min(depths)[1] if depths else None


def _depths(span: Span, party: Party) -> Iterator[float]:
    """How far the span, or the label beside it, stands below each printing of the party's name."""
    cell = span.cell
    label = left_of(cell)
    cells = (cell, label) if label and space(label, cell) < 6 else (cell,)
    for name in (sighting.name[0] for sighting in party.sightings):
        depth = (span.box[1] - name.box[1]) / span.height
        flush = abs(cell.box[0] - name.box[0]) < 2 * span.height
        under = flush or any(overlap(one.box, name.box) > 0 for one in cells)
        if under and name.row.page is span.row.page and -0.5 < depth < BLOCK_DEPTH:
            yield depth
