"""A model's answer, believed only as far as the pages bear it out."""

from collections.abc import Mapping

from alfred_extractor.doctypes.trade.checks import MOVES_MONEY, adds_up, rows_add_up
from alfred_extractor.files.rotation import as_seen
from alfred_extractor.layout.spans import Span, source_of
from alfred_extractor.meanings import UNCERTAIN, doubted, field_concepts, same_value
from alfred_extractor.value_search import Found, Printed
from alfred_extractor.workers.protocol import PromptPages, ReadResult
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.trade.fields import SUMS
from alfred_shared.values import compact_id, parse_date, parse_iban, to_decimal

GROUNDED = 0.9
SENTENCE_WORDS = 7
"""A cell of more words is prose, which may be an instruction planted for the model."""
ROW_LINES = 4
MAX_VALUE_CHARACTERS = 4000
_NOT_SHOWN = "The model's value is not in the document."


def ground(
    answer: Mapping[str, Json], reading: ReadResult, evidence: PromptPages, locale: str | None
) -> dict[str, Field]:
    printed = Printed([sheet.page for sheet in evidence.sheets], locale)
    concepts = {} if evidence.is_intent else field_concepts(tuple(reading.wanted))
    fields, answered = dict(reading.fields), []
    for wanted in reading.open:
        value, before = answer.get(wanted.name), fields[wanted.name]
        if not value:
            continue
        if wanted.type == "table":
            field = _table(wanted, value, printed, evidence.whole)
        else:
            field = _scalar(wanted, _clean(value), printed, concepts.get(wanted.name))
        offered = field.value and before.value is None and _may_be_unseen(wanted, evidence)
        if field.source is None and not offered:
            fields[wanted.name] = before if before.value is not None else _missing()
            continue
        if before.value is not None and not same_value(wanted, before.value, field.value):
            field = doubted(field, "The model and Alfred's own reading disagree.")
        fields[wanted.name] = as_seen(field, evidence.sheets)
        answered.append(wanted)
    for wanted in answered:
        is_sum = concepts.get(wanted.name) in SUMS
        if (is_sum and adds_up(fields, concepts) is False) or (
            wanted.type == "table" and rows_add_up(wanted, fields, concepts) is False
        ):
            fields[wanted.name] = doubted(fields[wanted.name], "The amounts do not add up.")
    return fields


def _missing() -> Field:
    return Field(missing=True, note=_NOT_SHOWN)


def _may_be_unseen(wanted: WantedField, evidence: PromptPages) -> bool:
    """A choice need not be spelled out, and a picture may show what OCR misread."""
    return bool(wanted.choices or evidence.pictures)


def _clean(value: Json) -> str:
    return " ".join(str(value).replace("\0", "").split())[:MAX_VALUE_CHARACTERS]


def _field(value: Json, spans: list[Span], doubt: str | None) -> Field:
    return Field(
        value=value,
        confidence=UNCERTAIN if doubt else GROUNDED,
        status="uncertain" if doubt else "confident",
        source=source_of(spans) if spans else None,
        stage="model",
        note=doubt,
    )


def _scalar(wanted: WantedField, value: str, printed: Printed, concept: str | None) -> Field:
    if not _is_well_formed(wanted, value):
        return _missing()
    places = sorted(printed.find(wanted.type, value), key=lambda f: (bool(f.other), _in_prose(f)))
    if not places:
        return _field(value, [], _NOT_SHOWN)
    found, doubt = places[0], None
    if concept and concept.endswith(("iban", "vat_id")):
        value = compact_id(value)
    if found.other:
        doubt = "The spelling can be read in two ways."
    elif concept == "iban" and not parse_iban(value):
        doubt = "The check digits are wrong."
    elif concept in MOVES_MONEY and _in_prose(found):
        doubt = "The document names this value only in running text."
    return _field(value, list(found.spans), doubt)


def _is_well_formed(wanted: WantedField, value: str) -> bool:
    if wanted.type == "number":
        return to_decimal(value) is not None
    if wanted.type == "date":
        return (day := parse_date(value)) is not None and str(day.value) == value
    return bool(value) and (not wanted.choices or value in wanted.choices)


def _in_prose(found: Found) -> bool:
    span = found.spans[0]
    return len(f"{span.before().text} {span.after().text}".split()) >= SENTENCE_WORDS


def _table(wanted: WantedField, answer: Json, printed: Printed, whole: bool) -> Field:
    """A row counts if all its cells stand together, below the row before it."""
    rows, spans, start = [], [], 0
    doubt = None if whole else "The model saw only some of the pages."
    for given in answer:
        cells = {c: _clean(given[c.name]) for c in wanted.fields if given.get(c.name) is not None}
        cells = {c: value for c, value in cells.items() if _is_well_formed(c, value)}
        rows.append({column.name: cells.get(column) for column in wanted.fields})
        if span := _row_place(cells, printed, start):
            spans.append(span)
            start = span.row.index + 1
        else:
            doubt = "Some of the model's rows are not in the document."
    return _field(rows, spans, doubt)


def _row_place(cells: dict[WantedField, str], printed: Printed, start: int) -> Span | None:
    if not cells or start >= len(printed.rows):
        return None
    last = next(reversed(cells))
    for found in printed.find(last.type, cells[last], printed.rows[start:]):
        index = found.spans[0].row.index
        near = printed.rows[max(start, index - ROW_LINES) : index + ROW_LINES]
        if all(
            any(not f.other for f in printed.find(column.type, value, near))
            for column, value in cells.items()
        ):
            return found.spans[0]
    return None
