"""Finds the known parties that a document mentions, in time that depends only on the document."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Iterable
from typing import TYPE_CHECKING

from alfred_shared.contracts.parties import KnownParty, party_list
from alfred_shared.errors import Refused
from alfred_shared.values import compact_id
from alfred_shared.values.companies import company_key

if TYPE_CHECKING:  # Workers import this module, and have no use for SQLAlchemy.
    from alfred_shared.storage.blobs import Blobs

LISTINGS_KEPT = 8
MAX_NAMESAKES = 8
"""Of the records that share a name or an id, so many are enough to show that it proves nothing."""

_AROUND_ID = re.compile(r"^[A-Z]+(?=\d)|(?<=\d)(?:MWST|TVA|IVA|MVA|VAT)$")


def id_key(text: str) -> str:
    """Return a VAT id or an IBAN without the letters before it, which are often left out."""
    return _AROUND_ID.sub("", compact_id(text).replace("/", ""))


class PartyIndex:
    def __init__(self, parties: Iterable[KnownParty]) -> None:
        self._by_key: dict[str, list[KnownParty]] = {}
        for party in parties:
            for key in {company_key(party.name), *map(id_key, (*party.vat_ids, *party.ibans))}:
                self._by_key.setdefault(key, []).append(party)
        self._by_key.pop("", None)

    def find(self, keys: Iterable[str]) -> list[KnownParty]:
        """Return the parties with any of these `company_key`s or `id_key`s."""
        found = (p for key in keys for p in self._by_key.get(key, [])[:MAX_NAMESAKES])
        return list({id(party): party for party in found}.values())


class PartyIndexes:
    """Keeps the index of each recent listing."""

    def __init__(self, blobs: "Blobs") -> None:
        self._blobs = blobs
        self._lock = asyncio.Lock()
        self._indexes: OrderedDict[str, PartyIndex] = OrderedDict()

    async def get(self, listing: str) -> PartyIndex:
        """Return the index of the listing with this hash: an empty one if it has been purged."""
        if listing not in self._indexes:
            async with self._lock:
                if listing not in self._indexes:
                    self._indexes[listing] = await self._load(listing)
                if len(self._indexes) > LISTINGS_KEPT:
                    self._indexes.popitem(last=False)
        self._indexes.move_to_end(listing)
        return self._indexes[listing]

    async def _load(self, listing: str) -> PartyIndex:
        try:
            data = await self._blobs.get("replies", listing)
        except Refused:
            return PartyIndex(())
        return await asyncio.to_thread(lambda: PartyIndex(party_list().validate_json(data)))
