"""Makes the plan for a schema and a set of fields."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from alfred_mapper.doctypes.trade.concepts import derivation_for
from alfred_mapper.doctypes.trade.properties import holds_lines
from alfred_mapper.inputs.field_names import FieldName
from alfred_mapper.inputs.input_values import REQUESTED, FieldKey
from alfred_mapper.inputs.target_fields import Path, Property, properties_of
from alfred_mapper.matching.assignment import SURE_ODDS, assign
from alfred_mapper.matching.candidates import MatchContext, can_take
from alfred_mapper.matching.plan import FIRM, PASSIVE, TENTATIVE, Link, Plan, generic_path
from alfred_mapper.matching.scorer import FieldMatch, Scorer
from alfred_shared.concepts import PARTY_TERMS, concept_type, is_party_fact, terms_of
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView

_FLAT_LINE = frozenset({None, "description", "note"})


@dataclass(frozen=True)
class PlanInput:
    """Everything but the schema that a plan depends on."""

    keys: tuple[FieldKey, ...]
    context: MatchContext
    settings: tuple[tuple[str, str | None], ...] = ()
    """The pointer of each pin and rule, with the field that a rule names."""
    omitted: tuple[str, ...] = ()
    derived: frozenset[str] = frozenset()
    """The concepts that only this type of document derives."""
    paired: tuple[tuple[str, str, str], ...] = ()
    """A field's name, its property's pointer, and the rule that says who paired them."""


class PlanBuilder:
    def __init__(self, shape: SchemaView, given: PlanInput) -> None:
        self._given = given
        self._paths = {pointer: generic_path(shape, pointer) for pointer, _ in given.settings}
        self._ruled = {self._paths[p]: name for p, name in given.settings if name is not None}
        self._omitted = [self._paths[p] for p in given.omitted if not _names_a_line(shape, p)]
        self._paired = {name: (generic_path(shape, at), rule) for name, at, rule in given.paired}
        for name, (path, rule) in list(self._paired.items()):
            if "." in name and EVERY_ROW in path:  # To pair a column is to pair its table.
                table = path[: path.index(EVERY_ROW)]
                self._paired.setdefault(name.rpartition(".")[0], (table, rule))

    def plan(self, properties: list[Property]) -> Plan:
        return self._scope((), properties, [FieldName(key) for key in self._given.keys], [])

    def _scope(
        self, base: Path, every: list[Property], names: list[FieldName], outer: list[FieldName]
    ) -> Plan:
        """Plan the body or a row. A row may also take the `outer` fields, which are no columns."""
        plan = Plan(base, names + outer, every, known=_by_concept(names))
        properties = self._open_properties(plan)
        plan.scorer = Scorer(properties, self._given.context, len(names))
        tables = [prop for prop in properties if prop.shape.is_table]
        links = self._links(plan, tables, names)
        has_table = bool(links)
        properties = [p for p in properties if not any(_is_inside(p.path, t) for t in links)]
        links |= self._links(plan, [p for p in properties if not p.shape.is_table], names)
        used = {link.name for found in links.values() for link in found}
        for prop in properties:
            if prop.path in links and prop.meaning.concept:
                plan.filled.setdefault(prop.meaning.concept, prop)
        again = self._second_uses(plan, [name for name in names if name in used], outer)
        for prop in properties:
            found, second = links.get(prop.path, []), again.get(prop.path)
            if second and (not found or (second.outer and second.match.rule == "paired")):
                found = [second]
            concept = None
            if prop.required or not self._given.context.required_only:
                has_read = [c for c, known in plan.known.items() if not known[-1].key.look]
                concept = derivation_for(prop, has_read, plan.filled, self._given.derived, found)
            if found or concept or prop.required or prop.meaning.is_lines:
                node = plan.root.at(prop.path)
                node.prop, node.links, node.concept = prop, found, concept
            if (found or concept) and prop.meaning.concept:
                plan.filled.setdefault(prop.meaning.concept, prop)
        lines_placed = has_table and any(name.meaning.is_lines for name in used)
        spare = [name for name in names if name not in used and name.key.kind != "table"]
        for prop in (prop for prop in properties if prop.shape.is_table):
            # Lines within a line, such as a bundle's parts, are filled only from a given table.
            is_due = prop.meaning.is_lines and not (plan.lines or lines_placed or prop.column)
            if prop.path in links or is_due:
                self._plan_rows(plan, prop, [name for name in spare if len(name.key.sources) < 2])
        self._note_settings(plan)
        return plan

    def _open_properties(self, plan: Plan) -> list[Property]:
        """Return the properties without those omitted, and without a looked-up party's details.

        To send the name or account of a party whose id is set would overwrite its record.
        """
        settled, base = set(self._paths.values()), plan.base
        closed = [
            prop.path[:-1]
            for prop in plan.properties
            if base + prop.path in settled and prop.within and prop.within <= PARTY_TERMS
            if len(prop.path) > 1 and terms_of(prop.name) - prop.within in ({"id"}, {"value"})
        ]
        for path in closed:
            plan.root.at(path).is_reference = True
        return [
            prop
            for prop in plan.properties
            if not any((base + prop.path)[: len(path)] == path for path in self._omitted)
            if prop.required or not any(_is_inside(prop.path, path) for path in closed)
        ]

    def _links(
        self, plan: Plan, properties: list[Property], names: list[FieldName]
    ) -> dict[Path, list[Link]]:
        """Assign the request's fields and the others apart, so that neither displaces the other."""
        links: dict[Path, list[Link]] = {}
        for is_requested in (True, False) if properties else ():
            group = [name for name in names if (name.key.rank == REQUESTED) == is_requested]
            assignment = assign(properties, group, partial(self._matches, plan))
            for path, matches in assignment.matches.items():
                links.setdefault(path, []).extend(Link(m, _priority(m)) for m in matches)
            for path, pointer in assignment.contested.items():
                plan.root.at(path).contested = pointer
        for found in links.values():
            found.sort(key=lambda link: -link.name.key.rank)
        return links

    def _matches(self, plan: Plan, name: FieldName) -> Sequence[FieldMatch]:
        """Return the properties that someone named for the field, or else the scored ones."""
        assert plan.scorer is not None
        base, properties, is_table = plan.base, plan.properties, name.key.kind == "table"
        if name.id in self._paired and name.key.kind != "object":
            path, rule = self._paired[name.id]
            named = [p for p in properties if path in (base + p.path, (*base, *p.path, EVERY_ROW))]
            return [
                FieldMatch(name, p, math.inf, rule) for p in named if p.shape.is_table == is_table
            ]
        ruled = {p.path: self._ruled.get(base + p.path) for p in properties if is_table}
        if named := [p for p in properties if is_table and ruled[p.path] == name.text]:
            return [FieldMatch(name, prop, math.inf, "profile") for prop in named]
        if name.key.rank == REQUESTED:
            named = [p for p in properties if name.spelling in p.spellings and can_take(p, name)]
        if named:
            named.sort(key=lambda prop: pointers.join(prop.path) != name.key.pointer)
            return [FieldMatch(name, prop, math.inf, "same name") for prop in named]
        return [
            match for match in plan.scorer.matches(name, False) if not ruled.get(match.prop.path)
        ]

    def _second_uses(
        self, plan: Plan, used: list[FieldName], outer: list[FieldName]
    ) -> dict[Path, Link]:
        """Return the fields that a required property may repeat, or that every row may take."""
        links = [
            Link(match, PASSIVE, is_outer)
            for is_outer, names in ((False, used), (True, outer))
            for name in names
            for match in self._matches(plan, name)
            if (is_outer or match.prop.required) and not (match.veto or match.prop.shape.is_table)
            if match.is_certain or (match.odds >= SURE_ODDS and match.rule.startswith("same"))
            if match.is_certain or is_outer or name.is_read or not match.prop.meaning.vague
        ]
        links.sort(key=lambda link: (link.name.key.rank, link.match.odds))
        return {link.match.prop.path: link for link in links}

    def _plan_rows(self, plan: Plan, prop: Property, spare: list[FieldName]) -> None:
        node, is_lines = plan.root.at(prop.path), prop.meaning.is_lines
        path = (*plan.base, *prop.path, EVERY_ROW)
        cells = properties_of(prop.shape.items, column=is_lines)
        if node.links:
            table = node.links[0].name
            columns = [FieldName(key, is_lines, f"{table.id}.") for key in table.key.columns]
            shared = [n for n in spare if n.id in self._paired or _holds_for_rows(n, is_lines)]
            node.rows = self._scope(path, cells, columns, shared)
        if is_lines:
            flat = [n for n in spare if n.id in self._paired or n.meaning.concept in _FLAT_LINE]
            node.single_row = self._scope(path, cells, [replace(n, column=True) for n in flat], [])
            plan.lines = plan.lines or node.rows or node.single_row
        plan.tables += filter(None, [node.rows or node.single_row])

    def _note_settings(self, plan: Plan) -> None:
        by_path, base = {prop.path: prop for prop in plan.properties}, plan.base
        for pointer, path in self._paths.items():
            if path[: len(base)] == base:
                node = plan.root.at(path[len(base) :])
                node.settings.append(pointer)
                node.prop = node.prop or by_path.get(path[len(base) :])
                if node.prop and self._ruled.get(path) and node.prop.meaning.concept:
                    plan.filled.setdefault(node.prop.meaning.concept, node.prop)


