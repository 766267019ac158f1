"""Derives a template from a document and its confirmed values."""

from collections.abc import Mapping, Sequence

from alfred_extractor.doctypes.trade.head.deadlines import mistakes_discount_date
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.layout.scoring import LEGIBLE
from alfred_extractor.layout.spans import Span, overlap
from alfred_extractor.meanings import field_concepts, same_value
from alfred_extractor.templates.anchors import spots_for, values_at
from alfred_extractor.templates.tables import headings_of
from alfred_extractor.templates.template import (
    Landmark,
    Rule,
    Spot,
    Template,
    mark_of,
    outer_cells,
    rule_key,
)
from alfred_extractor.templates.type_signs import type_signs
from alfred_extractor.value_search import (
    Printed,
    PrintedValue,
    alphanumerics,
    label_key,
    undated_key,
)
from alfred_shared.contracts.base_model import digest
from alfred_shared.contracts.fields import Field, Source, WantedField
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.values import DateOrder, plain_decimal, to_decimal

MAX_SPOTS = 4
MAX_PLACES = 40
MAX_SIGNS = 300
MIN_LANDMARKS = 4
MIN_SIMILARITY = 80
MIN_TYPED = 3
"""A shorter text is on most pages by chance, so only a mark on the page says where it belongs."""
_CLASSIFYING = (KIND.name, "currency")


def derive_template(
    printed: Printed,
    wanted: tuple[WantedField, ...],
    confirmed: Mapping[str, Field],
    known: Template | None,
    doctype: DocumentType,
) -> Template | None:
    """Return the template. It keeps the rules of `known` for fields that this lesson omits."""
    concepts = field_concepts(wanted)
    facts = {
        concepts[name]: str(f.value)
        for name, f in confirmed.items()
        if f.value and name in concepts
    }
    own = {c: _cells_with(facts[c], printed) for c in (*doctype.issuer_ids, "iban") if c in facts}
    mark = next((cells[0] for cells in own.values() if cells), None)
    read = read_fields(printed.pages, wanted)
    mark = mark or _misread_name(facts.get(doctype.issuer_name, ""), printed)
    is_identified = mark is not None
    if not (mark := mark or _headline(printed)):
        return None
    rules, labels = dict(known.rules if known else {}), list[Span]()
    for field in wanted:
        if field.name in confirmed:
            concept = concepts[field.name]
            key = rule_key(field.name, concepts)
            rule = _rule(
                field, concept, confirmed[field.name], read[field.name], printed, labels, doctype
            )
            if _is_doubt_confirmed(field, confirmed[field.name], read[field.name]):
                doubted = read[field.name]
                rule = rule.but(confirmed=doubted.note, context=printed.context(doubted))
            if rule.constant and not is_identified:
                rule = rule.but(constant=False)
            rules[key] = _merged(rule, rules.get(key))
    landmarks = _landmarks(labels, printed)
    apart = [] if doctype.issuer == "seller" else [doctype.issuer]  # Stored ids have no issuer.
    return Template(
        id=known.id
        if known
        else digest([mark_of(mark), [m.label for m in landmarks], *apart])[:12],
        sender=facts.get(doctype.issuer_name, mark.text),
        mark=mark_of(mark),
        mark_box=mark.box,
        identity=tuple(facts[c] for c in doctype.issuer_ids if own.get(c)),
        landmarks=landmarks,
        order=_order(wanted, confirmed, printed) or (known.order if known else None),
        rules=rules,
        issuer=doctype.issuer,
    )


def _is_doubt_confirmed(field: WantedField, confirmed: Field, read: Field) -> bool:
    return read.status == "uncertain" and same_value(field, confirmed.value, read.value)


def _order(
    wanted: Sequence[WantedField], confirmed: Mapping[str, Field], printed: Printed
) -> DateOrder | None:
    dates = (confirmed[f.name].value for f in wanted if f.type == "date" and f.name in confirmed)
    orders = {
        found.value == day
        for day in filter(None, dates)
        for found in printed.find("date", str(day))
        if found.other
    }
    return printed.order if len(orders) != 1 else "dmy" if True in orders else "mdy"


def _merged(rule: Rule, old: Rule | None) -> Rule:
    """Return the new rule, or the old one if this document merely lacks the field."""
    if old is None:
        return rule
    if rule.absent and not rule.corrected:
        return old if old.absent else old.but(absent=True)
    if rule.example == old.example:
        rule = rule.but(signs=tuple(dict.fromkeys((*rule.signs, *old.signs)))[:MAX_SIGNS])
    labels = {spot.label for spot in rule.spots}
    still = old.corrected and any(spot.label in labels for spot in old.spots)
    return rule.but(corrected=True) if still else rule


def _cells_with(text: str, printed: Printed) -> list[Span]:
    """Return the cells in which the text begins, the best mark first.

    A good mark is on the first page, legible, and free of figures that change with each document.
    """
    outer = {cell.row for cell in outer_cells(printed)}
    starts = (found.spans[0] for found in printed.find("text", text))
    ranked = [
        (
            (span.before().has_digit or span.after().has_digit),
            span.row.page.number,
            span.cell.legibility < LEGIBLE,
            len(span.cell.text) > len(span.text) and len(span.cell.text),
            span.cell,
        )
        for span in starts
        if span.row in outer
    ]
    return [each[-1] for each in sorted(ranked, key=lambda each: each[:-1])]


