"""Translates finished English sentences through a gettext catalogue of their templates.

The services write and store plain English, so a sentence is recognised by its template: the
`msgid`. In it, `{name}` is somebody else's text and is copied as it is. `{name:kind}` is one of
`FORMATS`, or else a phrase of Alfred's own from the entries whose `msgctxt` is that kind. Entries
without a `msgctxt` are of the kind `text`, and may follow one another.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from babel import Locale
from babel.dates import format_date
from babel.messages.pofile import read_po
from babel.numbers import format_decimal

from alfred_gateway.language.call_labels import call_label
from alfred_shared.text.labels import label_of

TEXT = "text"
MAX_STEPS = 2000
"""The most ways of dividing one text that are tried. Past it, the text stays as it is."""

_CALL = r"[^\s,]*[^\s,:.]( [^\s,:.]+){0,3}"
_SENTENCE_END = re.compile(r"(?<=[.?])\s+")


def _number(text: str, locale: Locale) -> str:
    decimals = "0" * len(text.partition(".")[2])
    return format_decimal(Decimal(text.replace(",", "")), f"#,##0.{decimals}".rstrip("."), locale)


def _date(text: str, locale: Locale) -> str:
    return format_date(date.fromisoformat(text), locale=locale)


def _label(text: str, locale: Locale) -> str:
    return translate(label_of(text if text[0] == "/" else f"/{text}"), "label", locale)


def _call(text: str, locale: Locale) -> str:
    """Return the call's name in words and in quotation marks, since it is a phrase of its own."""
    return translate(translate(call_label(text), "action", locale), "quoted", locale)


def _noun(text: str, locale: Locale) -> str:
    return text[0].upper() + text[1:] if locale.language == "de" else text


def _calls(text: str, locale: Locale) -> str:
    return ", ".join(_call(name, locale) for name in text.split(", "))


FORMATS: dict[str, tuple[str, Callable[[str, Locale], str]]] = {
    "number": (r"-?([0-9]{1,15}|[0-9]{1,3}(,[0-9]{3}){1,4})(\.[0-9]{1,9})?", _number),
    "date": (r"[0-9]{4}-[0-9]{2}-[0-9]{2}", _date),
    "id": (r"\S+", lambda text, _: text),
    "call": (_CALL, _call),
    "calls": (f"{_CALL}(, {_CALL})*", _calls),
    "thing": (r".+", _noun),
    "currency": (r"[A-Z]{3}", lambda text, _: text),
    "country": (r"[A-Z]{2}", lambda text, locale: locale.territories.get(text, text)),
    "field": (r"[\w/]+", _label),
    "pointer": (r"/[^\s,]*", _label),
}
"""By kind: the pattern that a value must match, and the function that writes it for a locale."""


class Template(NamedTuple):
    literals: tuple[str, ...]
    """The text around the placeholders: one more than there are `slots`."""
    slots: tuple[tuple[str, str], ...]
    """Each placeholder's name and kind."""
    translation: str

    @classmethod
    def of(cls, msgid: str, translation: str) -> "Template":
        parts = list(Formatter().parse(msgid))
        slots = tuple((name, kind or "") for _, name, kind, _ in parts if name)
        literals = (*(part[0] for part in parts), "")
        return cls(literals[: len(slots) + 1], slots, translation)


class Reading(NamedTuple):
    """One way to understand a text. The greater `rank` is the better."""

    anchored: bool
    """It does not begin with somebody else's text."""
    known: int
    """How many of its characters are a template's own."""
    translation: str
    closed: bool = False
    """It ends in a template's own words, so that another sentence can be told apart after it."""

    @property
    def rank(self) -> tuple[bool, int]:
        return self.anchored, self.known


def entries(language: str) -> dict[tuple[str, str], str]:
    """Return the translations in a language's file, by kind and `msgid`."""
    with Path(__file__).with_name(f"{language}.po").open("rb") as file:
        messages = read_po(file, abort_invalid=True)
    return {(m.context or TEXT, str(m.id)): str(m.string) for m in messages if m.id}


