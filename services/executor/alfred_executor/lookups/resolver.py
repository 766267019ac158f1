"""Answers a look-up from what people confirmed, from a recent listing, or from the API."""

import asyncio
import math
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from alfred_executor.lookups.paging import Fetch, list_records
from alfred_executor.lookups.record_matching import Directory
from alfred_shared.contracts.base_model import digest
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.contracts.messages.replies import LookedUp
from alfred_shared.contracts.parties import party_list
from alfred_shared.errors import Refused
from alfred_shared.storage import memories
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.storage.memories import lookup_key

_MAX_LISTINGS = 1024
_MAX_LISTED = 5000
"""The most records that a reply carries."""
_MAX_RECORDS = 100_000


@dataclass
class _Listing:
    directory: Directory | None = None
    begun: float = 0
    blob: str | None = None
    refused: float = -math.inf
    """When the API last refused a search without its filter."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def size(self) -> int:
        return len(self.directory.records) if self.directory else 0


class Lookups:
    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs
        self._listings: OrderedDict[str, _Listing] = OrderedDict()

    async def look_up(self, command: LookUp, base_url: str, fetch: Fetch) -> LookedUp:
        if command.listing is not None:
            return await self._list(command, base_url, fetch)
        listing = self._listing(command, base_url)
        if command.lists_parties:
            blob = await self._stored(command, listing, fetch)
            return LookedUp(**command.ids(), parties_blob=blob)
        return await self._search(command, listing, fetch)

    async def _search(self, command: LookUp, listing: _Listing, fetch: Fetch) -> LookedUp:
        asked = time.monotonic()
        if not command.fresh and (hit := await self._known(command, listing, asked)):
            return LookedUp(**command.ids(), hit=hit)
        async with listing.lock:
            if not command.fresh and (hit := _cached(command, listing, asked)):
                return LookedUp(**command.ids(), hit=hit)
            # Only a listing begun after the question can show that a record is not there.
            directory = await self._listed_since(asked, command, listing, fetch)
        if hit := directory.hit(command.value, command.others):
            return LookedUp(**command.ids(), hit=hit)
        return LookedUp(**command.ids(), candidates=directory.closest(command.value))

    async def _stored(self, command: LookUp, listing: _Listing, fetch: Fetch) -> str | None:
        """Return the hash of the blob of all parties. An incomplete listing proves nothing."""
        oldest = time.monotonic() - command.lookup.cache_seconds
        async with listing.lock:
            if command.lookup.searches and listing.refused > oldest:
                return None
            try:
                directory = await self._listed_since(oldest, command, listing, fetch)
            except Refused:
                listing.refused = time.monotonic()
                raise
            if listing.blob is None and directory.complete and directory.parties:
                encoded = party_list().dump_json(
                    list(directory.parties.values()), exclude_defaults=True
                )
                listing.blob = await self._blobs.put("replies", encoded)
            return listing.blob

    async def _listed_since(
        self, moment: float, command: LookUp, listing: _Listing, fetch: Fetch
    ) -> Directory:
        """Return a listing that was begun after that moment. The caller holds the lock."""
        if listing.directory is None or listing.begun <= moment:
            begun = time.monotonic()
            listing.directory = await list_records(command.call, command.lookup, fetch)
            listing.begun, listing.blob = begun, None
            self._evict()
        return listing.directory

    async def _list(self, command: LookUp, base_url: str, fetch: Fetch) -> LookedUp:
        kept = {pointer: pointer for pointer in command.listing or ()}
        command = command.but(lookup=command.lookup.but(also=kept))
        listing = self._listing(command, base_url)
        oldest = time.monotonic() - (0 if command.fresh else command.lookup.cache_seconds)
        async with listing.lock:
            directory = await self._listed_since(oldest, command, listing, fetch)
        records = tuple(directory.records[:_MAX_LISTED])
        return LookedUp(
            **command.ids(),
            candidates=records,
            details=tuple(dict(directory.details[str(r.value)]) for r in records if kept),
            complete=directory.complete and len(records) == len(directory.records),
        )

    async def _known(self, command: LookUp, listing: _Listing, asked: float) -> Candidate | None:
        key = lookup_key(command.call.tenant, command.name, command.value, command.others)
        remembered = await memories.recall(self._database, "lookup", command.call.api, [key])
        if key in remembered:
            return Candidate.model_validate(remembered[key])
        return _cached(command, listing, asked)

    def _listing(self, command: LookUp, base_url: str) -> _Listing:
        key = digest([base_url, command.model_dump(mode="json", include={"call", "lookup"})])
        listing = self._listings.setdefault(key, _Listing())
        self._listings.move_to_end(key)
        return listing

    def _evict(self) -> None:
        records = sum(listing.size for listing in self._listings.values())
        while len(self._listings) > 1 and (
            len(self._listings) > _MAX_LISTINGS or records > _MAX_RECORDS
        ):
            records -= self._listings.popitem(last=False)[1].size


def _cached(command: LookUp, listing: _Listing, asked: float) -> Candidate | None:
    recent = asked - listing.begun < command.lookup.cache_seconds
    directory = listing.directory if recent else None
    return directory.hit(command.value, command.others) if directory else None
