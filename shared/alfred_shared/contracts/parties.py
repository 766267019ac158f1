"""What the books know of the firms that they deal with, as plain values."""

from functools import cache

from pydantic import TypeAdapter

from alfred_shared.contracts.base_model import Json, Model
from alfred_shared.contracts.mapping import Side


class KnownParty(Model):
    """A supplier's or a customer's record. Ids are in upper case, without spaces."""

    id: Json
    name: str
    vat_ids: tuple[str, ...] = ()
    ibans: tuple[str, ...] = ()
    country: str | None = None
    currency: str | None = None


class Hints(Model):
    """What is known of a document's parties before it is read."""

    company: tuple[str, ...] = ()
    """Our own names."""
    side: Side | None = None
    """None if we are simply the addressee."""
    parties: str | None = None
    """Hash among the `replies` blobs of the other side's records, as `party_list` encodes them."""


@cache
def party_list() -> TypeAdapter[list[KnownParty]]:
    return TypeAdapter(list[KnownParty])
