"""The head of a till receipt: the shop's name, its registration and its address, line by line."""

import re
from collections.abc import Sequence

from alfred_extractor.layout.addresses import (
    has_postcode,
    is_street,
    legal_form_end,
    name_in,
    wraps,
)
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.evidence import Guess
from alfred_extractor.layout.labels import is_caption
from alfred_extractor.layout.spans import Span, gap
from alfred_extractor.layout.vocabulary import says

HEAD_LINES = 18
NAME_LINES = 6
"""How far above its address a shop's name may stand."""
MAX_ADDRESS_LINES = 6
_REGISTRATION = re.compile(r"\d{5,}\W?[A-Z]\b|\d{7}|^\W*\w{0,3}\d{5,}\W*$")
_PHONE = re.compile(r"\b\d{2,4} ?[-/ ] ?\d{3,4} ?\d{3,5}\b|\d{8}")
_TOWN = re.compile(r"\b\d{5}\b(?!-)[ ,.]*[A-Za-z]|[A-Za-z][ ,.]+\d{5}\b(?!-)|\b\d{5}[A-Z]{3}")


def read_shop(layout: Layout) -> dict[str, Guess]:
    lines = [Span(row, 0, len(row.text)) for row in layout.rows[:HEAD_LINES]]
    found = next((i for i, line in enumerate(lines) if _opens_address(line, layout)), None)
    before = lines[: NAME_LINES if found is None else found]
    name, score = _name(before[-NAME_LINES:], lines[len(before) :], layout)
    guesses = (
        {"seller_name": Guess(_joined(name, " "), score - 0.2 * (found is None), name)}
        if name
        else {}
    )
    if found is not None:
        first = found
        while (
            first
            and lines[first - 1].row not in {n.row for n in name}
            and _leads_address(lines[first - 1], bool(name), layout)
        ):
            first -= 1
        address, closed = _address(lines[first:], found - first, layout)
        guesses["seller_address"] = Guess(_joined(address, ", "), 0.86 if closed else 0.65, address)
    return guesses


def _joined(spans: Sequence[Span], joint: str) -> str:
    return joint.join(" ".join(span.text.split()).rstrip(",") for span in spans)


def _has_town(line: Span) -> bool:
    return has_postcode(line) or _TOWN.search(line.text) is not None


def _closes(line: Span) -> bool:
    """Four digits may also be a plot's number, so they count only where a line begins."""
    return (
        _TOWN.search(line.text) is not None
        or (has_postcode(line) and not is_street(line))
        or (has_postcode(line) and "," in line.text)
    )


def _opens_address(line: Span, layout: Layout) -> bool:
    is_firm = says("legal_form", line.folded) and not re.search(r"\d.*,|,.*\d", line.text)
    return (is_street(line) or _has_town(line)) and not is_firm and not _is_other_fact(line, layout)


def _is_other_fact(line: Span, layout: Layout) -> bool:
    """A telephone, tax or registration number, a title, a date or a price."""
    label = layout.opening_label(line.stripped(" (*-"))
    if (
        label
        and "number" not in label.roles
        and "address" not in label.roles
        and (len(label.span.text) > 2 or label.has_colon)
    ):
        if (
            label.has_colon
            or is_caption(line)
            or _PHONE.search(line.text)
            or "title_" in "".join(label.roles)
        ):
            return True
    priced = any(figure.is_money for figure in layout.figures(line.row)) and not is_street(line)
    numbered = (
        _PHONE.search(line.text)
        or _REGISTRATION.search(line.text)
        or says("registration", line.folded)
    )
    return (
        priced
        or bool(layout.days(line.row) and not is_street(line))
        or ("@" in line.text
        and "." in line.text.partition("@")[2])
        or "www" in line.folded
        or bool(
            numbered
            and not (is_street(line) and _has_town(line))
            and not says("street", line.folded[:12])
        )
    )


