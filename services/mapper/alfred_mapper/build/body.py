"""Builds a body by walking the schema along a plan."""

from collections.abc import Hashable, Mapping

from alfred_mapper.build.decision_log import DecisionLog
from alfred_mapper.build.questions import which_form
from alfred_mapper.build.resolve_value import ABSENT, Built, ValueResolver
from alfred_mapper.build.scope import Scope
from alfred_mapper.doctypes.trade.concepts import MAKES_A_LINE
from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.doctypes.trade.lines import Basis, Lines
from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_mapper.inputs.input_values import Fact, FactRecord
from alfred_mapper.matching.plan import FIRM, PASSIVE, TENTATIVE, Node, Plan
from alfred_shared import values
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.mapping import Pin
from alfred_shared.doctypes.trade.fields import TOTALS
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView

MAX_VALUES = 500_000
MAX_ADDED_ROWS = 100
"""How far past a table's end a pointer may name a row."""

_UNKNOWN = SchemaView()


class BodyBuilder:
    def __init__(self, resolver: ValueResolver, codings: Mapping[int, Hashable]) -> None:
        """`codings` is for `Lines`."""
        self._codings = codings
        self._resolver = resolver
        self._log = resolver.log
        self._lines: dict[int, Lines | None] = {}
        self._count = 0
        self._open: frozenset[str] = frozenset()
        """The definitions that the walk is inside of."""

    def body(self, shape: SchemaView, plan: Plan, header: Header) -> Json:
        scope = Scope(plan, header.record, header)
        self._prepare_lines(plan.root, scope)
        if not shape.is_object and shape.types <= {"object"} and not plan.root.children:
            value, _ = self._value(shape, plan.root, "", scope, required=False)
            return {} if value is ABSENT else value
        value, _ = self._value(shape, plan.root, "", scope, required=True)
        return None if value is ABSENT else value

    def _value(
        self, shape: SchemaView, node: Node, pointer: str, scope: Scope, required: bool
    ) -> Built:
        self._count += 1
        if self._count > MAX_VALUES:
            raise Refused("too_large", f"A body may have {MAX_VALUES} values.")
        if not (
            node.settings or node.children or shape.is_table or shape.is_object or shape.read_only
        ):
            return self._resolver.fill(shape, node, pointer, scope, None, required)
        pin, rule = self._resolver.setting(node, pointer)
        if pin is None and rule and rule.value is not None:
            pin = Pin(value=rule.value, origin="profile")
        if pin is not None:
            return self._pinned(shape, node, pointer, scope, pin)
        if (rule and rule.omit) or (
            shape.read_only and not (rule and (rule.field or rule.formula)) and not node.children
        ):
            self._log.excused.append((pointer, "required"))
            return ABSENT, PASSIVE
        if rule and rule.required and shape.nullable:
            shape = shape.not_null
        required = required or bool(rule and rule.required)
        if shape.is_table or EVERY_ROW in node.children:
            return self._array(shape, node, pointer, scope, required)
        if not (shape.is_object or node.children):
            return self._resolver.fill(shape, node, pointer, scope, rule, required)
        recurs = not self._open.isdisjoint(shape.references)
        if not node.children and (recurs or not required or shape.nullable):
            return self._resolver.fill(shape, Node(), pointer, scope, None, required)
        mark = self._log.mark()
        build = self._alternative if shape.branches else self._object
        around, self._open = self._open, self._open.union(shape.references)
        value, priority = build(shape, node, pointer, scope)
        self._open = around
        is_whole = len(self._log.questions) == mark[2]
        if priority == FIRM or (priority == TENTATIVE and is_whole):
            return value, priority
        if required and not (shape.nullable and not is_whole):
            return value, priority
        self._log.take_back(mark)
        if required:
            return self._log.settle(pointer, None, "spec", "null for a missing value"), PASSIVE
        return ABSENT, PASSIVE

    def _pinned(self, shape: SchemaView, node: Node, pointer: str, scope: Scope, pin: Pin) -> Built:
        """Return the value of a pin on a whole object, with the pins inside it applied."""
        value, priority = self._resolver.pinned(shape, node, pointer, scope, pin)
        for name, child in node.children.items() if isinstance(value, dict) else ():
            inner = pointer + pointers.join([name])
            if child.settings and (inside := self._resolver.setting(child, inner)[0]):
                member = shape.members.get(name, _UNKNOWN)
                if (part := self._pinned(member, child, inner, scope, inside)[0]) is not ABSENT:
                    value = {**value, name: part}
        return value, priority

    def _object(self, shape: SchemaView, node: Node, pointer: str, scope: Scope) -> Built:
        value: dict[str, Json] = {}
        priority = PASSIVE
        for name, token, member, child, required in _members(shape, node):
            part, part_priority = self._value(member, child, pointer + token, scope, required)
            priority = max(priority, part_priority)
            if part is not ABSENT:
                value[name] = part
        return value, priority

    def _alternative(self, shape: SchemaView, node: Node, pointer: str, scope: Scope) -> Built:
        """Build the complete alternative that takes the most of what was stated."""
        tries: list[tuple[tuple[int, ...], Built, DecisionLog]] = []
        for branch in shape.branches:
            if branch.is_object or (not branch.types and not branch.choices):
                mark = self._log.mark()
                build = self._alternative if branch.branches else self._object
                built = build(branch, node, pointer, scope)
                notes = self._log.take_back(mark)
                stated = sum(decision.source != "spec" for decision in notes.decisions)
                refuted = sum(
                    q.reason == "invalid" and len(q.candidates) == 1 for q in notes.questions
                )
                tries.append(((refuted, -stated, len(notes.questions)), built, notes))
        if not tries:
            return self._object(shape, node, pointer, scope)
        rank, built, notes = min(tries, key=lambda each: each[0])
        self._log.add(notes)
        rivals = [value for other, (value, _), _ in tries if other == rank and value != built[0]]
        if rivals:
            self._ask_alternative(pointer, built[0], rivals)
        return built

    def _ask_alternative(self, pointer: str, chosen: Json, rivals: list[Json]) -> None:
        options = [chosen, *rivals]
        tags = [
            key for key in chosen if all(r.get(key, chosen[key]) != chosen[key] for r in rivals)
        ]
        forms = tuple(option[tags[0]] if tags else option for option in options)
        self._log.questions.append(which_form(pointer + pointers.join(tags[:1]), forms))

    def _array(
        self, shape: SchemaView, node: Node, pointer: str, scope: Scope, required: bool
    ) -> Built:
        element = node.children.get(EVERY_ROW) or Node()
        rows = self._row_scopes(node, scope, required)
        is_listed = node.rows is not None or node.single_row is not None
        named = self._rows_named(pointer) if element.settings or element.children else 0
        count = max(len(rows), named, 0 if is_listed else 1)
        if count > len(rows) + MAX_ADDED_ROWS:
            raise Refused("bad_pointer", f"A pointer names a row far past the end of {pointer}.")
        blank = node.single_row or node.rows
        items, priority = [], PASSIVE
        for index in range(count):
            inner = (
                rows[index]
                if index < len(rows)
                else Scope(blank, {}, scope.header, outer=scope)
                if blank
                else scope
            )
            is_due = is_listed or index < named or (required and bool(element.children))
            root = inner.plan.root if is_listed else element
            item, item_priority = self._value(
                shape.items, root, f"{pointer}/{index}", inner, is_due
            )
            priority = max(priority, item_priority)
            if item is not ABSENT:
                items.append(item)
        if items:
            return items, FIRM if is_listed else priority
        return self._resolver.fill(shape, Node(prop=node.prop), pointer, scope, None, required)

    def _rows_named(self, pointer: str) -> int:
        """Return one more than the highest row that a pin or a rule names by its number."""
        target = self._resolver.target
        keys = [
            *target.pins,
            *(key for key, rule in target.rules.items() if rule.value is not None),
        ]
        rows = (
            key[len(pointer) + 1 :].partition("/")[0]
            for key in keys
            if key.startswith(pointer + "/")
        )
        return max((int(row[:9]) + 1 for row in rows if row.isdecimal()), default=0)

    def _row_scopes(self, node: Node, scope: Scope, required: bool) -> list[Scope]:
        table = _table(node, scope.record)
        plan = node.rows if table else node.single_row
        if plan is None:
            return []
        if id(node) not in self._lines or scope.outer:
            self._prepare(node, scope)
        if lines := self._lines[id(node)]:
            is_due = table or required or _takes_flat_line(plan, scope.record)
            if not is_due and scope.plan.filled.keys() & TOTALS:
                return []
            if not scope.header.facts.from_document or (table and not table.exact):
                self._log.used += (name for fact in lines.implied() for name in fact.carries)
            return [
                Scope(plan, row.record, scope.header, row, scope, lines.basis) for row in lines.rows
            ]
        scopes = []
        for row in (table.rows or ()) if table else ():
            scopes.append(Scope(plan, row, Header(scope.header.facts, plan, row), outer=scope))
            scopes[-1].header.inherit_currency(scope.header)
            self._prepare_lines(plan.root, scopes[-1])
        return scopes

    def _prepare_lines(self, node: Node, scope: Scope) -> None:
        """Restate the lines first, since the switch for net or gross may come before them."""
        if node.single_row:
            self._prepare(node, scope)
            if lines := self._lines[id(node)]:
                scope.basis = lines.basis
        elif scope.plan.lines:
            for child in node.children.values():
                if child.children or child.single_row:
                    self._prepare_lines(child, scope)

    def _prepare(self, node: Node, scope: Scope) -> None:
        table, header = _table(node, scope.record), scope.header
        plan = node.rows if table else node.single_row
        self._lines[id(node)] = None
        if plan is None or node.single_row is None:
            return
        if (
            table
            and table.origin == "request"
            and node.links[0].match.rule in ("same name", "profile")
        ):
            return
        has_amount = header.whole_amount
        if table or has_amount or _takes_flat_line(plan, scope.record):
            rows = (table.rows or []) if table else []
            fixed = self._fixed_basis(plan, scope) or self._fixed_basis(scope.plan, scope)
            self._lines[id(node)] = Lines(header, plan, rows, fixed, self._codings)

    def _fixed_basis(self, plan: Plan, scope: Scope) -> Basis | None:
        """Return what a pin, a rule or a field says of the switch between net and gross."""
        if (prop := plan.filled.get(PRICE_BASIS)) is None:
            return None
        node, target = plan.root.at(prop.path), self._resolver.target
        settings = [each.get(key) for each in (target.pins, target.rules) for key in node.settings]
        facts = [scope.record.get(link.name.key.pointer) for link in node.links]
        said = next((s.value for s in (*settings, *facts) if s and s.value is not None), None)
        terms = terms_of(str(said))
        if prop.shape.types == {"boolean"} and said is not None:
            terms = prop.meaning.terms
            if values.parse_boolean(str(said)) is False:
                terms ^= {"net", "gross"}
        return "net" if "net" in terms else "gross" if terms & {"gross", "no_tax"} else None


