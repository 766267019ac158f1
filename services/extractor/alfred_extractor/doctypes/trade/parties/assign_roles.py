"""Who issued a document and to whom: every name on the page is scored for each part."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, permutations

from alfred_extractor.doctypes.trade.parties.addresses import address_parts
from alfred_extractor.doctypes.trade.parties.name_candidates import Sighting, find_sightings
from alfred_extractor.doctypes.trade.parties.names import legal_form_end, without_legal_form
from alfred_extractor.doctypes.trade.parties.receipt_header import read_shop
from alfred_extractor.layout.document import Layout
from alfred_extractor.layout.scoring import Guess, choose, present
from alfred_extractor.layout.spans import Row, Span
from alfred_extractor.layout.vocabulary import says, squash
from alfred_shared.doctypes.base import DocumentType

MAX_NAMES = 20
_NOT_THE_ISSUER = frozenset({"addressee", "ship_to", "third_party", "under_sender_line", "saluted"})
_PLACED = frozenset({"address", "issuer", "addressee", "sender_line", "largest"})
_PROMINENT = _PLACED | {"topmost", "footer", "account_holder", "closing"}
_BARE = frozenset({"address", "only_address", "topmost", "window"})
_HEADS_BLOCK = frozenset({"address", "heads_block"})
_OF_A_LETTER = frozenset({"issuer", "under_sender_line", "closing"})
_DOMAIN = re.compile(
    r"(?:@|www\.|://)(?:[a-z\d-]+\.)*?([a-z\d-]{3,})\.(?:co\.|com\.)?[a-z]{2,7}\b(?![.-][a-z])"
)


@dataclass(slots=True, eq=False)
class NamedParty:
    """One name, with all of its printings."""

    key: str
    """The letters of the name without the legal form, so that "Acme" and "ACME Ltd." are one."""
    sightings: list[Sighting] = field(default_factory=list)
    features: set[str] = field(default_factory=set)

    def add(self, sightings: Iterable[Sighting]) -> None:
        for sighting in sightings:
            self.sightings.append(sighting)
            self.features.update(sighting.features)


@dataclass(slots=True)
class Parties:
    issuer: NamedParty | None
    addressee: NamedParty | None
    guesses: dict[str, Guess]


def read_parties(layout: Layout, item_rows: set[Row], doctype: DocumentType) -> Parties:
    """Return the issuer, and the addressee among the other names."""
    parties = _without_short_forms(_by_name(find_sightings(layout, item_rows, doctype)))
    _describe(parties, layout)
    if doctype.issuer == "seller" and _is_till_receipt(parties, layout):
        issuer, guesses = None, read_shop(layout)
        parties = [party for party in parties if "addressee" in party.features]
    else:
        issuer, guesses = _choose_party("issuer", parties)
    others = [party for party in parties if party is not issuer]
    is_known = "issuer_name" in guesses and guesses["issuer_name"].is_sure
    addressed = [
        party for party in others if "address" in party.features and "ship_to" not in party.features
    ]
    if len(addressed) == 1:
        addressed[0].features.update(present(last_address=True, all_that_remains=is_known))
    addressee, more = _choose_party("addressee", others)
    if addressee and "issuer_name" not in guesses and _is_one_of_a_pair(addressee, others):
        for guess in more.values():
            guess.doubt = "Two names head the page, and nothing shows which is the addressee."
    return Parties(issuer, addressee, guesses | more)


def _is_one_of_a_pair(party: NamedParty, parties: Sequence[NamedParty]) -> bool:
    """Return whether it and another unlabelled name each head a block at the top of the page."""
    heads = [p for p in parties if "topmost" in p.features and p.features & _HEADS_BLOCK]
    return len(heads) > 1 and party in heads and not party.features & _NOT_THE_ISSUER


def _choose_party(
    part: str, parties: Sequence[NamedParty]
) -> tuple[NamedParty | None, dict[str, Guess]]:
    by_name, guesses = {}, []
    for party in parties:
        spans = _spelling(party, part)
        guesses.append(Guess(" ".join(s.text for s in spans), sorted(party.features), spans))
        by_name[guesses[-1].value] = party
    if (name := choose(part, guesses, f"{part}_name")) is None:
        return None, {}
    party, facts = by_name[name.value], {f"{part}_name": name}
    if {"issuer", "addressee"} <= party.features:
        name.doubt = "The page labels this name as both the issuer and the addressee."
    if address := next((s.address for s in party.sightings if s.address), None):
        for fact, text in address_parts(address).items():
            facts[f"{part}_{fact}"] = replace(name, value=text, spans=address)
    return party, facts


def _is_till_receipt(parties: Sequence[NamedParty], layout: Layout) -> bool:
    """Return whether it is a till roll. A mail is as narrow, but may begin with its addressee."""
    if not layout.is_slip or any(party.features & _OF_A_LETTER for party in parties):
        return False
    if layout.rows[0].page.ocr:
        return True
    features = [feature for party in parties for feature in party.features]
    blocks = features.count("address") + features.count("over_number")
    return blocks < 2 and not {"sender_line", "only_firm"} & set(features)


def _by_name(sightings: Iterable[Sighting]) -> list[NamedParty]:
    parties: dict[str, NamedParty] = {}
    keys: dict[str, str] = {}  # A printing that lost its spaces hides its legal form.
    for sighting in sightings:
        folded = " ".join(span.folded for span in sighting.name)
        key = keys.setdefault(
            squash(folded) or folded, squash(without_legal_form(folded)) or folded
        )
        parties.setdefault(key, NamedParty(key)).add([sighting])
    return list(parties.values())


def _without_short_forms(parties: list[NamedParty]) -> list[NamedParty]:
    """Merge a logo's "Acme" and the "Acme Billing" of an address into the firm "Acme Ltd."."""
    free = [party for party in parties if not party.features & _NOT_THE_ISSUER][:MAX_NAMES]
    for short, long in permutations(free, 2):
        if _abbreviates(short, long) and short in parties and long in parties:
            short.add(long.sightings)
            parties.remove(long)
    return parties


