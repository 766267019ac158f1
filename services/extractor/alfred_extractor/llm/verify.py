"""Checks the LLM's answers against the pages, the sums and the layout reader."""

from collections.abc import Mapping, Sequence

from alfred_extractor.doctypes.trade.checks import MOVES_MONEY, adds_up, rows_add_up
from alfred_extractor.doctypes.trade.payment_codes import checked_by_codes, is_disputed
from alfred_extractor.doctypes.trade.plausibility import PARTY_NAMES, Rivals, currency_marks
from alfred_extractor.files.rotation import as_seen
from alfred_extractor.layout.scoring import is_vetoed
from alfred_extractor.layout.spans import Span, source_of
from alfred_extractor.meanings import UNCERTAIN, Concepts, doubted, field_concepts, same_value
from alfred_extractor.value_search import Printed, PrintedValue, alphanumerics
from alfred_extractor.workers.protocol import PromptPages, ReadResult
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.fields import SUMS, TOTALS
from alfred_shared.values import compact_id, parse_date, parse_iban, to_decimal
from alfred_shared.values.companies import same_company

GROUNDED = 0.9
LIKELY = 0.5
"""A reading that is less probable than this cannot contradict a grounded answer."""
SENTENCE_WORDS = 7
"""A cell of more words is prose, which may be an instruction planted for the LLM."""
ROW_LINES = 4
MAX_VALUE_CHARACTERS = 4000
_NOT_SHOWN = "The model's value is not in the document."
_NOT_THERE = "The model found no such value, and Alfred's own reading was uncertain."
_DISAGREE = "The model and Alfred's own reading disagree."


def ground(
    answer: Mapping[str, Json], reading: ReadResult, evidence: PromptPages, locale: str | None
) -> dict[str, Field]:
    """Return the fields with each answer that the pages bear out."""
    printed = Printed([sheet.page for sheet in evidence.sheets], locale)
    concepts = {} if evidence.is_intent else field_concepts(tuple(reading.wanted))
    fields, rivals = dict(reading.fields), Rivals(printed, reading.fields, concepts)
    for wanted in reading.open:
        value, before = answer.get(wanted.name), fields[wanted.name]
        concept = concepts.get(wanted.name)
        if is_disputed(before):
            continue
        if not value:
            if evidence.whole and _may_be_dropped(wanted, concept, reading.fields, concepts):
                fields[wanted.name] = Field(missing=True, note=_NOT_THERE)
            continue
        if wanted.type == "table":
            field = _table(wanted, value, printed, evidence.whole)
        else:
            field = _scalar(wanted, _clean(value), printed, concept, before, rivals)
        if field.source or (field.value and _is_offered(wanted, before, evidence)):
            fields[wanted.name] = _weighed(wanted, concept, as_seen(field, evidence.sheets), before)
        elif before.value is None:
            fields[wanted.name] = _missing()
    answered = [w for w in reading.open if fields[w.name].stage == "model"]
    fields = _with_sums_checked(fields, answered, concepts, printed)
    return checked_by_codes(fields, concepts, printed.pages, locale)


def _may_be_dropped(
    wanted: WantedField, concept: str | None, fields: Mapping[str, Field], concepts: Concepts
) -> bool:
    """Return whether the LLM's "not there" outweighs the reading. A sum that holds does not."""
    if fields[wanted.name].status != "uncertain" or concept == KIND.name:
        return False
    return concept not in SUMS or not adds_up(fields, concepts)


def _is_offered(wanted: WantedField, before: Field, evidence: PromptPages) -> bool:
    """Return whether a value that the text lacks is still worth a person's look."""
    # A choice need not be spelled out, and a picture may show what OCR misread.
    return before.value is None and bool(wanted.choices or evidence.pictures)


