"""Dates and moments. Nothing here reads the clock or the host's locale."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from alfred_shared.text.normalise import plain
from alfred_shared.values.locales import find_locale

DateOrder = Literal["dmy", "mdy", "ymd"]

CENTURY_PIVOT = 69
"""Two-digit years from here on are in the 1900s, as in POSIX."""
MAX_CHARACTERS = 80

# English, German, French, Dutch, Spanish, Italian, Portuguese, Scandinavian and Polish.
_MONTH_NAMES = (
    "january januar jaenner janner janvier januari enero gennaio janeiro stycznia styczen",
    "february februar feber fevrier februari febrero febbraio fevereiro lutego luty",
    "march maerz marz mrz mars maart mrt marzo marco marts marca marzec",
    "april avril abril aprile kwietnia kwiecien",
    "may mai mei mayo maggio maio maj maja",
    "june juni juin junio giugno junho czerwca czerwiec",
    "july juli juillet julio luglio julho lipca lipiec",
    "august aout augustus agosto augusti sierpnia sierpien",
    "september septembre septiembre settembre setembro wrzesnia wrzesien",
    "october oktober octobre octubre ottobre outubro pazdziernika pazdziernik",
    "november novembre noviembre novembro listopada listopad",
    "december dezember decembre diciembre dicembre dezembro desember grudnia grudzien",
)
_WORD = r"[^\W\d_]{3,12}"
_GAP = r"[\s.,/\-]{0,3}"
_ORDINAL = r"(?:st|nd|rd|th|er|º|°)?"
_YEAR = r"\d{4}|'?\d{2}(?![:.,]\d)"
_DATE = re.compile(
    rf"""(?<![\d])(?<!\d[./\-])(?:
        (?P<y1>\d{{4}})(?P<s1>[-/.])\ ?(?P<m1>\d{{1,2}})(?P=s1)\ ?(?P<d1>\d{{1,2}})
      | (?P<y2>\d{{4}})\ ?[年년]\ ?(?P<m2>\d{{1,2}})\ ?[月월]\ ?(?P<d2>\d{{1,2}})[日일]
      | (?P<a>\d{{1,2}})\ ?(?P<s>[-/.])\ ?(?P<b>\d{{1,2}})\ ?(?P=s)\ ?(?P<c>\d{{4}}|\d{{2}})
      | (?P<d3>\d{{1,2}}){_ORDINAL}{_GAP}(?:(?:of|de)\s)?(?P<m3>{_WORD}){_GAP}(?:de\s)?
        (?P<y3>{_YEAR})
      | \b(?P<m4>{_WORD}){_GAP}(?P<d4>\d{{1,2}}){_ORDINAL}[\s.,/\-]{{1,3}}(?P<y4>{_YEAR})
    )(?!\d|[./]\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_ISO = re.compile(r"((?:19|20)\d\d)(-?)(\d\d)\2(\d\d)")
_TIME = re.compile(
    r"[T\s,]*(?:(?:at|um|à|om|-)\s)?(\d{1,2})[:h](\d\d)(?::(\d\d)(\.\d+)?)?\s*(am|pm|uhr|h)?"
    r"\s*(z|utc|gmt|ces?t|mes?z|[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_ZONES = {"cet": "+01:00", "mez": "+01:00", "cest": "+02:00", "mesz": "+02:00"}
_WEEKDAY = re.compile(
    r"((mo|tu|we|th|fr|s[aáuo]|d[io]|mi|lu|m[ae]|j[eu]|v[eir]|wo|z[ao]|gi)[^\W\d]*[.,\s]+)?"
    r"((den|le|the) )?",
    re.IGNORECASE,
)


class Day(NamedTuple):
    value: date
    other: date | None = None
    """The second reading of a spelling such as `04/05/2025`. `value` is then day-first."""
    order: DateOrder | None = None
    """The order of day and month that this spelling proves."""

    @property
    def ambiguous(self) -> bool:
        return self.other is not None


def _month_numbers() -> dict[str, int]:
    """Return the months by name, and by each unambiguous prefix of three to five letters."""
    months: dict[str, set[int]] = {}
    for number, names in enumerate(_MONTH_NAMES, 1):
        for name in names.split():
            for length in {3, 4, 5, len(name)}:
                months.setdefault(name[:length], set()).add(number)
    return {name: min(numbers) for name, numbers in months.items() if len(numbers) == 1}


_MONTHS = _month_numbers()


@lru_cache(maxsize=1024)
def _month(word: str) -> int:
    return _MONTHS.get(plain(word), 0)


def _date(year: str, month: str | int, day: str) -> date | None:
    number = int(year.lstrip("'"))
    if len(year) < 4:
        number += 1900 if number >= CENTURY_PIVOT else 2000
    try:
        return date(number, int(month), int(day)) if 1800 <= number < 2200 else None
    except ValueError:
        return None


def _read(match: re.Match[str], order: DateOrder | None) -> Day | None:
    if match["a"]:
        return _numeric(match["a"], match["b"], match["c"], match["s"], order)
    form = next(digit for digit in "1234" if match["y" + digit])
    month = match["m" + form]
    value = _date(match["y" + form], month if form in "12" else _month(month), match["d" + form])
    return Day(value) if value else None


def _numeric(a: str, b: str, c: str, mark: str, order: DateOrder | None) -> Day | None:
    if order == "ymd" and len(a) == len(c) == 2 and (year_first := _date(a, b, c)):
        return Day(year_first)
    day_first, month_first = _date(c, b, a), _date(c, a, b)
    if day_first is None:
        return Day(month_first, None, "mdy") if month_first else None
    if month_first is None:
        return Day(day_first, None, "dmy")
    # Those who write dots put the day first, so only evidence against that raises a doubt.
    if day_first == month_first or order == "dmy" or (mark == "." and order != "mdy"):
        return Day(day_first)
    return Day(month_first) if order == "mdy" and mark != "." else Day(day_first, month_first)


def find_dates(text: str, order: DateOrder | None = None) -> Iterator[tuple[int, int, Day]]:
    """Yield each date in running text, with its start and end."""
    position = 0
    while match := _DATE.search(text, position):
        if day := _read(match, order):
            yield match.start(), match.end(), day
        position = match.end() if day else match.start() + 1


def _split(text: str, order: DateOrder | None) -> tuple[Day, re.Match[str] | None] | None:
    text = " ".join(text.split())
    if len(text) > MAX_CHARACTERS:
        return None
    if iso := _ISO.fullmatch(text):
        value = _date(iso[1], iso[3], iso[4])
        return (Day(value), None) if value else None
    for start, end, day in find_dates(text, order):
        time = _TIME.fullmatch(text, end)
        if _WEEKDAY.fullmatch(text, 0, start) and (time or text[end:] in ("", ".", ",", "Z")):
            return day, time
    return None


def parse_date(text: str, order: DateOrder | None = None) -> Day | None:
    """Read a text that is one date, perhaps with its weekday and time.

    `order` settles only what the spelling leaves open.
    """
    parts = _split(text, order)
    return parts[0] if parts else None


def parse_moment(text: str, order: DateOrder | None = None) -> datetime | None:
    """Return an unambiguous date with its time, and a time zone if the text states one."""
    day, time = _split(text, order) or (None, None)
    if day is None or time is None or day.ambiguous:
        return None
    hour, minute, second, fraction, half, zone = (part.lower() for part in time.groups(""))
    hours = int(hour) % 12 + 12 * (half == "pm") if half in ("am", "pm") else int(hour)
    zone = _ZONES.get(zone, "Z" if zone.isalpha() else zone)
    try:
        return datetime.fromisoformat(
            f"{day.value}T{hours:02}:{minute}:{second or '00'}{fraction}{zone}"
        )
    except ValueError:
        return None


def date_order(texts: Iterable[str], locale: str | None = None) -> DateOrder | None:
    """Return the order that a document's dates prove, else the locale's. None if they differ."""
    proofs = {day.order for text in texts for _, _, day in find_dates(text) if day.order}
    known = find_locale(locale) if len(proofs) != 1 else None
    if proofs or known is None:
        return proofs.pop() if len(proofs) == 1 else None
    if known.language == "en" and known.territory in (None, "CA"):
        return None
    pattern = known.date_formats["short"].pattern
    first = min("dMy", key=pattern.index)
    return "dmy" if first == "d" else "mdy" if first == "M" else "ymd"
