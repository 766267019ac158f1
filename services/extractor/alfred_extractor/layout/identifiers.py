"""IBAN, BIC, VAT ids, contact details and the currency, and to which party they belong."""

import re
from collections import Counter
from collections.abc import Iterator

from alfred_extractor.layout.conventions import currency_of_dollars
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.evidence import Guess, best_of
from alfred_extractor.layout.labels import Label, places
from alfred_extractor.layout.parties import FOOTER_DEPTH, Parties, Party
from alfred_extractor.layout.spans import Row, Span, above, below, overlap
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values import compact_id, currency_in, parse_bic, parse_iban, parse_vat_id

BLOCK_DEPTH = 13
"""Text heights below a name within which a number may still belong to it."""
_IBAN = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))[A-Z]{2} ?[\dO]{2}(?:[ -]{0,2}[A-Z0-9]){11,32}")
_VAT_ID = re.compile(
    r"(?<![A-Za-z0-9])(?:ATU|CHE|[A-Z]{2})[ -]?(?:[A-Z] ?)?\d(?:[ .]?\d){6,12}(?:[ .]?B[ .]?\d\d|[A-Z]{1,2}\b| (?:MWST|TVA|IVA)\b(?![ .-]*[Nn]))?(?![\d])"
)
_ANY_TAX_ID = re.compile(
    r"\d\d[A-Z]{5}\d{4}[A-Z\d]{4}|(?:[A-Z]{1,3}[ -]?)?\d(?:[ .-]?\d){6,14}(?:[ .]?B[ .]?\d\d)?\b|[A-Z]{2}[A-Z\d]{8,12}\b"
)
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_PHONE = re.compile(r"[+(]?\d[\d ()/.-]{5,}\d")
_LOOKALIKE_DIGITS = str.maketrans("OIlSB", "01158")


def read_iban(layout: Layout) -> Guess | None:
    """The first account to pay into. The one that a direct debit draws on is the buyer's."""
    found = [g for row in layout.rows for g in _ibans(row, layout) if not _is_debited(g.spans[0])]
    best = max(found, key=lambda guess: guess.score, default=None)
    if best and best.verified and _near_debit(best.spans[0]):
        best.doubt = "A direct debit is mentioned nearby, so this may be the buyer's account."
    return best


def _ibans(row: Row, layout: Layout) -> Iterator[Guess]:
    position = 0
    while match := _IBAN.search(row.text, position):
        position = match.start() + 2
        span = Span(row, *match.span())
        if guess := _checked_iban(span):
            position = guess.spans[0].end
            yield guess
        elif (
            _follows(layout.labels("iban"), span)
            and not re.match(r" ?[*Xx•.]{2}", row.text[span.end :])
            and "XXX" not in span.text
        ):
            text = re.match(r"\w+(?: (?!BIC)[A-Z\d]{1,5}\b)*", span.text)
            if text and len(compact_id(text[0])) >= 15:
                yield Guess(compact_id(text[0]), 0.5, [span], "The IBAN's check digits are wrong.")


def _checked_iban(span: Span) -> Guess | None:
    if span.text[4:8].strip().startswith("ZZZ") or sum(map(str.isdigit, span.text)) < 7:
        return None
    ends = [m.end() for m in re.finditer(r"\w+", span.text)] + [
        m.end() for m in re.finditer(r"\d(?=[A-Z]{3})", span.text)
    ]
    options = [[span.part(0, end)] for end in ends if end >= 15]
    if (
        not span.after().text
        and (under := below(span.cell, 0.8))
        and (rest := re.match(r"\d[\d ]*", under.text))
    ):
        options.append([span, under.part(0, rest.end())])
    for spans in options:
        text = compact_id("".join(part.text for part in spans))
        spellings = (
            [
                text,
                text[:2] + text[2:].translate(_LOOKALIKE_DIGITS),
                text[:2] + text[2:4].replace("O", "0") + text[4:8] + text[8:].replace("O", "0"),
            ]
            if span.row.page.ocr
            else [text]
        )
        if iban := next(filter(None, map(parse_iban, spellings)), None):
            return Guess(iban, 0.95, spans, verified=True)
    return None


