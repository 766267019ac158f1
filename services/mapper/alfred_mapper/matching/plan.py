"""Which field goes where. A plan hardly depends on values, so it is made once and reused."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from alfred_mapper.doctypes.trade.concepts import derivation_for
from alfred_mapper.doctypes.trade.properties import holds_lines
from alfred_mapper.inputs.input_values import Key, dotted
from alfred_mapper.inputs.target_fields import EVERY_ROW, Path, Slot, slots_of
from alfred_mapper.inputs.target_types import Form
from alfred_mapper.matching.assignment import PASSIVE, Link, assign, pair
from alfred_mapper.matching.by_name import CLOSE, NO_FIT, STATED, WEAK, Fit, Name, fit
from alfred_mapper.matching.by_synonym import related, topic_of
from alfred_mapper.matching.by_value_type import by_its_value, left_over
from alfred_shared.concepts import (
    PARTY_TERMS,
    Meaning,
    Terms,
    concept_type,
    is_party_fact,
    terms_of,
)
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from alfred_shared.schema import pointers
from alfred_shared.schema.view import SchemaView

_FLAT_LINE = frozenset({None, "description", "note"})


@dataclass
class Node:
    """A place in the body that something may fill, or that leads to one."""

    slot: Slot | None = None
    children: dict[str, "Node"] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    concept: str | None = None
    """Set where a derivation may supply the value."""
    contested: str | None = None
    """A field that fits this place and another equally well."""
    is_reference: bool = False
    """It names an existing record by its id, and so takes nothing optional."""
    settings: list[str] = field(default_factory=list)
    """The pointers of the pins and rules for this place."""
    rows: "Plan | None" = None
    single_row: "Plan | None" = None
    """For a list of lines that no table fills: its one row, from the document's own fields."""

    forms: dict[SchemaView, Form] = field(default_factory=dict)
    members: dict[SchemaView, list[tuple[str, str, SchemaView, "Node", bool]]] = field(
        default_factory=dict
    )
    """Both are worked out on first use, for each alternative of the schema at this place."""

    def at(self, path: Path) -> "Node":
        node = self
        for token in path:
            node = node.children.setdefault(token, Node())
        return node


@dataclass
class Plan:
    """For the body, or for the rows of one of its tables."""

    root: Node
    names: list[Name]
    slots: list[Slot]
    known: dict[str, list[Name]]
    """The fields by concept, best first."""
    places: dict[str, Slot] = field(default_factory=dict)
    """The places that are filled, by concept."""
    lines: "Plan | None" = None


@dataclass(frozen=True)
class Brief:
    """Everything but the schema that a plan depends on."""

    keys: tuple[Key, ...]
    party: str | None
    settings: tuple[tuple[str, str | None], ...]
    """The pointer of each pin and rule, with the field that a rule names."""
    required_only: bool = False
    hints: tuple[tuple[str, str], ...] = ()
    """Pairs of a pointer and a field, chosen by the model."""
    omitted: tuple[str, ...] = ()
    choices_met: tuple[tuple[Path, str], ...] = ()
    derived: frozenset[str] = frozenset()
    """The concepts that only this type of document derives."""
    paired: tuple[tuple[str, str], ...] = ()
    """Pairs of a field's name and a pointer, which people confirmed."""