@cache
def templates(language: str) -> dict[str, list[Template]]:
    """Return every template by kind. German has them all; English only those that it rewords."""
    known = entries("de")
    own = known if language == "de" else entries(language)
    by_kind = defaultdict(list)
    for kind, msgid in known:
        translation = own.get((kind, msgid)) or re.sub(r":\w+}", "}", msgid)
        by_kind[kind].append(Template.of(msgid, translation))
    return dict(by_kind)


def translate(text: str, kind: str, locale: Locale) -> str:
    """Return the text in the locale, or unchanged unless it has exactly one best reading."""
    try:
        reading = _Parser(locale).read(text, kind)
    except (_TooManySteps, RecursionError):
        return text
    return reading.translation if reading else text


class _TooManySteps(Exception):
    pass


class _Parser:
    def __init__(self, locale: Locale) -> None:
        self._locale = locale
        self._templates = templates(locale.language)
        self._readings: dict[tuple[str, str], Reading | None] = {}
        self._steps = 0

    def read(self, text: str, kind: str) -> Reading | None:
        if not kind:
            return Reading(False, 0, text)
        if kind in FORMATS:
            return self._formatted(text, kind)
        if (text, kind) not in self._readings:
            found = list(self._whole(text, kind))
            if kind == TEXT:
                found += self._in_sequence(text)
            self._readings[text, kind] = _best(found, text)
        return self._readings[text, kind]

    def _formatted(self, text: str, kind: str) -> Reading | None:
        pattern, write = FORMATS[kind]
        with suppress(ValueError):
            if re.fullmatch(pattern, text):
                return Reading(True, 0, write(text, self._locale))
        return None

    def _whole(self, text: str, kind: str) -> Iterator[Reading]:
        for literals, slots, translation in self._templates.get(kind, ()):
            if not (text.startswith(literals[0]) and text.endswith(literals[-1])):
                continue
            for values in self._fill(text[len(literals[0]) :], literals[1:], slots):
                named = {name: v.translation for (name, _), v in zip(slots, values, strict=True)}
                # A translation may leave out a code or an id, but never a sentence.
                left_out = (v for name, v in named.items() if f"{{{name}}}" not in translation)
                if any(map(_SENTENCE_END.search, left_out)):
                    continue
                yield Reading(
                    anchored=bool(literals[0]) or values[0].anchored,
                    known=sum(map(len, literals)) + sum(value.known for value in values),
                    translation=translation.format_map(named),
                    closed=bool(literals[-1]),
                )

    def _fill(
        self, text: str, literals: tuple[str, ...], slots: tuple[tuple[str, str], ...]
    ) -> Iterator[tuple[Reading, ...]]:
        """Yield each way in which the text is the slots' values, each followed by its literal."""
        if not slots:
            yield from () if text else [()]
            return
        if not all(literal in text for literal in literals):
            return
        end = text.find(literals[0], 1) if slots[1:] else len(text) - len(literals[0])
        while end > 0:
            self._step()
            rests = list(self._fill(text[end + len(literals[0]) :], literals[1:], slots[1:]))
            if rests and (value := self.read(text[:end], slots[0][1])):
                yield from ((value, *rest) for rest in rests)
            end = text.find(literals[0], end + 1) if slots[1:] else 0

    def _in_sequence(self, text: str) -> Iterator[Reading]:
        for gap in _SENTENCE_END.finditer(text):
            self._step()
            head, tail = text[: gap.start()], text[gap.end() :]
            first = _best(list(self._whole(head, TEXT)), head)
            if first and first.closed and (rest := self.read(tail, TEXT)):
                translation = first.translation + gap[0] + rest.translation
                yield Reading(first.anchored, first.known + len(gap[0]) + rest.known, translation)

    def _step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise _TooManySteps


def _best(readings: list[Reading], text: str) -> Reading | None:
    """Return the best reading or, if several are as good, one that leaves the text as it is."""
    best = max(readings, key=lambda reading: reading.rank, default=None)
    if best and any(r.rank == best.rank and r.translation != best.translation for r in readings):
        return best._replace(translation=text)
    return best
