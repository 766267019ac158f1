"""Finds the known parties that a document mentions, in time that depends only on the document."""

import re
from collections.abc import Iterable

from alfred_shared.contracts.parties import KnownParty
from alfred_shared.values import compact_id
from alfred_shared.values.companies import company_key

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
