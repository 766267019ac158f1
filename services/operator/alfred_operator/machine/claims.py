"""A claim: the stored record that a run sends, or has sent, a document to a set of books."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from alfred_operator.machine.books import Books, same_books
from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.mapping import DocumentSummary
from alfred_shared.doctypes.trade.fingerprint import Fingerprint, Likeness, likeness

State = Literal["sending", "waiting", "written", "partial", "dismissed"]
"""`waiting` is before a person, `partial` ended half written, `dismissed` was settled as not
written. A step that certainly wrote nothing has no claim."""

ATTACH = "attach:"


class Identity(Model):
    """The hashes that identify an operation, a document and a set of books. No document text."""

    document: Fingerprint
    books: Books
    operation: str
    effects: tuple[str, ...]
    """`record`, `pay`, or `ATTACH` with a hash of the record. Each is done once to a document."""
    order: str = ""
    """The key of the order that the document uses up, where the profile checks that."""
    new_supplier: tuple[str, ...] = ()
    """The keys of the supplier, if this document is the first to name an account for it."""
    accounts: tuple[str, ...] = ()
    """The accounts that it names then."""

    @property
    def attaches(self) -> bool:
        return self.effects[0].startswith(ATTACH)


class OwnClaim(Model):
    """The step's own copy of its claim."""

    id: str
    state: State
    identity: str
    """The hash of its `Identity`."""


@dataclass(frozen=True, slots=True)
class Claim:
    id: str
    run: str
    state: State
    since: float
    identity: Identity | None = None
    """None for a claim of release 0.1.0 whose run was purged: only its `keys` are left."""
    summary: DocumentSummary | None = None
    """None once the run is purged."""
    keys: frozenset[str] = frozenset()
    """Without an identity: which of the keys that were searched for it has."""
    operation: str | None = None
    """Without an identity: the operation or recipe, if its run succeeded."""


def compare(
    own: Identity, other: Identity, configured: Collection[str], *, as_read: bool = False
) -> Likeness:
    """Return whether sending `own` would repeat `other`, given the names of today's profiles."""
    books = same_books(own.books, other.books, configured)
    if books == "new" or set(own.effects).isdisjoint(other.effects):
        return "new"
    one_file = not set(own.document.contents).isdisjoint(other.document.contents)
    one_operation = own.operation == other.operation
    if not (one_file or one_operation) and own.document.series != other.document.series:
        return "new"
    document = likeness(own.document, other.document, as_read=as_read)
    document = "same" if own.attaches and one_file else document
    return "suspect" if document == "same" and not (books == "same" and one_operation) else document
