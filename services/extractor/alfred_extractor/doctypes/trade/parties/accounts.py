"""The bank account to pay into, as opposed to the one that a direct debit draws on."""

import re
from collections.abc import Iterator
from itertools import takewhile

from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import values_by
from alfred_extractor.layout.lookalikes import as_digits
from alfred_extractor.layout.scoring import Guess, choose, rank
from alfred_extractor.layout.spans import Row, Span, above, below, left_of
from alfred_extractor.layout.vocabulary import fold_letters, says
from alfred_shared.values import compact_id, currency_in, parse_bic, parse_iban

SHORTEST_IBAN = 15
NEXT_LINE = 0.8
CAPTION_WORDS = 6
_IBAN = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))[A-Z]{2} ?[\dO]{2}(?:[ -]{0,2}[A-Z0-9]){6,32}")
_GROUP_END = re.compile(r"\w\b|\d(?=[A-Z]{3})")
_GROUPS = re.compile(r"\w+(?: (?!BIC)[A-Z\d]{1,5}\b)*")
_BRACKET = re.compile(r"^ *\([^()]*\)")
_MASKED = re.compile(r"XXX|xxx|[*•]{2}")
_BIC = re.compile(r"[A-Z]{4} ?[A-Z]{2} ?[A-Z\d]{2}(?: ?[A-Z\d]{3})?\b")
_MAY_BE_DEBITED = "A direct debit is mentioned nearby, so this may be the buyer's account."


def read_iban(layout: Layout, currency: str | None = None) -> Guess | None:
    """Return the seller's first account that has valid check digits and no other purpose."""
    found = (guess for row in layout.rows for guess in _ibans(row, layout))
    best = min(
        (guess for guess in found if not _is_debited(guess.spans[0])),
        key=lambda guess: (_has_other_purpose(guess.spans[0], currency), not guess.verified),
        default=None,
    )
    if best and best.verified and _near_debit(best.spans[0]):
        best.doubt = _MAY_BE_DEBITED
    return choose("account", [best] if best else [], "iban")


def read_bic(layout: Layout, iban: Guess | None) -> Guess | None:
    """Return the BIC of this account."""
    accounts = _accounts(layout)
    if len(accounts) < 2 or iban is None:
        return next(_bics(layout), None)
    return next((bic for account, bic in accounts if account.value == iban.value), None)


def read_accounts(layout: Layout) -> Guess | None:
    """Return every account to pay into, wherever it is named."""
    accounts = _accounts(layout)
    rows = [{"iban": iban.value} | ({"bic": bic.value} if bic else {}) for iban, bic in accounts]
    guesses = [Guess(rows, ["checked"], accounts[0][0].spans, verified=True)] if rows else []
    return choose("account", guesses, "bank_accounts")


def _accounts(layout: Layout) -> list[tuple[Guess, Guess | None]]:
    """Pair IBANs and BICs in order if they are as many, or else each BIC with the nearest IBAN."""
    ibans: dict[str, Guess] = {}
    for guess in (guess for row in layout.rows for guess in _ibans(row, layout)):
        span = guess.spans[0]
        if guess.verified and (not _is_debited(span) or says("transfer", _context(span))):
            ibans.setdefault(guess.value, guess)
    bics: dict[str, Guess] = {}
    for bic in _bics(layout) if ibans else ():
        bics.setdefault(bic.value, bic)
    if len(bics) == len(ibans):
        return list(zip(ibans.values(), bics.values(), strict=True))
    paired = {min(ibans, key=lambda key: _distance(ibans[key], bic)): bic for bic in bics.values()}
    return [(iban, paired.get(key)) for key, iban in ibans.items()]


def _distance(iban: Guess, bic: Guess) -> tuple[bool, bool, int, float]:
    """Rank an IBAN for a BIC, which usually stands beside or below its own."""
    own, other = iban.spans[0], bic.spans[0]
    lines = other.row.index - own.row.index
    return own.row.page is not other.row.page, lines < 0, abs(lines), abs(own.box[0] - other.box[0])


def _bics(layout: Layout) -> Iterator[Guess]:
    for value, _ in (option for label in layout.labels("bic") for option in values_by(label)):
        match = _BIC.match(value.text)
        if match and (bic := parse_bic(match[0])) and not _is_debited(value):
            doubt = _MAY_BE_DEBITED if _near_debit(value) else None
            guess = Guess(bic, ["checked"], [value.part(0, match.end())], doubt)
            yield from rank("account", [guess], "bic")


