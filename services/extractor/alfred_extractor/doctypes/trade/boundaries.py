"""Tells where one trade document ends and the next begins: among pages, and among files."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

from alfred_extractor.doctypes.trade.reader import TradeDocument
from alfred_extractor.files.page import Page
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.forms.widgets import with_widgets_printed
from alfred_extractor.layout.lookalikes import as_digits
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.layout.scoring import to_field
from alfred_shared.contracts.fields import Field
from alfred_shared.doctypes import default_type, type_named
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.doctypes.invoice import INVOICE_FIELDS
from alfred_shared.text.normalise import compact
from alfred_shared.values import to_decimal
from alfred_shared.values.currencies import CURRENCY_PATTERN

HEAD_DEPTH = 0.6
_TITLE_WORDS = 25
_MIN_CITED = 4
_NUMBER, _DATE, _TOTAL, _ISSUER = "invoice_number", "invoice_date", "total_amount", "seller_name"
_GIST = tuple(f for f in INVOICE_FIELDS if f.name in (KIND.name, _NUMBER, _DATE, _TOTAL))
_PRICE = re.compile(rf"\d ?(?:{CURRENCY_PATTERN})|(?:{CURRENCY_PATTERN}) ?\d")
_SMALL_PRINT = re.compile(
    r"(geschäfts|verkaufs|liefer|vertrags|einkaufs|nutzungs)bedingungen|\bagb\b|datenschutz"
    r"|widerrufs(belehrung|recht)|terms (and|&) conditions|terms of (service|sale|use|business)"
    r"|general (terms|conditions)|privacy (policy|notice)|conditions générales"
    r"|algemene voorwaarden|condizioni generali|condiciones generales",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Gist:
    """The little that tells one document from another. What is uncertain is None."""

    number: str | None = None
    date: str | None = None
    total: Decimal | None = None
    kind: DocumentType | None = None
    issuer: str | None = None
    """Known only for an e-invoice."""
    text: str = ""
    is_priced: bool = False
    is_exact: bool = False
    is_scanned: bool = False
    is_small_print: bool = False

    @property
    def is_bill(self) -> bool:
        """Whether it says that it asks for, or gives back, money."""
        return _is_billing(self.kind)

    @property
    def is_document(self) -> bool:
        """Whether it may need booking. Terms, a letter or a brochure without prices do not."""
        named = self.number is not None and self.kind is not None
        return not self.is_small_print and (self.is_priced or (named and self.is_bill))

    def stands_beside(self, attached: Sequence["Gist"]) -> bool:
        """Return whether a mail's text is a document itself, and no letter about those attached."""
        if not attached:
            return self.number is not None or (self.kind is not None and self.total is not None)
        is_plain = self.number is not None and self.total is not None
        is_new = (
            other.number and other.total != self.total and not _cites(self, other)
            for other in attached
        )
        return is_plain and all(is_new) and not any(_cites(other, self) for other in attached)

    def label(self) -> str:
        facts = (self.kind and self.kind.label, self.number, self.date, self.total)
        return ", ".join(str(fact) for fact in facts if fact)


def _is_billing(kind: DocumentType | None) -> bool:
    return kind is not None and (kind.bills or kind.name == "credit_note")


def gist_of(pages: Sequence[Page]) -> Gist:
    fields = read_fields(pages, _GIST)
    words = [word.text for page in pages for word in page.words]
    text, number = " ".join(words), _sure(fields, _NUMBER)
    return Gist(
        number=number,
        date=_sure(fields, _DATE),
        total=to_decimal(_sure(fields, _TOTAL)),
        kind=type_named(_sure(fields, KIND.name)),
        text=compact(text),
        is_priced=fields[_TOTAL].value is not None or bool(_PRICE.search(text)),
        is_scanned=any(page.ocr for page in pages),
        is_small_print=not (number or _sure(fields, KIND.name))
        and bool(_SMALL_PRINT.search(" ".join(words[:_TITLE_WORDS]))),
    )


def exact_gist(values: Mapping[str, str]) -> Gist:
    """Return the gist of an e-invoice's values."""
    return Gist(
        number=values.get(_NUMBER),
        date=values.get(_DATE),
        total=to_decimal(values.get(_TOTAL)),
        kind=type_named(values.get(KIND.name)) or default_type(),
        issuer=compact(values.get(_ISSUER, "")),
        is_priced=True,
        is_exact=True,
    )


