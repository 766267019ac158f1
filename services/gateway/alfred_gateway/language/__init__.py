"""Puts what Alfred says into the viewer's language, as a response leaves the gateway."""

import re
from collections import Counter
from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeVar, get_args

from alfred_gateway.language.call_labels import call_label, column_labels, value_labels
from alfred_shared.contracts.base_model import Error, Model
from alfred_shared.contracts.fields import Field
from alfred_shared.contracts.mapping import NO_VALUE, Finding, MappingDecision, Question
from alfred_shared.contracts.messages.public import (
    AuditEntry,
    CallRecord,
    Omission,
    Result,
    Status,
    Wait,
)
from alfred_shared.contracts.reserved_pointers import CREATE, DUPLICATE, FIELDS, IGNORE
from alfred_shared.contracts.unused import unused_pointer
from alfred_shared.doctypes.base import KIND
from alfred_shared.values.locales import find_locale, language

M = TypeVar("M", bound=Model)

MAX_CHARACTERS = 4000
"""A longer text is somebody else's for the most part, and is shown as it is."""

_OWN_CHOICES = (DUPLICATE, unused_pointer("files"), f"{FIELDS}/{KIND.name}")
"""The questions whose candidates are all in Alfred's words."""
_USERS_WORDS = (
    unused_pointer("words"),
    f"{unused_pointer('data')}/",
    f"{unused_pointer('files')}/",
)
"""The questions whose label quotes the request."""
_CODED_EVENTS = (*get_args(Status), "held_up", "tool_refused")
"""The audit events whose detail is a code."""
_RANGE = re.compile(r"\s*([a-z]{2,8})(-[a-z]{2}\b)?[-\w]*\s*(?:;\s*q=([01](?:\.\d{0,3})?))?\s*")
_viewer: ContextVar[str | None] = ContextVar("viewer", default=None)


def choose_language(accept_language: str) -> None:
    """Set the locale of this request's answer: the header's best German or English one."""
    ranges = filter(None, map(_RANGE.fullmatch, accept_language.lower()[:500].split(",")))
    weights = {each[1] + (each[2] or ""): float(each[3] or 1) for each in ranges}
    offered = [tag for tag, q in weights.items() if q and tag.partition("-")[0] in ("de", "en")]
    _viewer.set(max(offered, key=weights.__getitem__, default="en" if weights else None))


def say(text: str, kind: str = "text") -> str:
    """Return one of Alfred's texts in the viewer's language. `kind` is a `msgctxt`."""
    tag = _viewer.get()
    return _translated(text, kind, tag) if tag and 0 < len(text) <= MAX_CHARACTERS else text


@lru_cache(maxsize=4096)
def _translated(text: str, kind: str, tag: str) -> str:
    from alfred_gateway.language.catalogue import translate

    return translate(text, kind, find_locale(tag) or language(tag[:2]))


def call_name(name: str) -> str:
    """Return an operation, a recipe or one of its calls in the viewer's words."""
    return say(call_label(name), "action")


def localised(model: M) -> M:
    """Return the model with Alfred's texts, at any depth, in the viewer's language."""
    if _viewer.get() is None:
        return model
    changes = {name: _within(value) for name, value in vars(model).items()}
    if texts := _TEXTS.get(type(model)):
        changes |= texts(model)
    return model.but(**changes)


def _within(value: Any) -> Any:
    if isinstance(value, Model):
        return localised(value)
    if isinstance(value, tuple | list) and value and isinstance(value[0], Model):
        return type(value)(map(localised, value))
    if isinstance(value, dict) and isinstance(next(iter(value.values()), None), Model):
        return {key: localised(each) for key, each in value.items()}
    return value


def _message(model: Error | Finding | Wait) -> dict[str, Any]:
    return {"message": say(model.message)}


def _feedback(run: Result) -> dict[str, Any]:
    """Return the feedback. A chat's begins with the LLM's answer, which stays as it is."""
    answer = run.turns[-1] if run.turns and run.feedback.startswith(run.turns[-1]) else ""
    return {"feedback": answer + say(run.feedback.removeprefix(answer), "feedback")}


def _question(question: Question) -> dict[str, Any]:
    """Return the question's texts. A record's name or a file's is no text of Alfred's."""
    pointer, candidates = question.pointer, []
    for each in question.candidates:
        is_ours = pointer in _OWN_CHOICES or each.value in (CREATE, IGNORE)
        kind = "choice" if is_ours else f"choice_{question.reason}"
        candidates.append(each.but(label=say(each.label, kind)))
    is_users = pointer.startswith(_USERS_WORDS)
    return {
        "message": say(question.message),
        "label": question.label if is_users else say(question.label, "label"),
        "candidates": tuple(candidates),
    }


def _call(call: CallRecord) -> dict[str, Any]:
    notes = (each for each in call.warnings if each.endswith(NO_VALUE.format("")))
    return {
        "warnings": tuple(map(say, call.warnings)),
        "notes": tuple(map(say, notes)),
        "label": call_name(call.name),
        "labels": _distinct(value_labels(call)) | _distinct(column_labels(call)),
    }


def _distinct(labels: dict[str, str]) -> dict[str, str]:
    """Return the labels in the viewer's language, except any that would name two values."""
    said = {at: say(label, "label") for at, label in labels.items()}
    uses = Counter(said.values())
    return {at: label for at, label in said.items() if uses[label] == 1}


def _detail(entry: AuditEntry) -> dict[str, Any]:
    kind = "code" if entry.event in _CODED_EVENTS else f"audit_{entry.event}"
    return {"detail": say(entry.detail, kind)}


_TEXTS: dict[type[Model], Callable[[Any], dict[str, Any]]] = {
    Error: _message,
    Finding: _message,
    Wait: _message,
    Result: _feedback,
    Question: _question,
    AuditEntry: _detail,
    Field: lambda field: {"note": field.note and say(field.note)},
    MappingDecision: lambda decision: {"rule": say(decision.rule, "rule")},
    Omission: lambda omission: {"name": say(omission.name, "label")},
    CallRecord: _call,
}
"""By model: a function that returns its members that hold Alfred's own words, translated."""
