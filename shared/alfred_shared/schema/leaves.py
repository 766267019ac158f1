"""Lists the properties of a request schema that take a value.

The operator asks for fields from this list and the mapper fills it, so both have the same limits
and the same rule for wrappers: objects such as `invoice` or `data` whose name adds no meaning.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from alfred_shared.concepts import PARTY_TERMS, Terms, meaning_of, terms_of
from alfred_shared.schema.view import SchemaView

EVERY_ROW = "*"
MAX_DEPTH = 7
MAX_LEAVES = 2000

QUALIFIERS = frozenset(
    {"tax", "vat", "net", "gross", "due", "delivery", "discount", "cash_discount", "fee", "tip"}
    | {"foreign", "exchange", "paid", "birth", "start", "end", "expiry", "parent", "previous"}
    | {"given", "family", "contact_person", "created", "unit", "outstanding", "second"}
)
"""Terms that change which date, amount or name is meant."""
_WRAPPERS = frozenset(
    {"detail", "invoice", "document", "receipt", "purchase", "sale", "reference", "default"}
    | {"summary"}
)
ROW_WRAPPERS = _WRAPPERS | {"line", "based"}
_RECORDS = frozenset({"invoice", "payment", "order", "credit", "document"})
"""With one of these, a party's role only says which kind it is: a `SupplierInvoice`."""
_SIDES = frozenset({"purchase", "sale"})
"""These are not wrappers where a schema has an object for each."""


@dataclass(frozen=True)
class Leaf:
    """A property that takes a single value or a table."""

    path: tuple[str, ...]
    shape: SchemaView
    column: bool = False
    required: bool = True
    """Whether its own object requires it. That object may be optional."""
    inevitable: bool = True
    """Whether it and every object around it are required."""
    within: Terms = frozenset()
    """The terms of enclosing objects that change its meaning, as `tip` does for `amount`."""
    context: Terms = frozenset()
    """The terms of enclosing wrappers, which only say what the whole request is about."""
    siblings: tuple[str, ...] = ()
    """The writable properties of its object, itself included."""
    parent: "Leaf | None" = field(default=None, compare=False, repr=False)
    references: tuple[str, ...] = ()

    @cached_property
    def name(self) -> str:
        return next((token for token in reversed(self.path) if token != EVERY_ROW), "")

    @cached_property
    def unwrapped_path(self) -> tuple[str, ...]:
        """The names on its path, without leading wrappers that are named for a document."""
        if not (parent := self.parent):
            return ()
        outer, terms = parent.unwrapped_path, terms_of(parent.name)
        is_wrapper = len(outer) == 1 and not self.within and terms and terms <= _WRAPPERS | _RECORDS
        return (self.name,) if is_wrapper else (*outer, self.name)


L = TypeVar("L", bound=Leaf)


def leaves(
    kind: type[L], root: SchemaView, enters: Callable[[L], bool], *, column: bool = False
) -> Iterator[L]:
    """Yield the writable values and tables as instances of `kind`, breadth first.

    `enters` says whether a table's columns are listed too. A recursion is followed once.
    """
    title = terms_of(str(root.keywords.get("title", "")))
    queue = deque([kind((), root, column, context=title, references=tuple(root.references))])
    count = 0
    while queue and count < MAX_LEAVES:
        node = queue.popleft()
        if not node.shape.is_object:
            count += 1
            yield node
        if len(node.path) >= MAX_DEPTH or len(queue) >= MAX_LEAVES:
            continue
        if not node.shape.is_table:
            queue.extend(_children(node))
        elif enters(node):
            queue.append(replace(node, path=(*node.path, EVERY_ROW), shape=node.shape.items))


def _children(node: L) -> list[L]:
    shape = node.shape
    seen = node.references + (tuple(shape.references) if node.path else ())
    if not shape.is_object or any(seen.count(reference) > 2 for reference in shape.references):
        return []
    within, context = node.within, node.context
    terms = terms_of(node.name)
    wrapping = ROW_WRAPPERS if node.column else _WRAPPERS
    if terms <= context and not within and (terms & _RECORDS or not terms & PARTY_TERMS):
        pass
    elif terms <= wrapping:
        context |= terms - within
    else:
        within |= terms - wrapping
    members = {name: member for name, member in shape.members.items() if not member.read_only}
    main = None if within else _main_member(members)
    siblings = tuple(members)
    required = {name for branch in (shape, *shape.branches) for name in branch.required}
    sides = {name: terms_of(name) & _SIDES for name, member in members.items() if member.is_object}
    has_both = frozenset().union(*sides.values()) == _SIDES
    return [
        replace(
            node,
            path=(*node.path, name),
            shape=member,
            required=name in required,
            inevitable=node.inevitable and name in required,
            within=within.union(sides.get(name, ())) if has_both else within,
            context=context | terms_of(name) if name == main else context,
            siblings=siblings,
            parent=node,
            references=seen,
        )
        for name, member in members.items()
    ]


def _main_member(members: dict[str, SchemaView]) -> str | None:
    """Return the object or list that holds the content, if the others are only an envelope."""
    sizes = {
        name: len((member.items if member.is_table else member).members)
        for name, member in members.items()
    }
    main = max(sizes, key=sizes.__getitem__, default=None)
    if main is None or terms_of(main) & (QUALIFIERS | {"address", "amount", "price", "total"}):
        return None
    has_rival = any(2 * size > sizes[main] for name, size in sizes.items() if name != main)
    has_content = any(meaning_of(name).concept for name, size in sizes.items() if not size)
    is_measure = "value" in members[main].members and sizes[main] <= 2
    return main if sizes[main] and not (has_rival or has_content or is_measure) else None
