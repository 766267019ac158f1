"""A path in any naming style, as the records and ids that a REST path would have.

`/invoice/details?id=7`, `/invoice.info?invoice_id=7` and `/invoices/7` are the same to routing,
and so are `/quotes/reopen/7` and `/quotes/7/reopen`.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from alfred_shared.text.lexicon import search_terms
from alfred_shared.text.morphology import singular
from alfred_shared.text.normalise import words_of

_SEPARATOR = re.compile(r"[/:.#](?![^{}]*\})")
_NOT_A_NAME = re.compile(r"\.(?:json|xml|\{\w+\})(?=/|#|$)|/(?:v\d[\w.]*|rest)(?=/|$)|#.*=.*", re.I)
_ONE = frozenset({"detail", "details", "info", "show"})
_MANY = frozenset({"list", "all"})
_BRINGS_IN = frozenset({"book", "register", "import", "submit", "upload", "search", "count"})
"""Verbs that need no existing record, though their fields may include an id."""


def segments_of(path: str, fields: Iterable[str]) -> list[str]:
    """Return the path's segments, with ids in braces. `fields` are its query and body names."""
    segments = [each for each in _SEPARATOR.split(_NOT_A_NAME.sub("", path)) if each]
    if segments[-2:-1] == ["actions"] and _is_name(segments[-1]) and _is_verb(segments[-1]):
        del segments[-2]
    id_comes_last = [_is_name(each) for each in segments[-3:]] == [True, True, False]
    if id_comes_last and _is_verb(segments[-2]) and not _makes_or_lists(segments[-2]):
        return [*segments[:-2], segments[-1], segments[-2]]
    if len(segments) < 2 or not all(map(_is_name, segments[-2:])):
        return segments
    *names, last = segments
    is_padding = last.lower() in _ONE | _MANY
    if not (is_padding or _is_verb(last)):
        return segments
    return [*_with_ids(names, last, fields), *([] if is_padding else [last])]


def _with_ids(names: list[str], last: str, fields: Iterable[str]) -> list[str]:
    taken = {"".join(words_of(field)) for field in fields}
    takes_own_id = not _makes_or_lists(last)
    segments = []
    for name, following in pairwise([*names, ""]):
        segments.append(name)
        record = singular("".join(words_of(name)))
        has_id = f"{record}id" in taken or (record in taken and last.lower() in _ONE)
        if _is_name(following) if following else takes_own_id:
            segments += ["{id}"] if has_id or (not following and "id" in taken) else []
    return segments


def _is_name(segment: str) -> bool:
    return bool(segment) and "{" not in segment


def _is_verb(segment: str) -> bool:
    terms = search_terms(segment)
    if not terms or (len(terms) == 1 and singular(segment) != segment):
        return False
    return segment == "new" or bool(terms[0].actions and (terms[0].generic or not terms[0].noun))


def _makes_or_lists(segment: str) -> bool:
    if segment.lower() in _ONE:
        return False
    if segment.lower() in _MANY or segment == "new":
        return True
    verb = search_terms(segment)[0]
    makes = verb.generic and verb.actions.get("create") == 1
    return makes or verb.lemma in _MANY or not verb.concepts.isdisjoint(_BRINGS_IN)
