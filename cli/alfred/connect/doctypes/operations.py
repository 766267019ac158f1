"""Finds the operations that book a supplier's invoice, from the router's view of the spec."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from typing import Any

from alfred.connect.doctypes.forms import Form
from alfred.connect.interview import Interview, Question
from alfred.connect.words import OPERATIONS, TERMS, means_buying, means_credit, paging_name
from alfred_operator.catalog import Catalog, Operation
from alfred_operator.catalog.parameters import path_placeholders
from alfred_operator.routing.booking import booking_targets
from alfred_operator.routing.operation_terms import OperationView, SearchTerms, view_of
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.calls import Part
from alfred_shared.errors import Refused
from alfred_shared.schema.view import SchemaView

CREDIT = "credit"
"""The key of the question where credit notes go, and the prefix of the keys that follow from it."""
NEGATIVE = "negative"
_EXAMINED = 12
_SAYS_PURCHASE = 0.9
"""From this score on, the router has found a name that only a purchase has."""
_PER_FACT = 0.1
_CLEAR_LEAD = 0.03
_TENANT_SHARE = 0.25
_FACTS = ("invoice_number", "invoice_date", "due_date", "currency", "total_amount")


@dataclass(frozen=True)
class Operations:
    book: Form
    bills: Operation | None
    read_back: Operation | None
    finalise: Operation | None
    upload: Operation | None
    suppliers: Operation | None
    create_supplier: Form | None
    taxes: Operation | None
    accounts: Operation | None
    currencies: Operation | None
    credit: "Operations | None" = None
    """The same for credit notes, where they are records of their own."""

    @property
    def lists(self) -> dict[str, Operation]:
        names = ("suppliers", "bills", "taxes", "accounts", "currencies")
        named = {name: getattr(self, name) for name in names}
        named["credits"] = self.credit and self.credit.bills
        return {name: operation for name, operation in named.items() if operation}

    def own_path(self, operation: Operation) -> list[str]:
        """Return the placeholders of a path that the booking's path lacks, in order."""
        shared = path_placeholders(self.book.operation.endpoint.path)
        return [name for name in path_placeholders(operation.endpoint.path) if name not in shared]


def file_property(form: Form) -> str | None:
    """Return the pointer of the property that names a file which was uploaded before."""
    for at, prop in form.header.items():
        terms = terms_of(prop.name) | prop.within
        is_named = terms & TERMS["file"] and terms <= TERMS["file"] | {"name", "id"}
        if is_named and prop.shape.types <= {"string", "integer"}:
            return at
    return None


