"""Words the mapper's questions for a person, and says which control answers each."""

import reprlib

from alfred_mapper.convert.casts import CastError
from alfred_mapper.inputs.input_values import Fact
from alfred_mapper.inputs.target_types import ValueType
from alfred_shared.concepts import is_party_fact
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import AnswerType, Question
from alfred_shared.schema.validation import SchemaViolation
from alfred_shared.text.labels import label_of

MAX_CANDIDATES = 30

_SHORT = reprlib.Repr()
_SHORT.maxstring = 80
_FINE_UNITS = {3: "in thousandths", 6: "in millionths"}
_BROKEN_LIMITS = {
    "maxLength": "it has more than {limit} characters",
    "minLength": "it has fewer than {limit} characters",
    "maximum": "it is more than {limit}",
    "minimum": "it is less than {limit}",
    "exclusiveMaximum": "it is not less than {limit}",
    "exclusiveMinimum": "it is not more than {limit}",
    "maxItems": "it has more than {limit} entries",
    "minItems": "it has fewer than {limit} entries",
    "multipleOf": "it is not a multiple of {limit}",
    "pattern": "it does not have the form {limit}",
    "format": "it is not a valid {limit}",
    "type": "it is not of the type {limit}",
    "enum": "it is not one of {limit}",
    "const": "it is not {limit}",
}


def quoted(value: Json) -> str:
    return _SHORT.repr(value)


def candidates(choices: tuple[Json, ...]) -> tuple[Candidate, ...]:
    return tuple(Candidate(value=each, label=str(each)) for each in choices[:MAX_CANDIDATES])


def missing(pointer: str, expected: ValueType, field: str | None) -> Question:
    label = _label(pointer, expected)
    return Question(
        pointer=pointer,
        reason="missing",
        message=f"{label} is missing.",
        label=label,
        type=_answer_type(expected),
        candidates=candidates(expected.shape.choices),
        field=field,
    )


def unfit(pointer: str, expected: ValueType, fact: Fact, error: CastError) -> Question:
    """Return the question about a value that the property cannot take, or that is ambiguous."""
    label, value = _label(pointer, expected), quoted(fact.value)
    if fact.value is None:
        message = f"{label} is unclear: {error.why}."
    elif error.reason == "ambiguous":
        message = f"{label} is given as {value}, which is unclear: {error.why}."
    else:
        message = f"{label} cannot be {value}: {error.why}."
    return Question(
        pointer=pointer,
        reason=error.reason,
        message=message,
        label=label,
        type=_answer_type(expected),
        value=fact.value,
        candidates=candidates(error.candidates or expected.shape.choices),
        field=fact.field,
    )


def violated(
    fault: SchemaViolation, expected: ValueType, value: Json, field: str | None
) -> Question:
    """Return the question about a value that the schema refuses."""
    if fault.keyword == "required":
        return missing(fault.pointer, expected, field)
    wording = _BROKEN_LIMITS.get(fault.keyword)
    why = wording.format(limit=fault.limit) if wording else fault.message
    fact = Fact(value, "request")
    question = unfit(fault.pointer, expected, fact, CastError("invalid", why)).but(field=field)
    if value is None or isinstance(value, dict | list):
        return question.but(message=f"{question.label} is not valid: {why}.")
    return question


def which_form(pointer: str, forms: tuple[Json, ...]) -> Question:
    """Return the question about alternatives of the schema that fit equally well."""
    label = label_of(pointer)
    return Question(
        pointer=pointer,
        reason="choice",
        message=f"{label} has several forms that fit equally well. Which is meant?",
        label=label,
        type="choice",
        candidates=candidates(forms),
    )


def _label(pointer: str, expected: ValueType) -> str:
    meaning = expected.meaning
    is_clear = not (meaning.vague or is_party_fact(meaning.concept))
    label = label_of(pointer, meaning.concept if is_clear else None)
    if expected.fixed_scale:
        return f"{label} ({_FINE_UNITS[expected.fixed_scale]})"
    return f"{label} (in cents)" if expected.minor and "cents" not in label else label


def _answer_type(expected: ValueType) -> AnswerType:
    shape, kind = expected.shape, expected.kind
    if kind == "boolean":
        return kind
    if 0 < len(shape.choices) <= MAX_CANDIDATES and not shape.is_array:
        return "choice"
    if shape.is_table:
        return "table"
    if kind == "date" and shape.format != "date-time":
        return kind
    if kind != "number":
        return "text"
    return (
        "integer" if shape.types == {"integer"} or expected.minor or expected.fixed_scale else kind
    )