def _leads_address(line: Span, named: bool, layout: Layout) -> bool:
    """A building or a unit, above the street."""
    numbered = any(map(str.isdigit, line.text)) and "," in line.text
    return (
        named
        and (numbered or line.text.endswith(","))
        and not _is_other_fact(line, layout)
        and not legal_form_end(line)
    )


def _address(lines: Sequence[Span], found: int, layout: Layout) -> tuple[list[Span], bool]:
    """The address's lines, and whether it reaches a postcode."""
    address = list(lines[: found + 1])
    closed = _closes(address[-1])
    for index in range(found + 1, min(len(lines), MAX_ADDRESS_LINES)):
        line = lines[index]
        if (
            _is_other_fact(line, layout)
            or ":" in line.text
            or says("not_a_name", line.folded)
            or gap(line.box, address[-1].box) > 1.2 * line.height
        ):
            break
        if closed and not _names_region(line, address[-1], lines[index + 1 : index + 2], layout):
            break
        address.append(line)
        closed = closed or _closes(line)
    cut = re.search(r"\W+(tel|phone|ph|fax)\b\W*[\d(+]", address[-1].folded)
    if cut:
        address[-1] = address[-1].part(0, cut.start())
    return address, closed


def _names_region(line: Span, last: Span, following: Sequence[Span], layout: Layout) -> bool:
    """A few plain words between the town and the telephone number."""
    if (
        any(map(str.isdigit, line.text))
        or line.text[0] in "(*-"
        or len(line.text.split()) > 4
        or says("trade", line.folded)
    ):
        return False
    punctuated = last.text.endswith(",") or line.text.endswith(".") or says("country", line.folded)
    return punctuated or (
        not last.text.endswith(".") and any(_PHONE.search(after.text) for after in following)
    )


def _name(
    before: Sequence[Span], after: Sequence[Span], layout: Layout
) -> tuple[list[Span], float]:
    """The registered name if there is one; else the line that the registration or address follows."""
    names = [(line, name) for line in before if (name := _shop_name(line, layout))]
    registered = [
        index
        for index, (_, name) in enumerate(names)
        if legal_form_end(name) or says("legal_form", name.folded)
    ]
    if registered:
        index = registered[0]
        name = names[index][1]
        if index and wraps(names[index - 1][1], name):
            return [names[index - 1][1], name], 0.82
        rival = len(registered) > 1 or any(
            other.height > 1.6 * name.height for _, other in names[:index]
        )
        return [name], 0.75 if rival else 0.92
    later = [
        name for line in after[:8] if (name := _shop_name(line, layout)) and legal_form_end(name)
    ]
    if later and not names:
        return later[:1], 0.6
    if not names:
        return [], 0.0

    def fit(entry: tuple[Span, Span]) -> float:
        line, name = entry
        following = line.row.next
        numbered = len(name.text) < len(line.text) - 6 or bool(
            following and _REGISTRATION.search(following.text)
        )
        last = line is names[-1][0]
        return (
            0.55
            + 0.2 * numbered
            + 0.15 * says("trade", name.folded)
            + 0.08 * last
            + 0.2 * (len(names) == 1)
            - 0.2 * name.text.islower()
            - 0.3 * (name.legibility < 0.6)
        )

    best = max(names, key=fit)
    index = names.index(best)
    if index and wraps(names[index - 1][1], best[1]):
        return [names[index - 1][1], best[1]], 0.7
    return [best[1]], min(fit(best), 0.75 if later else 0.9)


def _shop_name(line: Span, layout: Layout) -> Span | None:
    cut = re.search(r" ?[(（]?\b(co\W*(reg|no)|[A-Z]{0,3}\d{5,})", line.text, re.IGNORECASE)
    name = name_in(line.part(0, cut.start()) if cut and cut.start() > 3 else line)
    if name is None or is_caption(name) or sum(map(str.isalpha, name.text)) < 3:
        return None
    label = layout.opening_label(name)
    titled = label and "title_" in "".join(label.roles)
    return (
        None
        if titled
        or says("registration", name.folded)
        or ("," in name.text and any(map(str.isdigit, name.text)))
        else name
    )