def _table(node: Node, record: FactRecord) -> Fact | None:
    fact = record.get(node.links[0].name.key.pointer) if node.rows and node.links else None
    return fact if fact and fact.rows else None


def _takes_flat_line(plan: Plan, record: FactRecord) -> bool:
    """Return whether the document's own fields describe one line, as `quantity` and `sku` do."""
    names = (n for concept in MAKES_A_LINE for n in plan.known.get(concept, ()))
    return any((fact := record.get(n.key.pointer)) and fact.value is not None for n in names)


def _members(shape: SchemaView, node: Node) -> list[tuple[str, str, SchemaView, Node, bool]]:
    """Return the members that may get a value, in the schema's order, and cache them."""
    if shape not in node.members:
        declared = shape.properties
        extra = [n for n, child in node.children.items() if n not in declared and _is_set(child)]
        names = [
            *declared,
            *(n for n in shape.required if n not in declared and n not in extra),
            *extra,
        ]
        node.members[shape] = [
            (
                name,
                pointers.join([name]),
                member,
                node.children.get(name) or Node(),
                name in shape.required,
            )
            for name in names
            for member in [declared.get(name) or shape.additional or _UNKNOWN]
            if name in node.children
            or name in shape.required
            or (member.keywords.keys() & {"default", "const"} and not node.is_reference)
        ]
    return node.members[shape]


def _is_set(node: Node) -> bool:
    return bool(node.settings) or any(map(_is_set, node.children.values()))
