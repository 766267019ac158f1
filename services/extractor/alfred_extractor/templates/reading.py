"""Reads a document by its sender's template, beside the layout reader."""

from collections.abc import Mapping, Sequence
from decimal import Decimal

from alfred_extractor.doctypes.trade.checks import (
    ADDED_BY_RATE,
    DIFFERS_BY_RATE,
    adds_up,
    rate_gives_tax,
    rows_add_up,
)
from alfred_extractor.doctypes.trade.head.deadlines import mistakes_discount_date
from alfred_extractor.doctypes.trade.sums.captions import cues_of
from alfred_extractor.layout.reader import read_known_table
from alfred_extractor.layout.scoring import HARD_TO_READ, is_vetoed, misreading
from alfred_extractor.layout.spans import source_of
from alfred_extractor.meanings import Concepts, doubted, field_concepts, same_value
from alfred_extractor.templates.anchors import values_at
from alfred_extractor.templates.template import MIN_FIT, Rule, Template, rule_key
from alfred_extractor.templates.type_signs import has_new_signs, has_unknown_title, name_parts
from alfred_extractor.value_search import Printed, PrintedValue, label_key
from alfred_shared.contracts.fields import MISSING, Field, Source, WantedField
from alfred_shared.doctypes import document_types
from alfred_shared.doctypes.base import KIND
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, SUMS, TOTALS
from alfred_shared.values import compact_id, parse_iban, plain_decimal, to_decimal

LEARNED = 0.98


def apply_template(
    template: Template,
    fit: float,
    printed: Printed,
    wanted: tuple[WantedField, ...],
    read: Mapping[str, Field],
) -> tuple[dict[str, Field], frozenset[str]]:
    """Return the bettered fields, and the names of those that the sender does not print."""
    concepts = field_concepts(wanted)
    rules = {f: rule for f in wanted if (rule := template.rules.get(rule_key(f.name, concepts)))}
    fields, printed.usual_order = dict(read), template.order
    for field, rule in rules.items():
        if field.type != "table":
            concept = concepts[field.name]
            if rule.signs:  # A large name is no title, wherever it wraps.
                rule = rule.but(signs=(*rule.signs, *name_parts(template.sender)))
            taken = _places_of_other_dates(field, rules, printed)
            own = read[field.name]
            fields[field.name] = _scalar(field, concept, rule, fit, printed, own, taken)
    fields |= _unprinted_net(rules, printed, fields, read, concepts)
    for field, rule in rules.items():
        if field.type == "table" and field.name != ADJUSTMENTS.name:
            fields |= _table(field, rule, printed, fields, concepts)
    for name, found in fields.items():
        # The place where a sender prints its one rate holds the first of several, too.
        is_rate = concepts.get(name) == DIFFERS_BY_RATE and found.stage == "learned"
        if is_rate and not rate_gives_tax(fields, concepts):
            fields[name] = read[name]
    _check_sums(wanted, fields, read, concepts)
    if _has_new_account(rules, fields, concepts):
        # The person vouched for this sender with another account, so the books are asked again.
        names = (name for name in fields if concepts[name] == f"{template.issuer}_name")
        stage = "ocr" if printed.pages[0].ocr else "layout"
        fields |= {name: fields[name].but(stage=stage) for name in names if fields[name].value}
    # A tax rate is missing from one invoice and not the next, as its items have it.
    absent = (
        f.name for f, rule in rules.items() if rule.absent or concepts[f.name] == DIFFERS_BY_RATE
    )
    return fields, frozenset(absent)


def _unprinted_net(
    rules: Mapping[WantedField, Rule],
    printed: Printed,
    fields: Mapping[str, Field],
    read: Mapping[str, Field],
    concepts: Concepts,
) -> dict[str, Field]:
    """Return the total less the tax, if a person gave that as the net amount that no line states.

    Such a page prints only the taxed part, and the rest must be printed too, as no older debt.
    """
    by_concept = {concepts[field.name]: field for field in rules}
    if not all(concept in by_concept for concept in SUMS):
        return {}
    net, tax, total = (by_concept[concept] for concept in SUMS)
    if rules[net].spots or any(fields[f.name].status != "confident" for f in (tax, total)):
        return {}
    taught = _difference(rules[total].example, rules[tax].example)
    whole = _difference(fields[total.name].value, fields[tax.name].value)
    rest = _difference(whole, read[net.name].value)
    if not (rules[net].corrected and same_value(net, taught, rules[net].example) and rest):
        return {}
    rows = (found.spans[0].row for found in printed.find("number", rest))
    is_printed = Decimal(rest) > 0 and any("earlier" not in cues_of(row.folded) for row in rows)
    return {net.name: _learned(whole, read[net.name].source)} if is_printed else {}


def _difference(whole: object, part: object) -> str | None:
    high, low = to_decimal(whole), to_decimal(part)
    return None if high is None or low is None else plain_decimal(high - low)


