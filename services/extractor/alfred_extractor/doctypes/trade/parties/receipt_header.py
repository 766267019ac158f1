"""The head of a till receipt: the shop's name, its registration and its address, line by line."""

import re
from collections.abc import Sequence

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
from alfred_extractor.layout.scoring import Guess
from alfred_extractor.layout.spans import Span, gap
from alfred_extractor.layout.vocabulary import says

HEAD_LINES = 18
NAME_LINES = 6
"""How far above its address a shop's name may stand."""
MAX_ADDRESS_LINES = 6
LINE_GAP, PARAGRAPH_GAP = 1.2, 0.8
LOGO_HEIGHT = 1.6

REGISTERED, DISPUTED, WRAPPED, BELOW_ADDRESS = 0.92, 0.75, 0.82, 0.6
PLAIN_NAME = 0.55
NAME_SIGNS = {
    "numbered": 0.2,
    "trade": 0.15,
    "last": 0.08,
    "alone": 0.2,
    "lower_case": -0.2,
    "illegible": -0.3,
}
NO_ADDRESS = -0.2
WHOLE, OPEN = 0.86, 0.65

_UNCHECKED = "Nothing on a scanned receipt confirms the letters of its address."
_REGISTRATION = re.compile(r"\d{5,}\W?[A-Z]\b|\d{7}|^\W*\w{0,3}\d{5,}\W*$")
_REGISTRATION_FOLLOWS = re.compile(r"(?<=.{4}) ?[(（]?\b(co\W*(reg|no)|[a-z]{0,3}\d{5,})")
_PHONE = re.compile(r"\b\d{2,4} ?[-/ ] ?\d{3,4} ?\d{3,5}\b|\d{8}")
_PHONE_FOLLOWS = re.compile(r"\W+(tel|phone|ph|fax)\b\W*[\d(+]")
_ONLINE = re.compile(r"@.*\.|www")
_TOWN = re.compile(r"\b\d{5}\b(?!-)[ ,.]*[A-Za-z]|[A-Za-z][ ,.]+\d{5}\b(?!-)|\b\d{5}[A-Z]{3}")


def read_shop(layout: Layout) -> dict[str, Guess]:
    lines = [Span(row, 0, len(row.text)) for row in layout.rows[:HEAD_LINES]]
    street = next((i for i, line in enumerate(lines) if _opens_address(line, layout)), None)
    end = NAME_LINES if street is None else street
    name, score = _name(lines[:end][-NAME_LINES:], lines[end:], layout)
    guesses = {}
    if name:
        score += NO_ADDRESS if street is None else 0
        if name[0].scanned and (len(name) > 1 or not _is_registered(name[0])):
            score = min(score, DISPUTED)
        guesses["issuer_name"] = Guess(_joined(name, " "), score, name)
    if street is not None:
        first = street
        while name and first > name[-1].row.index + 1 and _leads_address(lines[first - 1], layout):
            first -= 1
        address = _address(lines[first : street + 1], lines[street + 1 :], layout)
        whole = any(map(_closes, address)) and _is_fenced(address, name, layout)
        guesses["issuer_address"] = Guess(_joined(address, ", "), WHOLE if whole else OPEN, address)
        guesses["issuer_address"].doubt = _UNCHECKED if address[0].scanned else None
    return guesses


def _is_registered(name: Span) -> bool:
    """A legal form or a registration number sets a firm's name apart from a brand or a branch."""
    after = f"{name.row.text[name.end :]} {name.row.next.text if name.row.next else ''}"
    return says("legal_form", name.folded) or _REGISTRATION.search(after) is not None


def _is_fenced(address: Sequence[Span], name: Sequence[Span], layout: Layout) -> bool:
    """The lines before and after are clearly something else, so none of it was left out."""
    for edge, row in ((address[0], address[0].row.previous), (address[-1], address[-1].row.next)):
        if row and all(row is not part.row for part in name):
            line = Span(row, 0, len(row.text))
            if gap(edge.box, line.box) < PARAGRAPH_GAP * edge.height and not _is_other_fact(
                line, layout
            ):
                return False
    return True


def _joined(spans: Sequence[Span], joint: str) -> str:
    return joint.join(" ".join(span.text.split()).rstrip(",") for span in spans)


def _has_town(line: Span) -> bool:
    return has_postcode(line) or _TOWN.search(line.text) is not None


def _closes(line: Span) -> bool:
    """On a street's line, four digits may also be the number of a plot."""
    return _has_town(line) and bool(
        _TOWN.search(line.text) or "," in line.text or not is_street(line)
    )


def _is_itemised(line: Span) -> bool:
    """A number and a comma, as in "Unit 4, Tower B"."""
    return line.has_digit and "," in line.text


def _opens_address(line: Span, layout: Layout) -> bool:
    is_firm = says("legal_form", line.folded) and not _is_itemised(line)
    return (is_street(line) or _has_town(line)) and not is_firm and not _is_other_fact(line, layout)


def _leads_address(line: Span, layout: Layout) -> bool:
    """A building or a unit, above the street."""
    leads = _is_itemised(line) or line.text.endswith(",")
    return leads and not _is_other_fact(line, layout) and not legal_form_end(line)


def _is_other_fact(line: Span, layout: Layout) -> bool:
    """A telephone, tax or registration number, a title, a date or a price."""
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
    """A few plain words between the town and the telephone number."""
    if line.has_digit or line.text[0] in "(*-" or line.word_count > 4 or says("trade", line.folded):
        return False
    if last.text.endswith(",") or line.text.endswith(".") or is_country(line.text):
        return True
    return not last.text.endswith(".") and any(_PHONE.search(after.text) for after in following[:1])


def _name(over: Sequence[Span], under: Sequence[Span], layout: Layout) -> tuple[list[Span], float]:
    """The registered name if there is one; else the line that a registration or address follows."""
    names = [name for line in over if (name := _shop_name(line, layout))]
    registered = [name for name in names if says("legal_form", name.folded)]
    later = [n for line in under[:8] if (n := _shop_name(line, layout)) and legal_form_end(n)]
    if not names:
        return later[:1], BELOW_ADDRESS
    best = registered[0] if registered else max(names, key=lambda name: _fit(name, names))
    earlier = names[: names.index(best)]
    if earlier and wraps(earlier[-1], best):
        return [earlier[-1], best], WRAPPED if registered else DISPUTED
    if not registered:
        return [best], min(_fit(best, names), DISPUTED if later else REGISTERED)
    has_logo = any(name.height > LOGO_HEIGHT * best.height for name in earlier)
    return [best], DISPUTED if has_logo or len(registered) > 1 else REGISTERED


def _fit(name: Span, names: Sequence[Span]) -> float:
    signs = {
        "numbered": _is_registered(name),
        "trade": says("trade", name.folded),
        "last": name is names[-1],
        "alone": len(names) == 1,
        "lower_case": name.text.islower(),
        "illegible": name.legibility < 0.6,
    }
    return PLAIN_NAME + sum(NAME_SIGNS[sign] for sign, shown in signs.items() if shown)


def _shop_name(line: Span, layout: Layout) -> Span | None:
    registration = _REGISTRATION_FOLLOWS.search(line.folded)
    name = name_in(line.part(0, registration.start()) if registration else line)
    if name is None or is_caption(name) or sum(map(str.isalpha, name.text)) < 3:
        return None
    label = layout.opening_label(name)
    is_other = (label and label.is_title) or says("registration", name.folded) or _is_itemised(name)
    return None if is_other else name