def _priority(match: FieldMatch) -> int:
    """Return the priority. A currency or a unit is sent only with its amount."""
    name, prop = match.name, match.prop
    is_currency = name.meaning.concept == "currency" != prop.meaning.concept
    if (is_currency and prop.within and not prop.alone) or name.key.label[-1:] == ("unit",):
        return PASSIVE if not match.is_certain else FIRM
    is_named = name.is_read or match.is_certain or match.rule == "same name" or prop.column
    return FIRM if is_named and not match.tentative else TENTATIVE


def _names_a_line(shape: SchemaView, pointer: str) -> bool:
    """Return whether the pointer leads into one particular line, rather than into all of them."""
    tokens = pointers.split(pointer)
    tables = (tokens[:i] for i, token in enumerate(tokens) if i and token.isdecimal())
    return any(holds_lines(path[-1], shape.at(pointers.join(path))) for path in tables)


def _by_concept(names: Iterable[FieldName]) -> dict[str, list[FieldName]]:
    known: dict[str, list[FieldName]] = {}
    for name in sorted(names, key=lambda name: (-name.key.rank, name.meaning.vague)):
        concept, role = name.meaning.concept, name.meaning.role
        if concept and "minor" not in name.meaning.terms and not name.key.sources:
            full = f"{role}_{concept}" if is_party_fact(concept) else concept
            known.setdefault(full, []).append(name)
    return known


def _is_inside(path: Path, outer: Path) -> bool:
    return len(path) > len(outer) and path[: len(outer)] == outer


def _holds_for_rows(name: FieldName, is_lines: bool) -> bool:
    """Return whether a field of the document holds for each row, as an account code does."""
    concept = name.meaning.concept
    is_general = concept is None or not (is_lines or concept_type(concept) == "number")
    return is_general and not name.key.sources