def _places_of_other_dates(
    field: WantedField, rules: Mapping[WantedField, Rule], printed: Printed
) -> list[Source | None]:
    """Return where another date has a longer label: a wrapped "Due date" ends as "Date" does."""
    own = {spot.label for spot in rules[field].spots if spot.label}
    return [
        source_of(found.spans)
        for other, rule in rules.items()
        if field.type == other.type == "date" and rule.example != rules[field].example
        for spot in rule.spots
        if spot.label not in own and spot.label.endswith(tuple(own))
        for found in values_at(spot, "date", printed)
    ]


def _has_new_account(
    rules: Mapping[WantedField, Rule], fields: Mapping[str, Field], concepts: Concepts
) -> bool:
    taught = ((f, rule.example) for f, rule in rules.items() if concepts[f.name] == "iban")
    return any(
        fields[f.name].value and not same_value(f, fields[f.name].value, iban) for f, iban in taught
    )


def _learned(value: object, source: Source | None) -> Field:
    return Field(
        value=value, confidence=LEARNED, status="confident", source=source, stage="learned"
    )


def _scalar(
    field: WantedField,
    concept: str | None,
    rule: Rule,
    fit: float,
    printed: Printed,
    read: Field,
    taken: Sequence[Source | None],
) -> Field:
    if rule.absent and rule.corrected and printed.context(read) == rule.misread:
        return MISSING
    if read.source and read.source in taken:
        read = MISSING
    if rule.constant:
        return _constant(concept, rule, fit, printed, read)
    found: list[PrintedValue] = []
    # Without a label, only its place says what a value is.
    for spot in (spot for spot in rule.spots if spot.label or fit >= MIN_FIT):
        for candidate in values_at(spot, field.type, printed):
            if concept in SUMS and candidate.spans[0].text.endswith("%"):
                continue
            if taken and source_of(candidate.spans) in taken:
                continue
            candidate = _as_taught(field, rule, candidate)
            if _is_alike(field, concept, rule, candidate.value) and (
                rule.for_discount or not mistakes_discount_date(concept, candidate.spans[0])
            ):
                found.append(candidate)
    chosen = _choose(field, concept, rule, found, read)
    if chosen is None:
        if _is_confirmed(field, rule, read, printed):
            return _learned(read.value, read.source)
        mistrusted = rule.corrected and read.value is not None and not rule.absent
        return (
            doubted(read, "This field was misread for this sender before.") if mistrusted else read
        )
    learned = _learned(chosen.value, source_of(chosen.spans))
    if read.status == "confident" and same_value(field, read.value, chosen.value):
        return learned
    if concept in TOTALS and is_vetoed(read) and not rule.corrected and read.note != rule.confirmed:
        return read
    if field.type == "number" and _are_opposite(read, chosen):
        # Only the layout reader knows captions such as "In your favour".
        if not rule.corrected:
            return read
        if not rule.negated and str(read.value).startswith("-"):
            return doubted(read, "The amount is marked as a credit.")
    if chosen.other:
        return doubted(learned, "The spelling can be read in two ways.")
    if read.status == "confident" and not rule.corrected:
        if concept in SUMS and _is_one_rates_share(chosen, read):
            return read
        return doubted(read, f"Where this sender puts it, the page says {chosen.value}.")
    if concept != "iban" and misreading(chosen.value, chosen.spans):
        repeated = same_value(field, chosen.value, rule.example)
        return learned if repeated else doubted(learned, HARD_TO_READ)
    return learned


def _is_one_rates_share(found: PrintedValue, read: Field) -> bool:
    """Return whether it is a line of a table by tax rate, and less than the whole that was read."""
    whole = abs(to_decimal(read.value) or Decimal(0))
    return "%" in found.spans[0].row.text and abs(Decimal(found.value)) < whole


def _are_opposite(read: Field, found: PrintedValue) -> bool:
    return bool(number := to_decimal(read.value)) and number == -Decimal(found.value)


def _is_confirmed(field: WantedField, rule: Rule, read: Field, printed: Printed) -> bool:
    """Return whether a person has approved this very value, with this doubt, for this sender.

    It may also be another value: one that is worked out, and so has no spot, or one that follows
    the same words and lacked only evidence.
    """
    if read.status != "uncertain" or (read.note, printed.context(read)) != (
        rule.confirmed,
        rule.context,
    ):
        return False
    is_derived = field.type != "text" and not rule.spots
    is_labelled = rule.context and not is_vetoed(read) and _is_alike(field, None, rule, read.value)
    may_differ = bool(is_derived or is_labelled) and read.note != HARD_TO_READ
    return may_differ or same_value(field, read.value, rule.example)


