"""Who issued a document and to whom: every name on the page, scored for each part."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from alfred_extractor.doctypes.trade.parties.addresses import address_parts
from alfred_extractor.doctypes.trade.parties.name_candidates import Sighting, find_sightings
from alfred_extractor.doctypes.trade.parties.names import legal_form_end, without_legal_form
from alfred_extractor.doctypes.trade.parties.receipt_header import read_shop
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.scoring import CLEAR_LEAD, PLAUSIBLE, Guess
from alfred_extractor.layout.spans import Row, Span
from alfred_extractor.layout.vocabulary import says, squash
from alfred_shared.doctypes.base import DocumentType

ISSUER, ADDRESSEE = 0, 1
WEIGHTS = {
    # What each sign counts for the issuer, and for the addressee.
    "issuer": (0.9, -1.3),
    "addressee": (-1.3, 0.9),
    "ship_to": (-0.7, -0.05),
    "own_premises": (0.0, -0.7),
    "third_party": (-1.0, -1.0),
    "account_holder": (0.45, -0.2),
    "closing": (0.3, -0.3),
    "sender_line": (0.6, -0.8),
    "under_sender_line": (-0.6, 0.45),
    "address": (0.2, 0.4),
    "first_address": (0.1, 0.02),
    "only_address": (-0.2, 0.15),
    "window": (-0.15, 0.15),
    "late": (0.0, -0.25),
    "saluted": (-0.5, 0.3),
    "contact_details": (0.25, -0.15),
    "other_details": (0.12, 0.0),
    "footer": (0.45, -0.5),
    "topmost": (0.3, 0.0),
    "largest": (0.25, -0.1),
    "addressee_is_another": (0.12, 0.0),
    "one_of_several_lines": (0.0, 0.0),
    "only_firm": (0.32, -0.2),
    "domain": (0.35, -0.1),
    "legal_form": (0.2, 0.05),
    "trade": (0.08, 0.0),
}
OTHER_PARTY_KNOWN, KNOWN_FROM = 0.25, 0.65
CONTRADICTS = -0.6
MAX_NAMES = 20
_PARTS = ("issuer", "addressee")
_NOT_THE_ISSUER = frozenset({"addressee", "ship_to", "third_party", "under_sender_line", "saluted"})
_CONFIRM_NAME = frozenset(
    {
        "legal_form",
        "trade",
        "domain",
        "footer",
        "largest",
        "sender_line",
        "under_sender_line",
        "saluted",
    }
)
_OF_A_LETTER = frozenset({"issuer", "under_sender_line", "closing"})
_DOMAIN = re.compile(
    r"(?:@|www\.|://)(?:[a-z\d-]+\.)*?([a-z\d-]{3,})\.(?:co\.|com\.)?[a-z]{2,7}\b(?![.-][a-z])"
)


@dataclass(slots=True, eq=False)
class Party:
    key: str
    """The letters of its name without the legal form, so that "Acme" and "ACME Ltd." are one."""
    sightings: list[Sighting] = field(default_factory=list)
    evidence: set[str] = field(default_factory=set)

    def add(self, sightings: Iterable[Sighting]) -> None:
        for sighting in sightings:
            self.sightings.append(sighting)
            self.evidence.update(sighting.evidence)
            if any(map(legal_form_end, sighting.name)):
                self.evidence.add("legal_form")
            elif says("trade", sighting.name[-1].folded):
                self.evidence.add("trade")

    def score(self, part: int) -> float:
        return sum(WEIGHTS[sign][part] for sign in sorted(self.evidence))


@dataclass(slots=True)
class Parties:
    issuer: Party | None
    addressee: Party | None
    guesses: dict[str, Guess]


def read_parties(layout: Layout, item_rows: set[Row], doctype: DocumentType) -> Parties:
    parties = _without_short_forms(_by_name(find_sightings(layout, item_rows, doctype)))
    _note_echoes(parties, layout)
    _note_letterhead(parties)
    issuer, addressee = _cast(parties)
    if doctype.issuer == "seller" and _is_till_receipt(parties, layout):
        addressee = addressee if addressee and "addressee" in addressee.evidence else None
        return Parties(
            None, addressee, _guesses(ADDRESSEE, addressee, None, parties) | read_shop(layout)
        )
    guesses = _guesses(ISSUER, issuer, addressee, parties) | _guesses(
        ADDRESSEE, addressee, issuer, parties
    )
    return Parties(issuer, addressee, guesses)


def _is_till_receipt(parties: Sequence[Party], layout: Layout) -> bool:
    """Return whether it is a till roll. A mail is as narrow, but may begin with its addressee."""
    if not layout.is_slip or any(party.evidence & _OF_A_LETTER for party in parties):
        return False
    if layout.rows[0].page.ocr:
        return True
    signs = [sign for party in parties for sign in party.evidence]
    return signs.count("address") < 2 and not {"sender_line", "only_firm"}.intersection(signs)


def _by_name(sightings: Iterable[Sighting]) -> list[Party]:
    parties: dict[str, Party] = {}
    for sighting in sightings:
        folded = " ".join(span.folded for span in sighting.name)
        key = squash(without_legal_form(folded)) or folded
        parties.setdefault(key, Party(key)).add([sighting])
    return list(parties.values())


def _without_short_forms(parties: list[Party]) -> list[Party]:
    """A logo's "Acme" and the "Acme Billing" of an address are the firm "Acme Ltd."."""
    free = [party for party in parties if not party.evidence & _NOT_THE_ISSUER][:MAX_NAMES]
    for short, long in permutations(free, 2):
        if _abbreviates(short, long) and short in parties and long in parties:
            short.add(long.sightings)
            parties.remove(long)
    return parties