def _misread_name(name: str, printed: Printed) -> Span | None:
    """Return the cell that nearly spells the name, as OCR or a shorter form of it may."""
    from rapidfuzz.fuzz import ratio

    alike = (
        c
        for c in outer_cells(printed)
        if ratio(alphanumerics(c.text), alphanumerics(name)) >= MIN_SIMILARITY
    )
    return next(alike, None) if alphanumerics(name) else None


def _headline(printed: Printed) -> Span | None:
    cells = [c for c in outer_cells(printed) if c.row.page.number == 1 and _is_fixed(c)]
    return max(cells, key=lambda cell: round(cell.height), default=None)


def _is_fixed(cell: Span) -> bool:
    return len(label_key(cell.text)) > 3 and not any(map(str.isdigit, cell.text))


def _landmarks(labels: list[Span], printed: Printed) -> tuple[Landmark, ...]:
    if len(labels) < MIN_LANDMARKS:
        fixed = [cell for cell in outer_cells(printed) if _is_fixed(cell)]
        fixed.sort(key=lambda cell: (cell.text.endswith(":"), round(cell.height)), reverse=True)
        labels += fixed[: MIN_LANDMARKS - len(labels)]
    cells = {undated_key(cell, printed.layout): cell.box for cell in labels}
    return tuple(Landmark(label=text, left=b[0], right=b[2]) for text, b in sorted(cells.items()))


def _rule(
    field: WantedField,
    concept: str | None,
    confirmed: Field,
    read: Field,
    printed: Printed,
    labels: list[Span],
    doctype: DocumentType,
) -> Rule:
    """Return the field's rule, and add the cells of its labels to `labels`."""
    corrected = not same_value(field, confirmed.value or None, read.value)
    if confirmed.value in (None, "", []):
        # Only a person's removal says that the reader was wrong.
        misled = corrected and confirmed.stage == "person"
        return Rule(
            absent=True, corrected=misled, misread=printed.context(read) if misled else None
        )
    if field.type == "table":
        headings = headings_of(field, confirmed.value, printed)
        labels += headings
        # Rows that add up were not misread because a person added to them or restated them.
        if read.status == "confident" and not headings:
            corrected = False
        return Rule(corrected=corrected, headings={c.text: name for c, name in headings.items()})
    value = str(confirmed.value)
    rule = Rule(example=value, corrected=corrected and read.value is not None)
    if concept == KIND.name:
        rule = rule.but(signs=tuple(sorted(type_signs(printed.layout))))
    if concept in _CLASSIFYING or concept == doctype.issuer_name:
        return rule.but(constant=True, misread=read.value)
    places = _places(field, value, confirmed.source, printed)
    if not places and (number := to_decimal(value)) and field.type == "number":
        places = _places(field, plain_decimal(-number), confirmed.source, printed)
        rule = rule.but(negated=bool(places))
    is_marked = confirmed.source is not None and confirmed.source.bbox is not None
    if corrected and not is_marked and field.type == "text" and len(value) < MIN_TYPED:
        places = []
    if not places:
        is_fixed = (concept or "").startswith(f"{doctype.issuer}_") and read.value is None
        return rule.but(constant=is_fixed)
    if all(mistakes_discount_date(concept, found.spans[0]) for found in places):
        rule = rule.but(for_discount=True)
    spots = _spots(field, places, printed)
    labels += [cell for spot, cell in spots if cell and spot.side != "inline"]
    labels += [
        cell for spot, cell in spots if cell and spot.side == "inline" and field.type != "text"
    ]
    return rule.but(spots=tuple(spot for spot, _ in spots))


def _places(
    field: WantedField, value: str, source: Source | None, printed: Printed
) -> list[PrintedValue]:
    """Return where the value is printed: only the marked place, if one was marked."""
    places = list(printed.find(field.type, value))
    if source and source.bbox:
        box = source.bbox
        marked = [
            found
            for found in places
            for span in found.spans[:1]
            if span.row.page.number == source.page
            and overlap(span.box, box) > 0
            and box[1] < (span.box[1] + span.box[3]) / 2 < box[3]
        ]
        places = marked or places
    return places[-MAX_PLACES:]


def _spots(
    field: WantedField, places: Sequence[PrintedValue], printed: Printed
) -> list[tuple[Spot, Span | None]]:
    """Return the spots that lead back to the value, and to as little else as possible."""
    ranked: dict[tuple[str, str], tuple[tuple[bool, int], Spot, Span | None]] = {}
    for found in places:
        for order, (spot, cell) in enumerate(spots_for(found, field.type)):
            values = [f.value for f in values_at(spot, field.type, printed)]
            if any(same_value(field, value, found.value) for value in values):
                others = any(not same_value(field, value, found.value) for value in values)
                rank = (others, order + _weakness(spot, found))
                ranked.setdefault((spot.side, spot.label), (rank, spot, cell))
    best = min((rank for rank, _, _ in ranked.values()), default=None)
    return [(spot, cell) for rank, spot, cell in ranked.values() if rank == best][:MAX_SPOTS]


def _weakness(spot: Spot, found: PrintedValue) -> int:
    """Return a spot's rank. The item to the left of a figure in a table is a poor label."""
    in_table = len(found.spans[0].row.cells) > 3 and spot.side == "left" and spot.skip > 0
    return 2 * in_table + {"inline": 0, "left": 0, "above": 1, "place": 3}[spot.side]
