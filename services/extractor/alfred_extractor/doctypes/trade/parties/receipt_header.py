"""The head of a till receipt: the shop's name, its registration and its address, line by line."""

import re
from collections.abc import Iterator, Sequence

from alfred_extractor.doctypes.trade.parties.names import (
    has_postcode,
    is_country,
    is_street,
    legal_form_end,
    name_in,
    wraps,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.spans import Span, gap
from alfred_extractor.layout.vocabulary import says
from alfred_shared.values.addresses import may_mention_postcode

HEAD_LINES = 18
NAME_LINES = 6
"""How far above its address a shop's name may stand."""
MAX_ADDRESS_LINES = 6
LINE_GAP = 1.2

_UNCHECKED = "Nothing on a scanned receipt confirms the letters of its address."
_BRAND = "This line of a scanned receipt may be a brand or a branch, not the firm."
_REGISTRATION = re.compile(r"\d{5,}\W?[A-Z]\b|\d{7}|^\W*\w{0,3}\d{5,}\W*$")
_REGISTRATION_FOLLOWS = re.compile(r"(?<=.{4}) ?[(（]?\b(co\W*(reg|no)|[a-z]{0,3}\d{5,})")
_PHONE = re.compile(r"\b\d{2,4} ?[-/ ] ?\d{3,4} ?\d{3,5}\b|\d{8}")
_PHONE_FOLLOWS = re.compile(r"\W+(tel|phone|ph|fax)\b\W*[\d(+]")
_ONLINE = re.compile(r"@.*\.|www")


def read_shop(layout: Layout) -> dict[str, Guess]:
    lines = [Span(row, 0, len(row.text)) for row in layout.rows[:HEAD_LINES]]
    street = next((i for i, line in enumerate(lines) if _opens_address(line, layout)), None)
    end = NAME_LINES if street is None else street
    name = choose("shop", _names(lines, end, street is not None, layout), "issuer_name")
    guesses = {"issuer_name": name} if name else {}
    if street is not None:
        first, top = street, name.spans[-1].row.index + 1 if name else street
        while first > top and _leads_address(lines[first - 1], layout):
            first -= 1
        spans = _address(lines[first : street + 1], lines[street + 1 :], layout)
        features = present(has_town=any(map(_closes, spans)))
        doubt = _UNCHECKED if spans[0].scanned else None
        address = Guess(_joined(spans, ", "), features, spans, doubt)
        if chosen := choose("shop_address", [address], "issuer_address"):
            guesses["issuer_address"] = chosen
    return guesses


def _names(lines: list[Span], end: int, has_address: bool, layout: Layout) -> Iterator[Guess]:
    """Yield the names above line `end`, where the address begins, and the firms below it."""
    names = [name for line in lines[:end][-NAME_LINES:] if (name := _shop_name(line, layout))]
    firms = [name for name in names if says("legal_form", name.folded)]
    for before, name in zip((None, *names), names, strict=False):
        spans = [before, name] if before and wraps(before, name) else [name]
        features = present(
            legal_form=name in firms,
            later_firm=name in firms[1:],
            registered=_is_registered(name),
            trade=says("trade", name.folded),
            first=spans[0] is names[0],
            alone=len(names) == len(spans),
            lower_case=name.text.islower(),
            no_address=not has_address,
        )
        is_vague = name.scanned and (len(spans) > 1 or not _is_registered(name))
        yield Guess(_joined(spans, " "), features, spans, _BRAND if is_vague else None)
    for line in lines[end : end + NAME_LINES + 2]:
        if (firm := _shop_name(line, layout)) and legal_form_end(firm):
            yield Guess(_joined([firm], " "), ["below_address"], [firm])


def _is_registered(name: Span) -> bool:
    """Return whether a legal form or a registration number marks the name as a firm's."""
    after = f"{name.row.text[name.end :]} {name.row.next.text if name.row.next else ''}"
    return says("legal_form", name.folded) or _REGISTRATION.search(after) is not None


def _joined(spans: Sequence[Span], joint: str) -> str:
    return joint.join(" ".join(span.text.split()).rstrip(",") for span in spans)


def _has_town(line: Span) -> bool:
    return has_postcode(line) or may_mention_postcode(line.text)


def _closes(line: Span) -> bool:
    """Return whether the line names the town. By a street, four digits may be a plot."""
    return _has_town(line) and bool(
        may_mention_postcode(line.text) or "," in line.text or not is_street(line)
    )


def _opens_address(line: Span, layout: Layout) -> bool:
    is_firm = says("legal_form", line.folded)
    return (is_street(line) or _has_town(line)) and not is_firm and not _is_other_fact(line, layout)


def _leads_address(line: Span, layout: Layout) -> bool:
    """Return whether the line names a building or a unit, above the street."""
    leads = (line.has_digit and "," in line.text) or line.text.endswith(",")
    return leads and not _is_other_fact(line, layout) and not legal_form_end(line)


def _is_other_fact(line: Span, layout: Layout) -> bool:
    """Return whether the line is a telephone or tax number, a title, a date or a price."""
    if _is_labelled(line, layout) or _ONLINE.search(line.folded):
        return True
    if not is_street(line) and (layout.is_priced(line.row) or layout.days(line.row)):
        return True
    numbered = _PHONE.search(line.text) or _REGISTRATION.search(line.text)
    placed = (is_street(line) and _has_town(line)) or says("street", line.folded[:12])
    return bool(numbered or says("registration", line.folded)) and not placed


def _is_labelled(line: Span, layout: Layout) -> bool:
    label = layout.opening_label(line.stripped(" (*-"))
    if label is None or {"number", "address"}.intersection(label.roles):
        return False
    numbered = _PHONE.search(line.text) is not None or label.rest.text.lstrip("+(")[:1].isdigit()
    telling = label.is_title or is_caption(line) or numbered
    return label.has_colon or (telling and len(label.span.text) > 2)


def _address(opening: list[Span], rest: list[Span], layout: Layout) -> list[Span]:
    address = list(opening)
    for index, line in enumerate(rest[: MAX_ADDRESS_LINES - len(opening)]):
        if gap(line.box, address[-1].box) > LINE_GAP * line.height or ":" in line.text:
            break
        if _is_other_fact(line, layout) or says("not_a_name", line.folded):
            break
        if any(map(_closes, address)) and not _names_region(line, address[-1], rest[index + 1 :]):
            break
        address.append(line)
    if phone := _PHONE_FOLLOWS.search(address[-1].folded):
        address[-1] = address[-1].part(0, phone.start())
    return address


def _names_region(line: Span, last: Span, following: Sequence[Span]) -> bool:
    """Return whether it is a few plain words between the town and the telephone number."""
    if line.has_digit or line.text[0] in "(*-" or line.word_count > 4 or says("trade", line.folded):
        return False
    if last.text.endswith(",") or line.text.endswith(".") or is_country(line.text):
        return True
    return not last.text.endswith(".") and any(_PHONE.search(after.text) for after in following[:1])


def _shop_name(line: Span, layout: Layout) -> Span | None:
    registration = _REGISTRATION_FOLLOWS.search(line.folded)
    name = name_in(line.part(0, registration.start()) if registration else line)
    if name is None or is_caption(name) or sum(map(str.isalpha, name.text)) < 3:
        return None
    label = layout.opening_label(name)
    is_other = (label and label.is_title) or says("registration", name.folded)
    return None if is_other else name