def _abbreviates(short: NamedParty, long: NamedParty) -> bool:
    key = short.key if long.key.startswith(short.key) else _brand(short, long)
    if len(key) < 4 or not long.key.startswith(key) or long.features <= {"inner_line"}:
        return False
    words = [word for span in long.sightings[0].name for word in span.text.split()]
    both, either = short.features & long.features, short.features | long.features
    two_addressees = "address" in both and "window" in either and "footer" not in short.features
    at_a_word = key in accumulate(map(squash, words))
    return at_a_word and not (_is_firm(short) and _is_firm(long)) and not two_addressees


def _brand(party: NamedParty, firm: NamedParty) -> str:
    """Return the part of a logo's key with which the firm's name may begin."""
    name = party.sightings[0].name[0]
    first = name.folded.split()[0]
    if "largest" not in party.features:
        return party.key
    if name.scanned and len(first) == 1:  # OCR makes a lone letter of an emblem.
        return party.key[1:]
    is_publisher = "footer" in firm.features and _is_firm(firm)
    return squash(first) if is_publisher and not says("trade", first) else party.key


def _is_firm(party: NamedParty) -> bool:
    return any(legal_form_end(span) for sighting in party.sightings for span in sighting.name)


def _is_prose(party: NamedParty) -> bool:
    words = party.sightings[0].name[0].text.split()[1:]
    return any(word.islower() and len(word) > 3 for word in words) and not _is_firm(party)


def _describe(parties: Sequence[NamedParty], layout: Layout) -> None:
    """Add the features of each name's own words, and of its echoes in the footer or a domain."""
    rows = layout.outer_rows
    domains = {
        squash(m[1]) for row in rows if "." in row.text for m in _DOMAIN.finditer(row.folded)
    }
    footer = " ".join(row.folded for row in rows if row.cells[0].in_footer and not layout.is_slip)
    tops = [p for p in parties if "topmost" in p.features and not p.features & _NOT_THE_ISSUER]
    others = [party for party in parties if party.features & _NOT_THE_ISSUER]
    rivals = [
        p for p in parties if p not in others and p.features & _PROMINENT and not _is_prose(p)
    ]
    blocks = any(party.features & {"heads_block", "addressee", "issuer"} for party in parties)
    # Without a known title, the line at the top may be one in another language.
    has_title = any(label.is_title for row in rows for label in layout.row_labels(row))
    sellers = [party for party in parties if "sells" in party.features]
    for party in parties:
        key, name, is_firm = party.key, party.sightings[0].name[0], _is_firm(party)
        echoed = len(key) > 4 and f" {name.folded} " in f" {footer} "
        if len(party.features) > 1:
            party.features.discard("inner_line")
        features = present(
            legal_form=is_firm,
            trade=not is_firm and says("trade", name.folded),
            one_word=name.word_count == 1 and not is_firm and party.features.isdisjoint(_PLACED),
            prose=_is_prose(party) and not name.text.islower(),
            bare_address="only_address" in party.features
            and party.features <= _BARE
            and not blocks,
            unrivalled=others and rivals == [party],
            another_sells=sellers and party not in sellers,
            top_beside_title=tops == [party] and has_title,
            lower_case=name.text.islower(),
            footer=echoed and "addressee" not in party.features,
            domain=any(key.startswith(d) or (len(key) > 3 and key in d) for d in domains),
        )
        party.features.update(features)
        if party.features & {"footer", "domain"}:
            party.features.discard("bare_address")
    firms = [p for p in parties if "legal_form" in p.features and not p.features & _NOT_THE_ISSUER]
    if len(firms) == 1 and "topmost" in firms[0].features and "address" not in firms[0].features:
        firms[0].features.add("only_firm")


def _spelling(party: NamedParty, part: str) -> list[Span]:
    """Return the name as it is labelled, or else its fullest and most legible printing."""

    def merit(sighting: Sighting) -> tuple[float, ...]:
        if part in sighting.features:
            return (2,)
        first, is_firm = sighting.name[0], any(map(legal_form_end, sighting.name))
        is_whole = "inner_line" not in sighting.features
        return (
            is_whole,
            is_firm,
            "account_holder" not in sighting.features,  # Often with a department's name.
            sum(len(word) > 1 for span in sighting.name for word in span.text.split()),
            round(first.legibility, 1),
        )

    return max(party.sightings, key=merit).name