def _constant(concept: str | None, rule: Rule, fit: float, printed: Printed, read: Field) -> Field:
    if concept in {t.issuer_name for t in document_types().values()}:
        found = next(printed.find("text", rule.example or ""), None)
        return _learned(rule.example, source_of(found.spans) if found else None)
    if read.value not in (rule.misread, rule.example):
        return read
    if concept == KIND.name:
        # A quote or a credit note looks much like its sender's invoice, so any difference counts.
        if read.status == "confident" and read.value == rule.example:
            if rule.signs and has_unknown_title(printed.layout, rule.signs):
                return doubted(read, "This sender's documents had another title before.")
        elif (fit < 1 and read.value != rule.example) or has_new_signs(printed.layout, rule.signs):
            return read
    return _learned(rule.example, read.source)


def _as_taught(field: WantedField, rule: Rule, found: PrintedValue) -> PrintedValue:
    example = rule.example or ""
    if rule.negated:
        return found._replace(value=plain_decimal(-Decimal(found.value)))
    if field.type == "text" and same_value(field, found.value, example):
        return found._replace(value=example)
    if field.type == "text" and parse_iban(example):
        return found._replace(value=compact_id(found.value))
    return found._replace(value=found.value if example.endswith(".") else found.value.rstrip("."))


def _is_alike(field: WantedField, concept: str | None, rule: Rule, value: str) -> bool:
    """Return whether it looks like the example, and not like the label after an empty field."""
    example = rule.example or ""
    if field.type != "text":
        return True
    if field.choices:
        return value in field.choices
    if concept == "iban" or parse_iban(example):
        return value == example or parse_iban(value) is not None
    if any(map(str.isdigit, example)) and " " not in example:
        return any(map(str.isdigit, value)) and " " not in value
    return not value.endswith(":")


def _choose(
    field: WantedField, concept: str | None, rule: Rule, found: list[PrintedValue], read: Field
) -> PrintedValue | None:
    if not found or all(same_value(field, found[0].value, f.value) for f in found):
        return found[-1 if field.type == "number" else 0] if found else None
    if concept == ADDED_BY_RATE and len(rule.spots) == 1:  # One line for each rate.
        total = sum((Decimal(f.value) for f in found), Decimal(0))
        if read.status != "confident" or same_value(field, read.value, str(total)):
            return PrintedValue(plain_decimal(total), [span for f in found for span in f.spans])
    if concept == DIFFERS_BY_RATE:
        return None
    # An earlier number may be cited on a later document, so only other texts are expected again.
    is_number = concept in {doctype.number for doctype in document_types().values()}
    usual = rule.example if field.type == "text" and not is_number else None
    agreed = read.value if not rule.corrected else None
    return next((f for v in (usual, agreed) for f in found if same_value(field, f.value, v)), None)


def _check_sums(
    wanted: tuple[WantedField, ...],
    fields: dict[str, Field],
    read: Mapping[str, Field],
    concepts: Concepts,
) -> None:
    """Doubt sums that fail, unless the layout reader explains the gap, as by a rounding."""
    holds = adds_up(fields, concepts)
    sums = ((f, read[f.name]) for f in wanted if concepts[f.name] in SUMS)
    if all(
        r.status == "confident" and same_value(f, r.value, fields[f.name].value) for f, r in sums
    ):
        return
    for name, field in fields.items():
        if concepts[name] in SUMS and field.stage == "learned":
            if holds is False:
                fields[name] = doubted(field, "Net and tax do not add up to the total.")
            elif holds and field.note == HARD_TO_READ:
                fields[name] = _learned(field.value, field.source)


def _table(
    table: WantedField, rule: Rule, printed: Printed, fields: dict[str, Field], concepts: Concepts
) -> dict[str, Field]:
    """Return the table, and any adjustments with which it adds up."""
    read = fields[table.name]
    if rule.absent:
        is_misread = rule.corrected and read.status != "confident"
        return {table.name: MISSING} if is_misread else {}
    if rule.corrected:
        read = read_known_table(printed.pages, table, rule.headings, printed.locale)
    if not read.value:
        return {table.name: read}
    if rule.corrected and not rule.headings:
        return {table.name: doubted(read, "This table was misread for this sender before.")}
    learned = {table.name: _learned(read.value, read.source)}
    if read.status == "confident":
        return learned
    holds, adjustments = rows_add_up(table, {**fields, table.name: read}, concepts, printed)
    complete = all(row.get(name) for row in read.value for name in rule.headings.values())
    is_text = not any(page.ocr for page in printed.pages)
    # A doubt names the row that it is about, which differs from one document to the next.
    is_confirmed = rule.confirmed and label_key(read.note or "") == label_key(rule.confirmed)
    if holds and (is_confirmed or (complete and is_text)):
        return learned | adjustments
    is_unpriced = holds is None and concepts[table.name] is None
    return learned if is_confirmed and is_unpriced and is_text else {table.name: read}