class Planner:
    def __init__(self, shape: SchemaView, slots: list[Slot], brief: Brief) -> None:
        self._shape = shape
        self._slots = slots
        self._brief = brief
        self._paths = {pointer: generic_path(shape, pointer) for pointer, _ in brief.settings}
        self._chosen = {self._paths[p]: name for p, name in brief.settings if name is not None}
        self._omitted = [self._paths[p] for p in brief.omitted if not _names_a_line(shape, p)]
        self._hints = {tuple(pointers.split(pointer)): name for pointer, name in brief.hints}
        self._paired = {name: generic_path(shape, pointer) for name, pointer in brief.paired}
        self._tables: dict[Path, str] = {}

    def plan(self) -> Plan:
        return self._scope((), self._slots, [Name(key) for key in self._brief.keys], ())

    def _scope(
        self, base: Path, slots: list[Slot], names: list[Name], outer: Sequence[Name]
    ) -> Plan:
        plan = Plan(Node(), names, slots, _by_concept(names))
        closed = self._looked_up(base, slots)
        for path in closed:
            plan.root.at(path).is_reference = True
        slots = [s for s in slots if not any((base + s.path)[: len(o)] == o for o in self._omitted)]
        slots = [s for s in slots if s.required or not any(s.path[: len(c)] == c for c in closed)]
        strict = partial(self._fit, base)
        tables = assign([s for s in slots if s.shape.is_table], names, strict).links
        slots = [s for s in slots if not any(_is_inside(s.path, table) for table in tables)]
        topic = topic_of(names, slots)
        ways = (related, partial(self._left_over, base))
        loose, last = (partial(self._loosely, way, topic) for way in ways)
        links, contested = pair(
            [s for s in slots if not s.shape.is_table], names, strict, loose, last
        )
        links |= tables
        for path, pointer in contested.items():
            plan.root.at(path).contested = pointer
        used = {link.name for found in links.values() for link in found}
        for slot in slots:
            if slot.path in links and slot.meaning.concept:
                plan.places.setdefault(slot.meaning.concept, slot)
        for slot in slots:
            found = links.get(slot.path) or self._second_use(slot, names, used, outer)
            concept = self._derivable(slot, plan, bool(found))
            if found or concept or slot.required or slot.meaning.is_lines:
                node = plan.root.at(slot.path)
                node.slot, node.links, node.concept = slot, found, concept
            if (found or concept) and slot.meaning.concept:
                plan.places.setdefault(slot.meaning.concept, slot)
        for slot in slots:
            if slot.path in tables or (slot.meaning.is_lines and not plan.lines):
                self._plan_rows(base, slot, plan, used, bool(tables) and slot.path not in tables)
        self._note_settings(base, plan)
        return plan

    def _looked_up(self, base: Path, slots: Iterable[Slot]) -> list[Path]:
        """Parties whose id is set. Sending their name or account too would overwrite the record."""
        settled = set(self._paths.values())
        return [
            slot.path[:-1]
            for slot in slots
            if base + slot.path in settled
            and len(slot.path) > 1
            and slot.within
            and slot.within <= PARTY_TERMS
            and terms_of(slot.name) - slot.within in ({"id"}, {"value"})
        ]

    def _fit(self, base: Path, name: Name, slot: Slot) -> Fit:
        paired = self._paired.get(self._tables.get(base, "") + dotted(name.key.pointer))
        if paired is not None:
            return Fit(STATED + 0.01, "paired") if paired == base + slot.path else NO_FIT
        if self._hints.get(base + slot.path) == name.key.pointer:
            return Fit(CLOSE, "model")
        if slot.shape.is_table and (chosen := self._chosen.get(base + slot.path)):
            return Fit(STATED, "profile") if name.text == chosen else NO_FIT
        if name.text == ADJUSTMENTS.name and name.spelling not in slot.spellings:
            return NO_FIT
        if self._brief.required_only and not slot.required and name.spelling not in slot.spellings:
            return NO_FIT
        found = fit(name, slot, self._brief.party)
        if not found.score and slot.shape.is_table and name.key.kind == "table":
            return self._fit_by_columns(name, slot)
        return found

    def _loosely(
        self,
        way: Callable[[Name, Slot, str | None, Terms], Fit],
        topic: Terms,
        name: Name,
        slot: Slot,
    ) -> Fit:
        if self._brief.required_only or name.text == ADJUSTMENTS.name:
            return NO_FIT
        return way(name, slot, self._brief.party, topic)

    def _left_over(
        self, base: Path, name: Name, slot: Slot, party: str | None, topic: Terms
    ) -> Fit:
        found = left_over(name, slot, party, topic)
        is_met = (base + slot.path, name.key.pointer) in self._brief.choices_met
        return by_its_value(name, slot) if is_met and not found.score else found

    def _fit_by_columns(self, table: Name, slot: Slot) -> Fit:
        is_lines = slot.meaning.is_lines
        if slot.within or (table.meaning.is_lines and not is_lines):
            return NO_FIT
        cells = slots_of(slot.shape.items, column=is_lines)
        columns = [Name(key, is_lines) for key in table.key.columns]
        placed = sum(any(_is_cell_for(column, cell) for cell in cells) for column in columns)
        share = placed / max(len(columns), 1)
        is_named = is_lines and table.words[-1:] == ("item",) and share == 0.5
        return Fit(WEAK + share / 10, "same columns") if share > 0.5 or is_named else NO_FIT

    def _second_use(
        self, slot: Slot, names: list[Name], used: set[Name], outer: Sequence[Name]
    ) -> list[Link]:
        """A required place may repeat a field, and a row may take one from the document."""
        if slot.shape.is_table:
            return []
        links = [
            Link(name, found, PASSIVE, is_outer)
            for is_outer, group in ((False, used if slot.required else ()), (True, outer))
            for name in (names if not is_outer else group)
            if name in group
            and (
                (found := fit(name, slot, self._brief.party)).score >= CLOSE
                or _is_also(name, slot, found)
            )
        ]
        return sorted(links, key=lambda link: (-link.name.key.rank, -link.fit.score))[:1]

    def _derivable(self, slot: Slot, plan: Plan, is_linked: bool) -> str | None:
        if self._brief.required_only and not slot.required:
            return None
        return derivation_for(slot, plan, self._brief.derived, is_linked=is_linked)

    def _plan_rows(self, base: Path, slot: Slot, plan: Plan, used: set[Name], rival: bool) -> None:
        node, is_lines = plan.root.at(slot.path), slot.meaning.is_lines
        if rival and any(name.meaning.is_lines for name in used):
            return
        path, cells = (*base, *slot.path, EVERY_ROW), slots_of(slot.shape.items, column=is_lines)
        spare = [name for name in plan.names if name not in used and name.key.kind != "table"]
        spare = [name for name in spare if len(name.key.sources) < 2]
        if node.links:
            table = dotted(node.links[0].name.key.pointer)
            self._tables[path] = f"{self._tables.get(base, '')}{table}."
            columns = [Name(key, is_lines) for key in node.links[0].name.key.columns]
            shared = [n for n in spare if _is_shared(n.meaning, is_lines) and not n.key.sources]
            node.rows = self._scope(path, cells, columns, shared)
        if is_lines:
            flat = [Name(n.key, column=True) for n in spare if n.meaning.concept in _FLAT_LINE]
            node.single_row = self._scope(path, cells, flat, ())
            plan.lines = plan.lines or node.rows or node.single_row

    def _note_settings(self, base: Path, plan: Plan) -> None:
        by_path = {slot.path: slot for slot in plan.slots}
        for pointer, path in self._paths.items():
            if path[: len(base)] == base:
                node = plan.root.at(path[len(base) :])
                node.settings.append(pointer)
                node.slot = node.slot or by_path.get(path[len(base) :])
                if node.slot and self._chosen.get(path) and node.slot.meaning.concept:
                    plan.places.setdefault(node.slot.meaning.concept, node.slot)