def _lines_before(span: Span, count: int) -> Iterator[str]:
    yield (
        span.row.folded[max(span.start - 90, 0) : span.start]
        if span.depth < FOOTER_DEPTH
        else span.before().folded
    )
    line: Span | None = span.cell
    for _ in range(count):
        if line := line and above(line, 1.5):
            yield line.folded


def _is_debited(span: Span) -> bool:
    context = " ".join(reversed(list(_lines_before(span, 2)))) + " " + span.after().folded
    if says("transfer", context) and not says("own_account", context):
        return False
    under = below(span.cell, 0.8)
    goes_on = (
        under.folded
        if under and span.cell.text.count(" ") > 8 and not span.cell.text.endswith(".")
        else ""
    )
    return says("own_account", context) or (
        says("direct_debit", f"{context} {goes_on}") and span.depth < FOOTER_DEPTH
    )


def _near_debit(span: Span) -> bool:
    rows = (*span.row.preceding(4), span.row, *span.row.following(2))
    text = " ".join(row.folded for row in rows)
    return span.depth < FOOTER_DEPTH and says("direct_debit", text) and not says("transfer", text)


def _follows(labels: list[Label], span: Span) -> bool:
    near = (label for label in labels if 0 <= span.row.index - label.span.row.index < 4)
    if (
        span.start == 0
        and span.row.previous
        and span.row.previous.folded.rstrip(": ").endswith("iban")
    ):
        return True
    return any(
        p.row is span.row and 0 <= span.start - p.start < 3
        for label in near
        for p, _ in places(label)
    )


def read_bic(layout: Layout) -> Guess | None:
    for label in layout.labels("bic"):
        for place, _ in places(label):
            match = re.match(r"[A-Z]{4} ?[A-Z]{2} ?[A-Z\d]{2}(?: ?[A-Z\d]{3})?\b", place.text)
            if match and (bic := parse_bic(match[0])) and not _is_debited(place):
                return Guess(bic, 0.7 if _near_debit(place) else 0.9, [place.part(0, match.end())])
    return None


def read_vat_ids(layout: Layout, parties: Parties) -> dict[str, Guess | None]:
    found = list(_vat_ids(layout))
    owners = [
        (guess, "buyer" if buyers else _owner(guess.spans[0], parties)) for guess, buyers in found
    ]
    of = {part: {g.value for g, owner in owners if owner == part} for part in ("seller", "buyer")}
    guesses: dict[str, list[Guess]] = {"seller": [], "buyer": []}
    for guess, owner in owners:
        if owner is None and guess.value not in of["buyer"]:
            # With no sign of whose it is, it is the issuer's, unless the issuer's is known.
            owner = "buyer" if of["seller"] and guess.value not in of["seller"] else "seller"
            guess.score -= 0.3 if owner == "buyer" else 0.05
        if owner:
            guesses[owner].append(guess)
    return {f"{part}_vat_id": best_of(found) for part, found in guesses.items()}


def _vat_ids(layout: Layout) -> Iterator[tuple[Guess, bool]]:
    """Each id, and whether its label calls it the buyer's."""
    rows = set(layout.outer_rows)
    seen = set()
    for role in ("buyer_vat_id", "vat_id"):
        for label in (label for label in layout.labels(role) if label.span.row in rows):
            if guess := _labelled_vat_id(label):
                seen.add((guess.spans[0].row, guess.value))
                yield guess, role == "buyer_vat_id"
    for row in layout.outer_rows:
        for match in _VAT_ID.finditer(row.text):
            in_account = re.match(r" \d", row.text[match.end() :])
            if (
                (row, compact_id(match[0])) not in seen
                and not in_account
                and (number := parse_vat_id(match[0]))
            ):
                yield Guess(number, 0.86, [Span(row, *match.span())], verified=True), False


def _labelled_vat_id(label: Label) -> Guess | None:
    for place, where in places(label):
        match = _VAT_ID.match(place.text) or _ANY_TAX_ID.match(place.text)
        if (
            not match
            or re.match(r"[/,]\d", place.text[match.end() :])
            or sum(map(str.isdigit, match[0])) < 6
        ):
            continue
        if re.search(r"\.\d\d$", match[0]) and match[0][0].isdigit():
            continue
        span, number = place.part(0, match.end()), compact_id(match[0])
        valid = parse_vat_id(number) is not None
        doubt = None if valid or not span.row.page.ocr else "No check digit confirms this reading."
        return Guess(
            number,
            (0.95 if valid or number[0].isalpha() else 0.88) * where.value,
            [span],
            doubt,
            valid,
        )
    return None