def _abbreviates(short: Party, long: Party) -> bool:
    if len(short.key) < 4 or not long.key.startswith(short.key):
        return False
    words = long.sightings[0].name[0].text.split()
    both, either = short.evidence & long.evidence, short.evidence | long.evidence
    two_addressees = "address" in both and "window" in either and "footer" not in short.evidence
    at_a_word = short.key in (squash(words[0]), squash(" ".join(words[:2])))
    return at_a_word and "legal_form" not in both and not two_addressees


def _note_echoes(parties: Iterable[Party], layout: Layout) -> None:
    """A name may come again in the footer's small print, or in a web or mail address."""
    rows = layout.outer_rows
    domains = {
        squash(m[1]) for row in rows if "." in row.text for m in _DOMAIN.finditer(row.folded)
    }
    footer = " ".join(row.folded for row in rows if row.cells[0].in_footer and not layout.is_slip)
    for party in parties:
        key, name = party.key, party.sightings[0].name[0].folded
        if len(key) > 4 and f" {name} " in f" {footer} " and "addressee" not in party.evidence:
            party.evidence.add("footer")
        if any(key.startswith(domain) or (len(key) > 3 and key in domain) for domain in domains):
            party.evidence.add("domain")


def _note_letterhead(parties: Sequence[Party]) -> None:
    """Mark a firm at the very top as the issuer, if only a labelled addressee is named besides."""
    others = (party for party in parties if "addressee" not in party.evidence)
    named = [party for party in others if party.evidence - {"topmost", "largest"}]
    if len(named) == 1 and {"topmost", "legal_form"} <= named[0].evidence:
        first = named[0].sightings[0].name[0]
        if not named[0].evidence & {"address", *_NOT_THE_ISSUER} and not first.scanned:
            named[0].evidence.add("only_firm")


def _fit(party: Party | None, part: int) -> float:
    return party.score(part) if party else PLAUSIBLE - 0.01


def _cast(parties: list[Party]) -> tuple[Party | None, Party | None]:
    """The pair of different parties that fits both parts best."""
    issuers = sorted(parties, key=lambda party: -party.score(ISSUER))[:2]
    addressees = sorted(parties, key=lambda party: -party.score(ADDRESSEE))[:2]
    pairs = [
        (s, b) for s in (*issuers, None) for b in (*addressees, None) if s is not b or s is None
    ]
    return max(pairs, key=lambda pair: _fit(pair[0], ISSUER) + _fit(pair[1], ADDRESSEE))


def _guesses(
    part: int, party: Party | None, other: Party | None, parties: Sequence[Party]
) -> dict[str, Guess]:
    if party is None:
        return {}
    role, score = _PARTS[part], party.score(part)
    rival = max((p.score(part) for p in parties if p not in (party, other)), default=0)
    doubt = f"Another name on the page may be the {role}." if score - rival < CLEAR_LEAD else None
    if _fit(other, 1 - part) >= KNOWN_FROM and _is_all_that_remains(part, party, other, parties):
        score += OTHER_PARTY_KNOWN
    name = _spelling(party, role)
    doubt = doubt or _own_doubt(party, part, name)
    guesses = {f"{role}_name": Guess(" ".join(span.text for span in name), score, name, doubt)}
    if address := next((s.address for s in party.sightings if s.address), None):
        for fact, text in address_parts(address).items():
            guesses[f"{role}_{fact}"] = Guess(text, score, address, doubt)
    return guesses


def _own_doubt(party: Party, part: int, name: Sequence[Span]) -> str | None:
    """What no lead over the other names can make up for."""
    role = _PARTS[part]
    if any(WEIGHTS[sign][part] <= CONTRADICTS for sign in party.evidence):
        return f"The page also shows this name in a place that is not the {role}'s."
    one_word = sum(span.word_count for span in name) == 1
    may_be_heading = one_word or "one_of_several_lines" in party.evidence
    if may_be_heading and not party.evidence & {role, *_CONFIRM_NAME}:
        return "This line may be a heading, not the name."
    return None


def _is_all_that_remains(
    part: int, party: Party, other: Party | None, parties: Sequence[Party]
) -> bool:
    """A third address that nothing explains may as well be the addressee's."""
    if part == ISSUER:
        return True
    thirds = (p for p in parties if p not in (party, other) and "address" in p.evidence)
    unexplained = any(p.score(ADDRESSEE) >= PLAUSIBLE for p in thirds)
    return "address" in party.evidence and not unexplained


def _spelling(party: Party, role: str) -> list[Span]:
    """As labelled; otherwise the fullest and most legible."""

    def merit(sighting: Sighting) -> tuple[float, ...]:
        first = sighting.name[0]
        if role in sighting.evidence:
            return (1,)
        return (
            0,
            any(map(legal_form_end, sighting.name)),
            first.word_count,
            round(first.legibility, 1),
        )

    return max(party.sightings, key=merit).name
