"""Fields from an intent in German or English, such as "Refund order 17 with 25.50".

A value is taken only if the words beside it name its field, or if its kind fits just one field.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from alfred_extractor.files.plain_text import text_page
from alfred_extractor.files.rotation import OrientedPage
from alfred_extractor.meanings import doubted
from alfred_extractor.workers.protocol import PromptPages, ReadResult
from alfred_shared.concepts import Terms, terms_of
from alfred_shared.contracts.fields import MISSING, Field, Source, WantedField
from alfred_shared.text.morphology import base_forms
from alfred_shared.text.normalise import compact, fold
from alfred_shared.text.tokens import QUOTED, tokenise
from alfred_shared.values import (
    currency_in,
    date_order,
    decimal_separator,
    parse_date,
    parse_number,
    plain_decimal,
)

Kind = Literal["quote", "email", "phone", "date", "money", "id", "reason", "name"]

STATED = 0.95
_LABEL_WORDS = 3
_ASSIGNED = re.compile(rf"(?<!\S)([^\W\d][\w.-]*)\s*=\s*({QUOTED}|\S*[^\s,;])")
_REASON = re.compile(r"(?i)\b(?:because(?: of)?|due to|weil|wegen|(?:reason|grund):) ([^\0]+)")
_NAME = re.compile(r"\b(?:named|called|namens) ([A-ZÄÖÜ][\w'-]*(?: [A-ZÄÖÜ&][\w'-]*)*)")
_KINDS: dict[str, Kind] = {"email": "email", "date": "date", "amount": "money", "decimal": "money"}
_KINDS["phone"] = "phone"
"""Any other token with a digit is an id."""
_FILLER = re.compile(r"(?i)is|to|of|as|auf|von|ist|als|über")
_NEGATION = re.compile(r"(?i)not?|non|except|without|nicht|kein\w*|außer|ohne")
_COUNT = re.compile(r"(?i)(?:first|last|latest|top|newest|ersten|letzten|neuesten) $")
_LISTED = re.compile(r"(?i)\s*(?:,|and|or|und|oder|to|bis|-)\s*#?\d")
_PERCENT = re.compile(r"(?i) ?(%|percent|prozent)")
_ID_TERMS = frozenset({"id", "number", "code"})
_MONEY_TERMS = frozenset({"amount", "price", "total", "value"})


@dataclass(slots=True)
class _Mention:
    kind: Kind
    text: str
    before: str
    after: str

    @property
    def _words(self) -> list[str]:
        return re.findall(r"[^\W\d]+", re.split(r"[\0,;]", self.before[-200:])[-1])

    @property
    def is_apart(self) -> bool:
        """Whether a word such as `of` precedes it: `orders of 2025` names no order."""
        return any(map(_FILLER.fullmatch, self._words[-1:]))

    @property
    def labels(self) -> list[Terms]:
        """The terms of the last three, two and one words before it."""
        words = self._words[:-1] if self.is_apart else self._words
        if not words or not terms_of(words[-1]):
            return []
        return [terms_of(" ".join(words[-n:])) for n in range(min(_LABEL_WORDS, len(words)), 0, -1)]


def read_intent(text: str, wanted: Sequence[WantedField], locale: str | None = None) -> ReadResult:
    text = text.replace("\0", " ")
    scalars = [field for field in wanted if field.type != "table"]
    assigned: dict[WantedField, list[_Mention]] = {field: [] for field in scalars}
    rest = _take_assignments(text, assigned)
    rest, mentions = _mentions(rest)
    unnamed = [m for m in mentions if not _assign(m, _named(m, scalars), assigned)]
    for mention in unnamed:
        if sum(other.kind == mention.kind for other in unnamed) == 1:
            _assign(
                mention, [f for f in scalars if not assigned[f] and _suits(mention, f)], assigned
            )
    _take_choices(rest, assigned)
    fields = {f.name: _field(f, assigned.get(f, []), text, locale) for f in wanted}
    _take_currency(mentions, scalars, fields, locale)
    page = text_page(
        " ".join(re.sub(r"[\x00-\x1f]", " ", text).split()).encode(errors="replace"), 1
    )
    still_open = [field for field in wanted if fields[field.name].value is None]
    return ReadResult(
        fields, list(wanted), still_open, PromptPages([OrientedPage(page)], [], is_intent=True)
    )


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def _take_assignments(text: str, assigned: dict[WantedField, list[_Mention]]) -> str:
    quotes = [(token.start, token.end) for token in tokenise(text) if token.kind == "quote"]
    for match in _ASSIGNED.finditer(text):
        if any(start < match.start() < end for start, end in quotes):
            continue
        exact = [field for field in assigned if compact(field.name) == compact(match[1])]
        value = match[2][1:-1] if re.fullmatch(QUOTED, match[2]) else match[2]
        alike = [
            field for field in assigned if _key(terms_of(field.name)) == _key(terms_of(match[1]))
        ]
        _assign(_Mention("quote", value, "", ""), exact or alike, assigned)
        text = _blanked(text, *match.span())
    return text


def _mentions(text: str) -> tuple[str, list[_Mention]]:
    """Return the text with its possible values blanked out, and those values."""
    whole, tokens = text, list(tokenise(text))
    found: list[tuple[Kind, str, int, int]] = []

    def take(kind: Kind, value: str, start: int, end: int) -> None:
        nonlocal text
        if value and text[start] != "\0":
            found.append((kind, value, start, end))
            text = _blanked(text, start, end)

    for token in (token for token in tokens if token.kind == "quote"):
        take("quote", token.text[1:-1], token.start, token.end)
    for match in _REASON.finditer(text):
        take("reason", match[1].strip().rstrip("."), *match.span())
    for token in tokens:
        if token.kind in _KINDS or re.search(r"\d", token.text):
            take(_KINDS.get(token.kind, "id"), token.text, token.start, token.end)
    for match in _NAME.finditer(text):
        take("name", match[1], *match.span())
    return text, [_Mention(kind, value, text[:a], whole[b:]) for kind, value, a, b in found]


def _key(terms: Terms) -> Terms:
    return terms - _ID_TERMS or (terms & _ID_TERMS and frozenset({"id"}))


def _named(mention: _Mention, fields: Sequence[WantedField]) -> list[WantedField]:
    """Return the fields that the words before the mention name. `order 17` names `order_id`."""
    fitting = [field for field in fields if _can_hold(field, mention)]
    for label in filter(None, mention.labels if mention.kind not in ("reason", "name") else ()):
        exact = [field for field in fitting if terms_of(field.name) == label]
        if named := exact or [f for f in fitting if _is_named(f, label, mention)]:
            return named
    return []


def _is_named(field: WantedField, label: Terms, mention: _Mention) -> bool:
    terms = terms_of(field.name)
    if mention.kind == "quote":
        return not terms & _ID_TERMS and terms - {"name"} == label
    if mention.kind in ("date", "email"):
        return terms - {mention.kind} == label - {mention.kind} != frozenset()
    return _key(terms) == _key(label) and not mention.is_apart


def _can_hold(field: WantedField, mention: _Mention) -> bool:
    if field.choices:
        return any(compact(choice) == compact(mention.text) for choice in field.choices)
    if field.type == "date":
        return parse_date(mention.text) is not None
    if mention.kind == "money" and terms_of(field.name) & _ID_TERMS:
        return False
    figure = mention.text.lstrip("#")
    return field.type != "number" or parse_number(figure) is not None


def _suits(mention: _Mention, field: WantedField) -> bool:
    """Return whether an unlabelled value is of the field's kind."""
    terms = terms_of(field.name)
    if not _can_hold(field, mention) or _PERCENT.match(mention.after):
        return False
    match mention.kind:
        case "id" if _COUNT.search(mention.before):
            return bool(terms & {"limit", "top"})
        case "id" if terms <= _ID_TERMS:
            noun = mention.labels[-1] if mention.labels else frozenset()
            about = terms_of(field.description) - _ID_TERMS
            return not about or bool(noun & about) or mention.text.startswith("#")
        case "id":
            is_sum = re.search(r"(?i)\b(with|mit|über|um) $", mention.before)
            ends = re.match(r"\s*($|[.,;]|because|weil|wegen|due to)", mention.after)
            return bool(is_sum and ends and terms & _MONEY_TERMS)
        case "money":
            return bool(terms & _MONEY_TERMS) and not terms & {"min", "max", "minor"}
        case "date":
            return field.type == "date" and not terms & {"start", "end", "due", "birth"}
        case "quote":
            return field.type == "text" and not terms & (_ID_TERMS | {"email", "currency"})
        case kind:
            return kind in terms


