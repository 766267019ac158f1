"""The commonest request, "book this invoice", whatever the API calls its target.

Word matching alone would send a supplier's invoice to `/invoices`, where most APIs keep sales.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import chain

from alfred_operator.catalog import OperationSummary
from alfred_operator.routing.intents import Task
from alfred_operator.routing.operation_terms import OperationView, SearchTerms
from alfred_shared.text.lexicon import SearchTerm

_TARGETS = {
    "supplier_invoice": 0.99,
    "voucher": 0.95,
    "expense": 0.92,
    "purchase": 0.9,
    "invoice": 0.88,
    "receipt": 0.8,
    "posting": 0.78,
    "journal": 0.45,
    "document": 0.4,
}
"""Where a supplier's invoice may go, the best first."""
_CERTAIN = 0.7
_BARELY = 0.76
_FOR_CUSTOMERS = 0.73
"""A plain invoice whose fields speak of a customer, and of no supplier."""
_CREATES = 0.7
_BY_FIELDS = 0.85
_NEUTRAL_INVOICE = _TARGETS["invoice"]
_UNLIKELY = 0.3
_RUNNER_UP = 0.005

_BUYING = frozenset({"supplier", "supplier_invoice", "purchase", "incoming", "payable"})
_SELLING = frozenset({"customer", "sales_invoice", "sale", "outgoing", "receivable"})
_INVOICES = frozenset({"invoice", "supplier_invoice"})
_BOOKING_VERBS = frozenset({"book", "register", "import", "capture", "submit", "upload"})
_SAYS_NOTHING = frozenset({"new", "record", "accounting", "document", "pdf", "draft"})
_GIFTS = frozenset({"coupon", "discount", "gift_card"})
_PAPERS = frozenset({"voucher", "receipt", "expense"})
_ISSUING_VERBS = frozenset(
    {"create", "raise", "issue", "write", "draft", "draw up", "make", "generate", "prepare"}
    | {"erstellen", "ausstellen", "schreiben", "stellen", "aufsetzen", "machen", "erzeugen"}
)
_OTHER_RECORDS = _GIFTS | frozenset(
    {"payment", "credit_note", "attachment", "line_item", "reminder", "dunning", "comment"}
    | {"note", "template", "quote", "order", "refund"}
)
_OWNERS = frozenset({"company", "organization", "account", "workspace", "customer", "supplier"})
_MASTER_DATA = frozenset({"supplier", "contact", "product", "item", "contract", "purchase_order"})


class Booking(Enum):
    NO = auto()
    YES = auto()
    PERHAPS = auto()
    """As in "record this receipt": yes, unless the search selects an operation itself."""
    EITHER_SIDE = auto()
    """As "create an invoice": perhaps, and only if the API keeps one kind of invoice."""


def asks_to_book(task: Task, *, has_documents: bool) -> Booking:
    """Return whether the task commands that a supplier's invoice be recorded."""
    said = _concepts(word.term for word in task.words if not word.optional)
    subject = _concepts(task.focus[-1:])
    named = _concepts(task.focus)
    creates = task.actions.get("create", 0) >= 1 or "capture" in said
    verb_fits = task.verb is None or task.verb.generic or task.verb.concepts & _BOOKING_VERBS
    if not (task.ordered and creates and verb_fits) or named & _SELLING:
        return Booking.NO
    if subject & _INVOICES and named & _BUYING:
        return Booking.YES
    if not has_documents or "sales_invoice" in said:
        return Booking.NO
    if subject & _INVOICES:
        return Booking.EITHER_SIDE if task.spoken_verb in _ISSUING_VERBS else Booking.YES
    unspecific = not task.focus or (subject and subject <= {"document", "pdf", "file"})
    if unspecific and "book" in said:
        return Booking.YES
    return Booking.PERHAPS if subject & _PAPERS else Booking.NO


def booking_targets(views: Sequence[OperationView]) -> list[tuple[OperationView, float]]:
    """Return the operations that could record a supplier's invoice, with scores, best first."""
    scored = [(view, score) for view in views if (score := _score(view))]
    return sorted(scored, key=lambda each: -each[1])


def takes_over(
    asked: Booking,
    targets: Sequence[tuple[OperationView, float]],
    selected: OperationSummary | None,
) -> bool:
    """Return whether these targets override what the search has `selected`."""
    if asked is Booking.EITHER_SIDE:
        return selected is None and len(targets) == 1
    return asked is Booking.YES or (asked is Booking.PERHAPS and selected is None)


def is_clear(targets: Sequence[tuple[OperationView, float]], tasks: Sequence[Task]) -> bool:
    """Return whether one target clearly leads. Only a recipe can also attach the document."""
    first, *later = tasks
    if not targets or targets[0][1] < _CERTAIN:
        return False
    if _concepts(first.focus) & _BUYING and targets[0][1] <= _FOR_CUSTOMERS:
        return False
    attaches = all(task.verb and task.verb.concepts & {"attach", "upload"} for task in later)
    if later and not (attaches and targets[0][0].operation.recipe):
        return False
    return len(targets) == 1 or targets[0][1] - targets[1][1] > _RUNNER_UP / 2