class Finder:
    def __init__(self, catalog: Catalog, interview: Interview) -> None:
        self._interview = interview
        self._views = {s.id: view_of(s) for s in catalog.summaries if not s.deprecated}

        @cache
        def resolved(operation_id: str) -> Operation | None:
            try:
                return catalog.operation(operation_id)
            except Refused:
                return None

        self._resolved = resolved

    def operations(self, *, expected: bool) -> Operations | None:
        """Return None if nothing books. With `expected`, ask even where nothing seems to."""
        if (form := self._booking(expected)) is None:
            return None
        book = self._view(form.operation)
        scope = set(path_placeholders(book.operation.path))

        def ids(view: OperationView) -> int:
            return len(set(path_placeholders(view.operation.path)) - scope)

        views = list(self._views.values())
        reads = [v for v in views if v.operation.method == "GET" and not _acts(v)]
        lists = [v for v in reads if not ids(v)]
        writes = [v for v in views if v.operation.write and "delete" not in v.kinds]
        party = form.party("seller", "party")
        suppliers = None
        if party:
            likely = _named(lists, "suppliers")
            if form.header[party].meaning.role == "party":  # A contact's id is no vendor's.
                likely.sort(key=lambda view: "supplier" in _words(view.head))
            suppliers = self._choose("suppliers", "lists the suppliers", likely, lists, ask=True)
        creates = [v for v in writes if not ids(v) and v.kinds.get("create", 0) > 0.7]
        creates.sort(key=lambda view: -view.kinds["create"])
        create = suppliers and self._choose(
            "create_supplier",
            "creates a supplier",
            _beside(self._view(suppliers), creates),
            creates,
        )
        single = [v for v in reads if ids(v) == 1 and v.item]
        taxes = [v for v in _named(lists, "taxes") if "tax" in _words(_name(v))]
        taxes = [view for view in taxes if not self._requires(view, "query")]
        currencies = _named(lists, "currencies")

        def around(form: Form, key: str = "") -> dict[str, Any]:
            """Return the form with the operations on its records, whose keys begin with `key`."""
            view = self._view(form.operation)
            on_bill = [v for v in writes if _is_under(view, v, scope)]
            listed, read = _beside(view, lists), _beside(view, single)
            return {
                "book": form,
                "bills": self._choose(f"{key}bills", "lists the booked bills", listed, lists),
                "read_back": self._choose(f"{key}read_back", "reads one bill", read, single),
                "finalise": self._finalise(key, form, [v for v in on_bill if ids(v) == 1]),
                "upload": self._upload(key, form, on_bill, [v for v in writes if not ids(v)]),
            }

        found = Operations(
            **around(form),
            suppliers=suppliers,
            create_supplier=Form(create) if create else None,
            taxes=self._choose("taxes", "lists the tax codes for purchases", taxes, lists),
            accounts=self._choose("accounts", "lists the expense accounts", _charts(lists), lists),
            currencies=self._choose("currencies", "lists the currencies", currencies, lists)
            if form.currency_id
            else None,
        )
        credit = self._credit([view for view in creates if view is not book])
        if credit is None:
            return found
        return replace(found, credit=replace(found, **around(credit, f"{CREDIT}/")))

    def _credit(self, creates: Sequence[OperationView]) -> Form | None:
        """Return the form for a supplier's credit note. A plain credit note is a customer's."""

        def is_suppliers(view: OperationView) -> bool:
            said, operation = _words(_name(view)), self._resolved(view.operation.id)
            if "credit_note" not in _words(view.head[-1:]) or operation is None:
                return False
            form = Form(operation)
            has_kind = any(any(map(means_credit, p.shape.choices)) for p in form.kinds().values())
            is_bought = has_kind or form.only_buys or not said.isdisjoint(OPERATIONS["buying"])
            return is_bought and said.isdisjoint(OPERATIONS["selling"])

        if self._interview.given.get(CREDIT) == NEGATIVE:
            return None
        likely = list(filter(is_suppliers, creates))
        sure = len({view.operation.path for view in likely}) == 1
        does = "books a supplier's credit note"
        chosen = self._choose(CREDIT, does, likely, creates, sure=sure, llm=False)
        return Form(chosen) if chosen else None

    def _booking(self, expected: bool) -> Form | None:
        """Rank the router's targets again by how much of an invoice their bodies take."""
        ranked = []
        targets = booking_targets(_without_tenants(list(self._views.values())))
        for view, score in targets[:_EXAMINED]:
            if operation := self._resolved(view.operation.id):
                form = Form(operation)
                facts = [form.lines, form.party("seller", "party"), *map(form.find, _FACTS)]
                if (found := sum(map(bool, facts))) > 1:
                    is_purchase = score >= _SAYS_PURCHASE or _takes_purchases(form)
                    ranked.append((is_purchase, score + _PER_FACT * found, view))
        ranked.sort(key=lambda each: (not each[0], -each[1]))
        likely = [view for _, _, view in ranked]
        rivals = [
            view
            for is_purchase, score, view in ranked
            if is_purchase and ranked[0][1] - score < _CLEAR_LEAD
            if view.operation.path != likely[0].operation.path
        ]
        chosen = self._choose(
            "book",
            "books a supplier's invoice (and not a sale)",
            likely,
            [v for v in self._views.values() if v.operation.write and "delete" not in v.kinds],
            sure=bool(ranked) and ranked[0][0] and not rivals,
            ask=expected or bool(likely),
        )
        return Form(chosen) if chosen else None

    def _finalise(self, key: str, form: Form, on_bill: Sequence[OperationView]) -> Operation | None:
        """Propose a call only where the body cannot set the status, since it may lock the bill."""
        likely = [v for v in _named(on_bill, "finalise") if not self._requires(v, "body")]
        statuses = (p for p in form.header.values() if terms_of(p.name) == {"status"})
        sure = not any(len(prop.shape.choices) > 1 for prop in statuses)
        does = "posts a draft bill to the ledger"
        return self._choose(f"{key}finalise", does, likely, on_bill, sure=sure, llm=sure)

    def _upload(
        self, key: str, form: Form, on_bill: Sequence[OperationView], free: Sequence[OperationView]
    ) -> Operation | None:
        def takes_file(view: OperationView) -> bool:
            operation = self._resolved(view.operation.id)
            return bool(operation and operation.file is not None)

        def is_for_files(view: OperationView) -> bool:
            return not _words(view.head).isdisjoint(OPERATIONS["files"])

        eligible = [view for view in on_bill if takes_file(view)]
        likely = sorted(filter(is_for_files, eligible), key=lambda v: -v.kinds.get("create", 0))
        if file_property(form):
            own = _words(self._view(form.operation).head)
            before = [view for view in free if is_for_files(view) and takes_file(view)]
            likely += [v for v in before if not v.qualifiers or own & _words(v.qualifiers)]
            eligible += before
        return self._choose(f"{key}upload", "attaches a file to a bill", likely, eligible)

    def _choose(
        self,
        key: str,
        does: str,
        likely: Sequence[OperationView],
        eligible: Sequence[OperationView],
        *,
        sure: bool = True,
        ask: bool = False,
        llm: bool = True,
    ) -> Operation | None:
        choices = {
            (each := view.operation).id: f"{each.method} {each.path} {each.summary}".strip()
            for view in (*likely, *eligible)
        }
        text = f"Which operation {does}?"
        question = Question(key, text, choices, closed=True, llm="decides" if llm else "never")
        usable = (v.operation.id for v in likely if sure and self._resolved(v.operation.id))
        chosen = self._interview.settle(question, next(usable, None), needed=ask and bool(choices))
        if chosen and not self._resolved(chosen):
            self._interview.notes.append(f"{chosen} cannot be used: see `alfred operations`.")
        return self._resolved(chosen) if chosen else None

    def _view(self, operation: Operation) -> OperationView:
        return self._views[operation.endpoint.operation_id]

    def _requires(self, view: OperationView, part: Part) -> bool:
        operation = self._resolved(view.operation.id)
        shape = SchemaView(operation.schemas.get(part, {}) if operation else {})
        return any("default" not in shape.at(f"/{name}").keywords for name in shape.required)


