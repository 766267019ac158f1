"""Reads the wanted fields from a table's row, by the columns' names."""

from collections.abc import Sequence

from alfred_extractor.doctypes.trade.stored_values import in_percent
from alfred_extractor.files.tables import EXPONENT, TableRecord, heading_concept
from alfred_extractor.meanings import doubted, field_concepts
from alfred_shared.contracts.fields import MISSING, Field, Source, WantedField, stated
from alfred_shared.doctypes.trade.fields import SUMS
from alfred_shared.text.normalise import compact
from alfred_shared.values import (
    currency_in,
    date_order,
    decimal_separator,
    parse_date,
    parse_number,
    plain_decimal,
)


def record_fields(
    record: TableRecord, wanted: tuple[WantedField, ...], locale: str | None
) -> dict[str, Field]:
    """Return the wanted fields, and the other columns under their own names for the mapper."""
    columns = {i: heading for i, heading in enumerate(record.header) if heading}
    meant = {index: heading_concept(heading) for index, heading in columns.items()}
    concepts = field_concepts(wanted, invoice=True)
    fields, taken = {}, set()
    for field in wanted:
        named = [i for i, heading in columns.items() if compact(heading) == compact(field.name)]
        found = named or [i for i in columns if meant[i] and meant[i] == concepts[field.name]]
        cells = [row[index] for index in found for row in record.rows]
        read = MISSING if field.type == "table" else _field(cells, field, locale)
        fields[field.name] = in_percent(read, concepts[field.name])
        taken.update(found)
        if concepts[field.name] == "currency" and not found:
            fields[field.name] = _field(_currencies(record, meant, locale), field, locale)
        elif field.type == "number" and len(record.rows) > 1 and fields[field.name].value:
            fields[field.name] = doubted(fields[field.name], "Several rows have this number.")
    for index in columns.keys() - taken:
        if any(cells := [row[index] for row in record.rows]):
            fields.setdefault(columns[index], _field(cells, WantedField(name="other"), locale))
    return fields


def _currencies(record: TableRecord, meant: dict[int, str | None], locale: str | None) -> list[str]:
    """Return the currencies that stand beside the amounts, or in their headings."""
    amounts = [i for i, concept in meant.items() if concept in SUMS]
    texts = (row[index] for row in (record.header, *record.rows) for index in amounts)
    return [code for text in texts for code in currency_in(text, locale)]


def _field(cells: Sequence[str], wanted: WantedField, locale: str | None) -> Field:
    texts = list(dict.fromkeys(filter(None, cells)))
    if not texts:
        return MISSING
    text = texts[0]
    value: str | None = text
    unclear = False
    if wanted.type == "number":
        number = parse_number(text, decimal_separator((), locale))
        value, unclear = (plain_decimal(number.value), number.ambiguous) if number else (None, True)
    elif wanted.type == "date":
        day = parse_date(text, date_order((), locale))
        value, unclear = (day.value.isoformat(), day.ambiguous) if day else (None, True)
    if value is None:
        return Field(missing=True, note=f"{text!r} is no {wanted.type}.")
    field = stated(value, "layout", Source(text=text))
    if EXPONENT.fullmatch(text) and "+" in text:
        return doubted(field, "A spreadsheet has rounded it.")
    if len(texts) > 1:
        return doubted(field, f"The table also gives {texts[1]!r}.")
    return doubted(field, f"{text!r} can be read in two ways.") if unclear else field