def _owner(span: Span, parties: Parties) -> str | None:
    """The party under whose name the span stands; the footer is the seller's."""
    if span.depth > FOOTER_DEPTH:
        return "seller"
    distances = [
        (distance, part)
        for part, party in (("seller", parties.seller), ("buyer", parties.buyer))
        if party and (distance := _depth_under(span, party)) is not None
    ]
    return min(distances)[1] if distances else None


def _depth_under(span: Span, party: Party) -> float | None:
    depths = []
    index = span.row.cells.index(span.cell)
    starts = span.row.cells[max(index - 1, 0) : index + 1]
    for name in (name[0] for name in party.names if name[0].row.page is span.row.page):
        depth = (span.box[1] - name.box[1]) / span.height
        own = (
            overlap(span.cell.box, name.box) > 0
            or abs(span.cell.box[0] - name.box[0]) < 2 * span.height
        )
        by_label = (
            len(starts) > 1
            and starts[0].box[2] > span.box[0] - 6 * span.height
            and overlap(starts[0].box, name.box) > 0
        )
        if -0.5 < depth < BLOCK_DEPTH and (own or by_label):
            depths.append(depth)
    return min(depths, default=None)


def read_contacts(layout: Layout, parties: Parties) -> dict[str, Guess | None]:
    found = {
        "email": [
            Span(r, *m.span())
            for r in layout.outer_rows
            if "@" in r.text
            for m in _EMAIL.finditer(r.text)
        ],
        "phone": [
            place.part(0, match.end())
            for label in layout.labels("phone")
            for place, _ in list(places(label))[:1]
            if (match := _PHONE.match(place.text))
        ],
    }
    guesses: dict[str, Guess | None] = {}
    for kind, spans in found.items():
        owners = [(span, _owner(span, parties)) for span in spans]
        for part in ("seller", "buyer"):
            own = [Guess(s.text, 0.85, [s]) for s, owner in owners if owner == part]
            unowned = [
                Guess(s.text, 0.6, [s]) for s, owner in owners if not owner and part == "seller"
            ]
            guesses[f"{part}_{kind}"] = best_of(own + unowned)
    return guesses


def read_currency(layout: Layout, total: Guess | None) -> Guess | None:
    """The currency of the total; else the labelled one; else that of most amounts."""
    marks = list(_currency_marks(layout, total))
    votes: Counter[tuple[str, ...]] = Counter()
    for codes, weight, _ in marks:
        votes[codes] += weight
    if not votes:
        return None
    codes, count = votes.most_common(1)[0]
    span = next(span for some, _, span in marks if some == codes)
    against = sum(n for other, n in votes.items() if not set(other) & set(codes))
    doubt = "The document names several currencies." if against * 2 > count else None
    named = [other[0] for other in votes if len(other) == 1 and other[0] in codes]
    if (
        len(named) != 1
        and "USD" in codes
        and (dollar := currency_of_dollars(layout.regions, layout.outer_text))
    ):
        named = [dollar]
    if len(named) != 1:
        named = list(currency_in(span.text, layout.locale) or codes)
        doubt = doubt or ("Several currencies share this sign." if len(named) > 1 else None)
    return Guess(named[0], 0.92, [span], doubt, verified=count > 2)


def _currency_marks(
    layout: Layout, total: Guess | None
) -> Iterator[tuple[tuple[str, ...], int, Span]]:
    for label in layout.labels("currency"):
        for place, _ in places(label):
            if len(place.text) < 25 and (codes := currency_in(place.text)):
                yield codes, 1000, place
                break
    total_row = total.spans[0].row if total else None
    for row in layout.rows:
        weight = 500 if row is total_row else 1
        marked = [figure for figure in layout.figures(row) if figure.currencies]
        yield from ((figure.currencies, weight, figure.span) for figure in marked)
        for match in () if marked else _MARK.finditer(row.text):
            yield currency_in(match[0]), weight, Span(row, *match.span())


_MARK = re.compile(
    r"[€£₹$]|\b(?:EUR|USD|GBP|CHF|CAD|AUD|NZD|SGD|INR|JPY|SEK|NOK|DKK|PLN|CZK|MYR|RM|Euro|EURO)\b"
)
