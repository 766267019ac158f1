"""Loads the listings of known parties. It runs in the service, and never in a worker."""

import asyncio
from collections import OrderedDict

from alfred_extractor.hints.index import PartyIndex
from alfred_shared.contracts.parties import party_list
from alfred_shared.errors import Refused
from alfred_shared.storage.blobs import Blobs

LISTINGS_KEPT = 8


class PartyIndexes:
    """Keeps the index of each recent listing."""

    def __init__(self, blobs: Blobs) -> None:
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