def _weighed(wanted: WantedField, concept: str | None, field: Field, before: Field) -> Field:
    """Return the answer, the earlier reading, or the answer with a doubt where the two differ."""
    agrees = same_value(wanted, before.value, field.value) or (
        concept in PARTY_NAMES and same_company(str(before.value), str(field.value))
    )
    if agrees or before.value is None:
        stands = before.status == "confident" or (concept in TOTALS and is_vetoed(before))
        return before if stands else field
    if concept in PARTY_NAMES and alphanumerics(str(before.value)) in alphanumerics(
        str(field.value)
    ):
        return field  # The reader cut the name short.
    is_invalid = concept == "iban" and not parse_iban(str(before.value))
    if before.confidence < LIKELY or is_invalid or field.status != "confident":
        return field
    return doubted(field, _DISAGREE)


def _with_sums_checked(
    fields: dict[str, Field], answered: Sequence[WantedField], concepts: Concepts, printed: Printed
) -> dict[str, Field]:
    """Doubt the answers that fail a sum. One that holds settles a disagreement with the reader."""

    def judge(name: str, holds: bool | None) -> None:
        if holds is False:
            fields[name] = doubted(fields[name], "The amounts do not add up.")
        elif holds and fields[name].note == _DISAGREE:
            fields[name] = fields[name].but(status="confident", confidence=GROUNDED, note=None)

    for table in (wanted for wanted in answered if wanted.type == "table"):
        holds, adjustments = rows_add_up(table, fields, concepts, printed)
        fields |= adjustments
        judge(table.name, holds)
    for wanted in answered:
        if concepts.get(wanted.name) in SUMS:
            judge(wanted.name, adds_up(fields, concepts))
    return fields


def _missing() -> Field:
    return Field(missing=True, note=_NOT_SHOWN)


def _clean(value: Json) -> str:
    return " ".join(str(value).replace("\0", "").split())[:MAX_VALUE_CHARACTERS]


def _field(value: Json, spans: Sequence[Span], doubt: str | None) -> Field:
    return Field(
        value=value,
        confidence=UNCERTAIN if doubt else GROUNDED,
        status="uncertain" if doubt else "confident",
        source=source_of(spans) if spans else None,
        stage="model",
        note=doubt,
    )


def _scalar(
    wanted: WantedField,
    value: str,
    printed: Printed,
    concept: str | None,
    before: Field,
    rivals: Rivals,
) -> Field:
    if not _is_well_formed(wanted, value):
        return _missing()
    if concept == "currency":
        spans, doubt = currency_marks(value.upper(), printed)
        return _field(value.upper(), spans, doubt if spans else _NOT_SHOWN)
    places = sorted(printed.find(wanted.type, value), key=lambda f: (bool(f.other), _in_prose(f)))
    if not places:
        return _field(value, [], _NOT_SHOWN)
    found, doubt = places[0], None
    if concept and concept.endswith(("iban", "vat_id")):
        value = compact_id(value)
    is_new = not same_value(wanted, before.value, value)
    if found.other:
        doubt = "The spelling can be read in two ways."
    elif concept == "iban" and not parse_iban(value):
        doubt = "The check digits are wrong."
    elif concept in MOVES_MONEY and _in_prose(found):
        doubt = "The document names this value only in running text."
    elif is_new and (other := rivals.claimant(wanted, concept, places)):
        doubt = f"The document gives this value as its {other}."
    return _field(value, found.spans, doubt)


def _is_well_formed(wanted: WantedField, value: str) -> bool:
    if wanted.type == "number":
        return to_decimal(value) is not None
    if wanted.type == "date":
        return (day := parse_date(value)) is not None and str(day.value) == value
    return bool(value) and (not wanted.choices or value in wanted.choices)


def _in_prose(found: PrintedValue) -> bool:
    span = found.spans[0]
    return len(f"{span.before().text} {span.after().text}".split()) >= SENTENCE_WORDS


def _table(wanted: WantedField, answer: Json, printed: Printed, whole: bool) -> Field:
    """Return the table. A row counts if its cells stand together, below the row before it."""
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