def _sure(fields: Mapping[str, Field], name: str) -> str | None:
    return str(fields[name].value) if fields[name].status == "confident" else None


def _read(document: TradeDocument, name: str) -> str | None:
    return _sure({name: to_field(document.read(name))}, name)


def _key(number: str, *, scanned: bool) -> str:
    return as_digits(compact(number).upper()) if scanned else compact(number).upper()


def belongs_to(other: Gist, main: Gist) -> bool:
    """Return whether `other` is a copy of `main`, or a paper that only goes with it."""
    totals = {abs(gist.total) for gist in (main, other) if gist.total is not None}
    if main.is_bill and other.kind and not other.is_bill:  # Such as its delivery note.
        return len(totals) < 2 or _cites(other, main)
    directions = {gist.kind.bills for gist in (main, other) if gist.kind and gist.is_bill}
    if len(directions) > 1 and main.is_exact == other.is_exact:  # A bill and a credit note.
        return False
    if main.number and other.number:
        scanned = main.is_scanned or other.is_scanned
        if _key(main.number, scanned=scanned) != _key(other.number, scanned=scanned):
            # The receipt for paying an invoice has a number of its own.
            is_receipt = other.kind is not None and other.kind != main.kind and other.kind.bills
            return is_receipt and other.total == main.total and _cites(other, main)
        if main.is_exact != other.is_exact:
            return True  # Where a page contradicts its XML, the value becomes a question.
        return main.issuer == other.issuer and (main.is_exact or len(totals) < 2)
    if _cites(other, main):
        return not other.is_bill or len(totals) < 2
    if main.is_exact and not other.is_exact:
        return other.total is not None and len(totals) == 1 and other.date == main.date
    return other.text == main.text and not other.is_exact


def _cites(other: Gist, main: Gist) -> bool:
    number = compact(main.number or "")
    return len(number) >= _MIN_CITED and number in other.text


def page_runs(
    pages: Sequence[Page],
    first_number: str | None = None,
    alive: Callable[[], None] = lambda: None,
    *,
    loose: bool = False,
) -> list[range]:
    """Return the pages of each document, by index. `loose` pages came as files of their own.

    A document starts at a new number. Without one, it takes another total or day.
    """
    if len(pages) < 2:
        return [range(len(pages))]
    scanned = any(page.ocr for page in pages)
    starts: dict[int, bool] = {0: True}
    seen: set[str] = set()
    numbered = False
    for index, page in enumerate(pages):
        words = [word for word in page.words if word.box[1] < HEAD_DEPTH * page.height]
        head = TradeDocument(Layout([with_widgets_printed(replace(page, words=words))]))
        number = _read(head, _NUMBER) or (first_number if index == 0 else None)
        alive()
        if number:
            key = _key(number, scanned=scanned)
            if key not in seen and index:
                starts[index] = bool(seen)
            seen.add(key)
            numbered = True
        elif index and (loose or not numbered or _is_billing(type_named(_read(head, KIND.name)))):
            text = compact(" ".join(word.text for word in page.words))
            if not any(
                len(key) >= _MIN_CITED and key in _key(text, scanned=scanned) for key in seen
            ):
                starts[index] = False
    if len(starts) == 1:
        return [range(len(pages))]
    return _joined(pages, starts, loose=loose)


def _joined(pages: Sequence[Page], starts: Mapping[int, bool], *, loose: bool) -> list[range]:
    """Keep the starts that a document follows. `starts` says whether a second number marks each."""
    edges: list[int] = []
    last: Gist | None = None
    for start, end in pairwise([*starts, len(pages)]):
        gist = gist_of(pages[start:end])
        if starts[start] and gist.number:
            is_own = gist.is_priced and (gist.total is not None or gist.kind is not None)
        elif last is None:
            is_own = gist.total is not None or (gist.is_priced and gist.date is not None)
        else:
            is_own = _follows(gist, last, loose=loose)
        if is_own and not gist.is_small_print:
            edges.append(start if edges else 0)
            last = gist
    return [range(*edge) for edge in pairwise([*(edges or [0]), len(pages)])]


def _follows(gist: Gist, last: Gist, *, loose: bool) -> bool:
    """Return whether pages that no second number marks are a new document after `last`."""
    has_totals = gist.total is not None and last.total is not None
    if has_totals and (loose or (gist.date and gist.total != last.total)):
        return True
    other_day = None not in (gist.date, last.date) and gist.date != last.date
    return gist.is_priced and other_day and (loose or (gist.is_bill and last.is_bill))
