"""Takes memories and layouts apart into statements that the app can put into plain words."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.storage.learned import Learned
from alfred_shared.storage.run_list import has_words, search_words
from alfred_shared.text.normalise import compact
from alfred_shared.values.companies import parse_company, stored_name_keys


class Statement(NamedTuple):
    form: str
    values: dict[str, str]


class Lesson(Model):
    """What a person forgets as one: a layout, a memory, or those about one supplier's account."""

    kind: str
    api: str
    keys: list[str]
    subject: str
    statements: list[Statement]
    by: str
    at: float


def spellings_of(suppliers: Iterable[str]) -> dict[str, str]:
    """Return each supplier's name by the keys that memories have for it."""
    return {
        key: name
        for name in suppliers
        for key in (
            compact(name),
            *stored_name_keys(name),
            "firm:{} {}".format(*parse_company(name)),
        )
    }


def lessons_of(
    learned: Iterable[Learned], spellings: Mapping[str, str], search: str, limit: int
) -> tuple[list[Lesson], int]:
    """Return the newest lessons that have the words searched for, and how many have them."""
    groups: dict[object, list[Learned]] = {}
    for each in sorted(learned, key=lambda each: (-each.confirmed_at, each.key)):
        groups.setdefault((each.kind, each.api, _group(each)), []).append(each)
    words = search_words(search)
    found = [group for group in groups.values() if not words or _has_words(group, spellings, words)]
    return [_lesson(group, spellings) for group in found[:limit]], len(found)


def _has_words(group: list[Learned], spellings: Mapping[str, str], words: list[str]) -> bool:
    subject, statements = _explained(group[0], [each.key for each in group], spellings)
    said = (value for statement in statements for value in statement.values.values())
    return has_words(" ".join((subject, *said)), words)


def _group(each: Learned) -> object:
    """Return what is the same for a fact that is stored under each key of one supplier."""
    if each.kind == "account":
        return each.value
    if each.kind == "accepted":
        return each.key.partition(":")[0], each.value, each.confirmed_at
    return each.key, each.confirmed_at


def _lesson(group: list[Learned], spellings: Mapping[str, str]) -> Lesson:
    newest, keys = group[0], [each.key for each in group]
    subject, statements = _explained(newest, keys, spellings)
    return Lesson(
        kind=newest.kind,
        api=newest.api,
        keys=keys,
        subject=subject,
        statements=statements,
        by=newest.confirmed_by,
        at=newest.confirmed_at,
    )


def _explained(
    each: Learned, keys: list[str], spellings: Mapping[str, str]
) -> tuple[str, list[Statement]]:
    """Return the subject and the statements. `storage.memories` has the form of each key."""
    kind, key, value = each.kind, each.key, each.value
    stem = key.rpartition("@")[0]
    match kind:
        case "layout":
            return value["sender"], [
                _said(kind, count=len(value["fields"]), run=value["request_id"])
            ]
        case "account":
            return _party(keys, spellings), [_said(kind, value=iban) for iban in value.split(",")]
        case "accepted":
            party = _party([key.partition(":")[2] for key in keys], spellings)
            accepted = value.partition(" for ")[0] if key.startswith("iban") else value
            return party, [_said(f"accepted:{key.partition(':')[0]}", value=accepted)]
        case "company":
            return value, [_said(kind)]
        case "coding":
            return spellings.get(stem, stem), [
                _said("coding" if line == "*" else "coding:line", name=name, line=line, value=code)
                for name, habit in value.items()
                for line, code in habit.items()
            ]
        case "tax_code" if found := re.fullmatch(r"(.+?)-(.+)-(.+)", stem):
            category, rate, country = found.groups()
            return f"{rate} % · {category} · {country}", [_said(kind, value=value)]
        case "lookup":
            text = stem.partition(":")[2]
            record = _said(kind, record=value["label"], value=value["value"])
            return spellings.get(text, text), [record]
        case "route":
            return key, [_said(kind, value=value)]
        case "ignored" if found := re.fullmatch(r".+?:(.+?):(.*)", key):
            return found[2], [_said(kind, operation=found[1])]
        case "pairing" if found := re.fullmatch(r"(.+?) field (.*)", key):
            return found[2], [_said("pairing:field", operation=found[1], value=value)]
        case "pairing" if found := re.fullmatch(r"(.+?) word (\S*) (.*)", key):
            return found[2], [_said("pairing:word", operation=found[1], name=found[3], value=value)]
    return key, [_said("other", value=value)]


def _party(keys: list[str], spellings: Mapping[str, str]) -> str:
    """Return the supplier's name as documents print it or, if no run has it, as it is stored."""
    names = [spellings[key] for key in keys if key in spellings]
    return ", ".join(dict.fromkeys(names)) or min(keys).partition(":")[2]


def _said(form: str, **values: Json) -> Statement:
    texts = {name: v if isinstance(v, str) else json.dumps(v) for name, v in values.items()}
    return Statement(form, texts)