def _ibans(row: Row, layout: Layout) -> Iterator[Guess]:
    position = 0
    while match := _IBAN.search(row.text, position):
        span = Span(row, *match.span())
        guess = _checked(span) or _unchecked(span, layout)
        position = guess.spans[0].end if guess else match.start() + 2
        if guess:
            yield guess


def _checked(span: Span) -> Guess | None:
    """Return the IBAN up to where its check digits hold, which may be on the next line."""
    if sum(map(str.isdigit, span.text)) < SHORTEST_IBAN // 2:
        return None
    ends = (match.end() for match in _GROUP_END.finditer(span.text))
    options = [[span.part(0, end)] for end in ends if end >= SHORTEST_IBAN]
    under = None if span.after().text else below(span.cell, NEXT_LINE)
    if under and (rest := re.match(r"\d[\d ]*", under.text)):
        options.append([span, under.part(0, rest.end())])
    for spans in options:
        text = compact_id("".join(part.text for part in spans))
        if iban := next(filter(None, map(parse_iban, _readings(text, span.scanned))), None):
            return Guess(iban, ["checked"], spans, verified=True)
    return None


def _readings(text: str, scanned: bool) -> Iterator[str]:
    """Yield the text and, on a scan, its spellings with digits for look-alike letters."""
    yield text
    if scanned:
        digits = as_digits(text)
        yield text[:2] + digits[2:]
        yield text[:2] + digits[2:4] + text[4:8] + digits[8:]


def _unchecked(span: Span, layout: Layout) -> Guess | None:
    groups = _GROUPS.match(span.text)
    number = compact_id(groups[0]) if groups else ""
    masked = _MASKED.search(span.row.text, span.start, span.end + 3)
    is_named = says("transfer", span.before().folded) or _is_labelled(span, layout)
    if len(number) < SHORTEST_IBAN or masked or not is_named:
        return None
    return Guess(number, [], [span], "The IBAN's check digits are wrong.")


def _is_labelled(span: Span, layout: Layout) -> bool:
    previous = span.row.previous
    if span.start == 0 and previous and previous.folded.rstrip(": ").endswith("iban"):
        return True
    near = (lb for row in (span.row, *span.row.preceding(3)) for lb in layout.row_labels(row))
    starts = (value for label in near if "iban" in label.roles for value, _ in values_by(label))
    return any(value.part(0, 3).holds(span) for value in starts)


def _context(span: Span) -> str:
    """Return its own line and the two above, and the next if the sentence goes on."""
    cell = span.cell
    own = cell.folded if span.in_footer else span.row.folded[: cell.end]
    first = above(cell, 1.5)
    second = first and above(first, 1.5)
    goes_on = cell.word_count > 8 and not cell.text.endswith(".")
    under = below(cell, NEXT_LINE) if goes_on else None
    before = " ".join(line.folded for line in (second, first) if line)
    return f"{before} {own} {under.folded if under else ''}"


def _has_other_purpose(span: Span, currency: str | None) -> bool:
    """Return whether its caption gives it to clients' money, the past or another currency."""
    caption = _caption(span)
    currencies = {
        code for word in re.findall(r"\b[A-Z]{3}\b", caption) for code in currency_in(word)
    }
    is_foreign = bool(currency and currencies and currency not in currencies)
    return is_foreign or says("reserved_account", fold_letters(caption))


def _caption(span: Span) -> str:
    """Return the words that lead to it and a bracket after it, up to any other account."""
    cell, text = span.cell, span.row.text
    *earlier, before = _IBAN.split(text[cell.start : span.start])
    after = _BRACKET.match(text[span.end :])
    words = [_BRACKET.sub("", before) if earlier else before, after[0] if after else ""]
    first = above(cell, NEXT_LINE)
    lines = () if earlier else takewhile(_is_caption, (first, first and above(first, NEXT_LINE)))
    beside = () if earlier else filter(_is_caption, [left_of(cell)])
    return " ".join((*words, *(line.text for line in (*beside, *lines) if line)))


def _is_caption(line: Span | None) -> bool:
    return line is not None and not line.has_digit and line.word_count <= CAPTION_WORDS


def _is_debited(span: Span) -> bool:
    context = _context(span)
    return says("own_account", context) or (not span.in_footer and _speaks_of_debit(context))


def _near_debit(span: Span) -> bool:
    rows = (*span.row.preceding(4), span.row, *span.row.following(2))
    return not span.in_footer and _speaks_of_debit(" ".join(row.folded for row in rows))


def _speaks_of_debit(folded: str) -> bool:
    return says("direct_debit", folded) and not says("transfer", folded)