def generic_path(shape: SchemaView, pointer: str) -> Path:
    """The pointer's tokens, with `*` for each row's number."""
    path = []
    for token in pointers.split(pointer):
        is_row = token == EVERY_ROW or (
            token.isdecimal() and (shape.is_array or not shape.keywords)
        )
        path.append(EVERY_ROW if is_row else token)
        shape = (
            shape.items if is_row else shape.members.get(token) or shape.additional or SchemaView()
        )
    return tuple(path)


def _names_a_line(shape: SchemaView, pointer: str) -> bool:
    """Whether the pointer leads into one particular line, rather than into all of them."""
    tokens = pointers.split(pointer)
    tables = (tokens[:i] for i, token in enumerate(tokens) if i and token.isdecimal())
    return any(holds_lines(path[-1], shape.at(pointers.join(path))) for path in tables)


def _by_concept(names: Iterable[Name]) -> dict[str, list[Name]]:
    known: dict[str, list[Name]] = {}
    for name in sorted(names, key=lambda name: (-name.key.rank, name.meaning.vague)):
        concept, role = name.meaning.concept, name.meaning.role
        if concept and "minor" not in name.meaning.terms and not name.key.sources:
            known.setdefault(f"{role}_{concept}" if is_party_fact(concept) else concept, []).append(
                name
            )
    return known


def _is_also(name: Name, slot: Slot, found: Fit) -> bool:
    """A party's name is also its required display name."""
    is_name = name.meaning.concept == slot.meaning.concept == "name"
    return is_name and found.score > 0 and slot.inevitable and not slot.column


def _is_cell_for(column: Name, cell: Slot) -> bool:
    return fit(column, cell, None).score >= CLOSE or bool(
        related(column, cell, None, frozenset()).score
    )


def _is_inside(path: Path, table: Path) -> bool:
    return len(path) > len(table) and path[: len(table)] == table


def _is_shared(meaning: Meaning, is_lines: bool) -> bool:
    """Whether a field of the document holds for each of its rows, as an account code does."""
    if meaning.concept is None:
        return True
    return not is_lines and concept_type(meaning.concept) != "number"
