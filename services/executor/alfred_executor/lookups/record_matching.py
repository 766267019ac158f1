"""Finds the record that a name means. Anything short of one clear match is left to a person."""

from collections import defaultdict
from collections.abc import Sequence

from alfred_shared.contracts.calls import Candidate
from alfred_shared.text.normalise import company_key, plain

MAX_CANDIDATES = 5

_MIN_SIMILARITY = 50
_SAME_FORM = {
    "limited": "ltd",
    "corporation": "corp",
    "und": "",
    "and": "",
    "haftungsbeschraenkt": "",
}


class Directory:
    """The records of one listing, each an id with its name as the label."""

    def __init__(self, records: Sequence[Candidate], *, exact: bool, complete: bool) -> None:
        self.records = records
        self._exact = exact
        self._complete = complete
        self._by_key: dict[str, list[Candidate]] = defaultdict(list)
        for record in records:
            self._by_key[self._key(record.label)].append(record)

    def hit(self, name: str) -> Candidate | None:
        """The rest of an incomplete listing could hold a namesake, so it has no clear match."""
        if not self._complete or not (key := self._key(name)):
            return None
        equal = self._by_key.get(key, [])
        if not self._exact and (form := _legal_form(name)):
            equal = [record for record in equal if _legal_form(record.label) in ("", form)]
        return equal[0].but(score=1.0) if len(equal) == 1 else None

    def closest(self, name: str) -> tuple[Candidate, ...]:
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

    def _key(self, name: str) -> str:
        return name.strip() if self._exact else company_key(name)


def _legal_form(name: str) -> str:
    """What `company_key` leaves out, in one spelling."""
    words, length = plain(name).split(), len(company_key(name))
    while words and length > 0:
        length -= len(words.pop(0))
    return "".join(_SAME_FORM.get(word, word) for word in words)
