"""How a supplier's lines are coded: a usual value, and the lines that differ from it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import compact, plain
from alfred_shared.values import parse_date

Habit = dict[str, Json]
"""A value by `line_key`, and the usual one under `USUAL`. Memories store it."""

USUAL = "*"
MAX_LINES = 200
_SIMILAR = 88
_SUFFIX = "(code|id|no|nr|number|nummer|key|ref|name|datev)?s?"
_ACCOUNT = re.compile(f"(account|konto|ledger|nominal|costcent(er|re)|kostenstelle){_SUFFIX}$")
_TAX_CODE = re.compile(
    f"((tax|vat)(es)?(code|type|rule|key|rate(id|ref))|steuerschl(u|ue)ssel){_SUFFIX}$"
)


class CodedLine(NamedTuple):
    description: str
    value: Json
    changed: bool = True


def names_a_tax_code(pointer: str) -> bool:
    return bool(_TAX_CODE.search(_name(pointer)))


def names_a_code(pointer: str) -> bool:
    """Return whether the property is an account, a cost centre or a tax code by its name."""
    name = _name(pointer)
    return bool(_TAX_CODE.search(name) or (_ACCOUNT.search(name) and "bank" not in name))


def line_key(description: str) -> str:
    """Return the words of a line that stay the same from month to month."""
    words = re.findall(r"[^\W\d_]+", plain(description))
    return " ".join(word for word in words if not _is_month(word))[:120] or compact(description)


def value_for(habit: Mapping[str, Json], description: str) -> Json:
    """Return the value of the same or nearly the same line, or else the usual one."""
    if habit.keys() - {USUAL} and (key := line_key(description)):
        from rapidfuzz import fuzz, process

        if found := process.extractOne(key, list(habit), scorer=fuzz.ratio, score_cutoff=_SIMILAR):
            return habit[found[0]]
    return habit.get(USUAL)


def learned(habit: Mapping[str, Json], lines: Sequence[CodedLine]) -> Habit:
    """Return the habit after these lines, of which the first counts as the latest.

    A value becomes the usual one if most lines were changed to it.
    """
    counts = Counter(str(line.value) for line in lines if line.changed)
    most = [line for line in lines if counts[str(line.value)] * 2 > len(lines)]
    if most or USUAL not in habit:
        pool = most or [line for line in lines if not line.changed] or lines
        counts = Counter(str(line.value) for line in pool)
        usual = max(pool, key=lambda line: counts[str(line.value)]).value
    else:
        usual = habit[USUAL]
    own = {line_key(line.description): line.value for line in reversed(lines)}
    known = {key: value for key, value in habit.items() if key not in own} | own
    # Where the lines differ, each is kept, so that none follows a later change of the usual value.
    is_mixed = any(line.value != usual for line in lines)
    kept = [
        (key, value)
        for key, value in known.items()
        if key not in ("", USUAL) and (value != usual or is_mixed or key not in own)
    ]
    return {USUAL: usual, **dict(kept[-MAX_LINES:])}


def _is_month(word: str) -> bool:
    return parse_date(f"13 {word} 2000") is not None


def _name(pointer: str) -> str:
    return compact("".join([t for t in pointers.split(pointer) if not t.isdecimal()][-3:]))