def _assign(
    mention: _Mention, fields: Sequence[WantedField], assigned: dict[WantedField, list[_Mention]]
) -> bool:
    """Assign the mention if exactly one field fits. Return whether any field fits."""
    if len(fields) == 1:
        assigned[fields[0]].append(mention)
    return bool(fields)


def _take_choices(text: str, assigned: dict[WantedField, list[_Mention]]) -> None:
    words = re.findall(r"[^\W\d]+", text)
    # The first word is the verb: "Open a ticket" names no status.
    for index in range(1, len(words)):
        if any(map(_NEGATION.fullmatch, words[max(0, index - 2) : index])):
            continue
        forms = base_forms(fold(words[index]), "de", verbs=False)
        stems = [form for form in forms if fold(words[index]).startswith(f"{form}e")]
        spellings = (words[index], " ".join(words[index : index + 2]), *stems)
        said = set(map(terms_of, spellings)) - {frozenset()}
        hits = [(f, choice) for f in assigned for choice in f.choices if terms_of(choice) in said]
        if len({field for field, _ in hits}) == 1:
            for field, choice in hits:
                assigned[field].append(_Mention("name", choice, "", ""))


def _take_currency(
    mentions: list[_Mention],
    wanted: Sequence[WantedField],
    fields: dict[str, Field],
    locale: str | None,
) -> None:
    codes = {code for m in mentions if m.kind == "money" for code in currency_in(m.text, locale)}
    for field in wanted:
        is_open = terms_of(field.name) - {"code"} == {"currency"} and not fields[field.name].value
        if is_open and len(codes) == 1:
            fields[field.name] = _stated(min(codes), min(codes))