def _score(view: OperationView) -> float:
    special = [verb for verb in view.verbs if not verb.generic]
    if not _records_something(view, special):
        return 0.0
    title = _nouns(view.title, special)
    title = title[1:] if len(title) > 1 and title[0].concepts & _BOOKING_VERBS else title
    head = _nouns(view.head, special) or _nouns(view.qualifiers[-1:], special)
    if _is_other_record(view, head, title):
        return 0.0
    by_path = max(_target_score(head), _target_score((*view.qualifiers[-1:], *head)))
    # "Spent money transactions" begins like a target, and is none.
    is_name = len(title) <= 2 or _concepts(title[:2]) & _INVOICES
    by_title = max(_target_score(title[:1]), _target_score(title[:2])) if is_name else 0.0
    score = _by_side(view, max(by_path, by_title, _by_fields(view)))
    drawbacks = (
        view.kinds.get("create", 0.0) < 1 and not special,
        not view.operation.recipe,
        view.operation.deprecated,
        not by_path,
        bool(_concepts(special) & {"upload", "import"}),
    )
    return max(0.0, score - _RUNNER_UP * sum(drawbacks))


def _records_something(view: OperationView, special: Sequence[SearchTerm]) -> bool:
    """Return whether it creates a record and takes no id but the company's or the supplier's."""
    creates = view.kinds.get("create", 0.0)
    upserts = view.operation.method == "PUT" and creates > _CREATES
    return (
        (creates >= _CREATES or bool(special))
        and (upserts or not view.item)
        and view.operation.write
        and all(verb.concepts & _BOOKING_VERBS for verb in special)
        and all(_concepts(parent) & _OWNERS for parent in view.parents)
    )


def _is_other_record(view: OperationView, head: SearchTerms, title: SearchTerms) -> bool:
    """Return whether it creates something else, such as a payment, a line or a gift voucher."""
    names = head if _target_score(title[:1]) else (*view.qualifiers, *head)
    others = _concepts(term for term in names if not _target_score((term,)))
    part_of_invoice = _concepts(head[:-1]) & _INVOICES and not _target_score(head)
    # "Create a cost account" opens with a target, and the path confirms what follows.
    repeated = _concepts(title[1:2]) & _concepts(head[-1:]) - _SAYS_NOTHING - {"transaction"}
    compound = _target_score(title[:1]) and repeated and not _target_score(head[-1:])
    is_other = others & _OTHER_RECORDS and not view.operation.recipe
    is_gift = _concepts(title[:2]) & _GIFTS
    return bool(is_other or part_of_invoice or compound or is_gift or _is_aspect(view, head))


def _is_aspect(view: OperationView, head: SearchTerms) -> bool:
    """Return whether the head only qualifies another record, as in `/products/cost`."""
    if view.plural or not _concepts(head) & {"expense", "purchase"}:
        return False
    above = _concepts(term for term in view.qualifiers[-1:] if term not in head)
    return bool(above) and not above & (_BUYING | _OWNERS | _SAYS_NOTHING | {"transaction"})


def _by_side(view: OperationView, score: float) -> float:
    """Adjust the score of a plain `/invoices` by whether its texts speak of buying or selling."""
    if score != _NEUTRAL_INVOICE:
        return score
    named = _concepts(chain(view.qualifiers, view.title, view.labels, *view.parents))
    for said in (named, _concepts(view.fields), _concepts(view.description)):
        if said & _BUYING:
            return _TARGETS["supplier_invoice"] - 4 * _RUNNER_UP
        if said & _SELLING:
            return _UNLIKELY if said is named else _FOR_CUSTOMERS
    return score


def _target_score(terms: SearchTerms) -> float:
    """Return the score of a name that is one of the booking targets and nothing more, else 0."""
    terms = tuple(term for term in terms if not term.concepts & _SAYS_NOTHING) or terms
    if any("sales_invoice" in term.concepts for term in terms):
        return _UNLIKELY
    if not terms or not all(term.concepts & _BUYING for term in terms[:-1]):
        return 0.0
    if len(terms) > 1 and terms[-1].concepts & {"invoice", "voucher"}:
        return _TARGETS["supplier_invoice"]
    return max((_TARGETS.get(concept, 0.0) for concept in terms[-1].concepts), default=0.0)


def _by_fields(view: OperationView) -> float:
    """Return a score for an operation of any name whose body has a supplier and an amount."""
    fields = _concepts(view.fields)
    if "supplier" not in fields or "amount" not in fields or _concepts(view.head) & _MASTER_DATA:
        return 0.0
    return _BY_FIELDS if fields & _INVOICES else _BARELY


def _nouns(terms: SearchTerms, verbs: Sequence[SearchTerm]) -> SearchTerms:
    return tuple(term for term in terms if term not in verbs and "new" not in term.concepts)


def _concepts(terms: Iterable[SearchTerm]) -> frozenset[str]:
    return frozenset(chain.from_iterable(term.concepts for term in terms))
