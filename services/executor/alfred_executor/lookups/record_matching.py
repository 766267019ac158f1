"""Finds the record that a name means. Anything short of one clear match is left to a person."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.text.normalise import compact
from alfred_shared.values.companies import company_key, same_company
from alfred_shared.values.numbers import machine_decimal

MAX_CANDIDATES = 5

_MIN_SIMILARITY = 50


class Directory:
    """The records of one listing, each an id with its name as the label."""

    def __init__(
        self,
        records: Sequence[Candidate],
        details: Mapping[str, Mapping[str, Json]] = {},
        parties: Mapping[str, KnownParty] = {},
        *,
        exact: bool,
        complete: bool,
    ) -> None:
        """`details` holds, by a record's id and a field's name, what that field must equal."""
        self.details = details
        self.records = records
        self.parties = parties
        """By id, if the records are suppliers or customers."""
        self._exact = exact
        self.complete = complete
        self._by_key: dict[str, list[Candidate]] = defaultdict(list)
        for record in records:
            self._by_key[self._key(record.label)].append(record)

    def hit(self, name: str, others: Mapping[str, str] = {}) -> Candidate | None:
        """Return the only record of this name. An incomplete listing could hide a second one."""
        if not self.complete or not (key := self._key(name)):
            return None
        equal = [record for record in self._by_key.get(key, []) if self._agrees(record, others)]
        if not self._exact:
            equal = [record for record in equal if same_company(name, record.label)]
        return equal[0].but(score=1.0) if len(equal) == 1 else None

    def closest(self, name: str) -> tuple[Candidate, ...]:
        """Return the records with the most similar names, best first."""
        from rapidfuzz import fuzz, process

        found = process.extract(
            self._key(name),
            list(self._by_key),
            scorer=fuzz.WRatio,
            limit=MAX_CANDIDATES,
            score_cutoff=_MIN_SIMILARITY,
        )
        scored = (
            record.but(score=round(score / 100, 2))
            for key, score, _ in found
            for record in self._by_key[key]
        )
        return tuple(scored)[:MAX_CANDIDATES]

    def _agrees(self, record: Candidate, others: Mapping[str, str]) -> bool:
        details = self.details.get(str(record.value), {})
        return all(_equal(held, others[field]) for field, held in details.items())

    def _key(self, name: str) -> str:
        return name.strip() if self._exact else company_key(name)


def _equal(held: Json, value: str) -> bool:
    """Compare numbers by value, and other text without case, spaces and punctuation."""
    if held is None:
        return False
    numbers = machine_decimal(held), machine_decimal(value)
    return numbers[0] == numbers[1] if None not in numbers else compact(str(held)) == compact(value)