def _stated(value: str, text: str) -> Field:
    source = Source(text=text)
    return Field(value=value, confidence=STATED, status="confident", source=source, stage="intent")


def _field(wanted: WantedField, mentions: list[_Mention], text: str, locale: str | None) -> Field:
    if len({mention.text for mention in mentions}) != 1:
        return MISSING if not mentions else _several(mentions[0])
    mention = mentions[0]
    value, ambiguous = mention.text.lstrip("#") if mention.kind == "id" else mention.text, False
    if wanted.type == "number":
        figure = value.lstrip("#")
        number = parse_number(figure, decimal_separator([figure], locale))
        value, ambiguous = (
            (plain_decimal(number.value), number.ambiguous) if number else ("", False)
        )
    elif wanted.type == "date":
        day = parse_date(value, date_order([text], locale))
        value, ambiguous = (str(day.value), day.ambiguous) if day else ("", False)
    elif wanted.choices:
        value = next((c for c in wanted.choices if compact(c) == compact(value)), value)
    if not value:
        return Field(missing=True, note=f"The request's value is no {wanted.type}.")
    if mention.kind == "id" and _LISTED.match(mention.after):
        return _several(mention, value)
    field = _stated(value, mention.text)
    return doubted(field, "The spelling can be read in two ways.") if ambiguous else field


def _several(mention: _Mention, value: str = "") -> Field:
    field = _stated(value or mention.text, mention.text)
    return doubted(field, "The request names more than one value.")