def _takes_purchases(form: Form) -> bool:
    """Return whether one of its kinds can be a purchase or, without kinds, it has a supplier."""
    if kinds := [prop.shape.choices for prop in form.kinds().values()]:
        can_buy = any(not choices or any(map(means_buying, choices)) for choices in kinds)
        return can_buy and bool(form.party("seller", "party"))
    return form.only_buys


def _is_paged(view: OperationView) -> bool:
    return paging_name("size", view.operation.parameters) is not None


def _acts(view: OperationView) -> bool:
    """Return whether its name is a command, as that of a GET that sends or syncs may be."""
    return not all(verb.generic or "search" in verb.concepts for verb in view.verbs)


def _words(terms: SearchTerms) -> frozenset[str]:
    return frozenset(chain.from_iterable((term.lemma, *term.concepts) for term in terms))


def _name(view: OperationView) -> SearchTerms:
    return (*view.qualifiers[-1:], *view.head)


def _same(one: SearchTerms, other: SearchTerms) -> bool:
    return [term.lemma for term in one] == [term.lemma for term in other]


def _beside(view: OperationView, others: Iterable[OperationView]) -> list[OperationView]:
    """Return the operations on the same kind of record: on the same path first, then paged ones."""
    path = view.operation.path.rstrip("/")

    def sides(each: OperationView) -> list[bool]:
        said = _words(each.qualifiers)
        return [said.isdisjoint(OPERATIONS[side]) for side in ("buying", "selling")]

    def distance(other: OperationView) -> tuple[bool, bool, int]:
        return (
            not other.operation.path.startswith(path),
            not _is_paged(other),
            len(other.qualifiers),
        )

    alike = (v for v in others if _same(v.head, view.head) and sides(v) == sides(view))
    return sorted(alike, key=distance)


def _is_under(book: OperationView, view: OperationView, scope: set[str]) -> bool:
    """Return whether it works on one of the records that `book` creates."""
    path = view.operation.path
    own = next((name for name in path_placeholders(path) if name not in scope), None)
    above = path.partition(f"{{{own}}}")[0]
    is_inside = own and f"{book.operation.path}/".startswith(above)
    return bool(is_inside and view.parents and _same(view.parents[-1], book.head))


def _without_tenants(views: Sequence[OperationView]) -> list[OperationView]:
    """Drop the parents that much of the API is inside of, since the profile fixes their ids."""
    taken = [set(path_placeholders(view.operation.path)) for view in views]
    counts = Counter(chain.from_iterable(taken))
    common = {name for name, count in counts.items() if count >= _TENANT_SHARE * len(views)}
    return [
        replace(view, parents=()) if names <= common else view
        for view, names in zip(views, taken, strict=True)
    ]


def _named(views: Iterable[OperationView], role: str) -> list[OperationView]:
    """Return the operations whose last name is one of the role's, those for purchases first."""
    ranked = []
    for view in views:
        said = _words(_name(view))
        head = [t for t in view.head if _words((t,)).isdisjoint(OPERATIONS["buying"])] or view.head
        for rank, name in enumerate(map(str.split, OPERATIONS[role])):
            pairs = zip(name, head, strict=False)
            if len(name) == len(head) and all(word in _words((term,)) for word, term in pairs):
                if said.isdisjoint(OPERATIONS["selling"]):
                    is_general = said.isdisjoint(OPERATIONS["buying"])
                    ranked.append(
                        ((is_general, rank, not _is_paged(view), len(view.qualifiers)), view)
                    )
                break
    return [view for _, view in sorted(ranked, key=lambda each: each[0])]


def _charts(lists: Sequence[OperationView]) -> list[OperationView]:
    """Return the lists of accounts. `/account` is the user's own, and `/expenses` are bookings."""

    def is_titled(view: OperationView) -> bool:
        return "ledger_account" in _words((*view.title, *view.head))

    def is_chart(view: OperationView) -> bool:
        head, above = _words(view.head), _words(view.qualifiers)
        if head & {"chart", "category"}:
            return bool((above | head) & {"accounting", "ledger", *OPERATIONS["buying"]})
        return view.plural and "account" in head and "bank" not in above

    likely = [view for view in _named(lists, "accounts") if is_titled(view) or is_chart(view)]
    return sorted(likely, key=lambda view: (not _is_paged(view), not is_titled(view)))
