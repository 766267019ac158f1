"""Which known party issued a document, and where the document contradicts the books."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from alfred_extractor.hints.index import id_key
from alfred_extractor.hints.mentions import PartyMentions
from alfred_extractor.layout.spans import Span
from alfred_extractor.meanings import Concepts
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.contracts.parties import KnownParty
from alfred_shared.doctypes.base import OPPOSITE, DocumentType
from alfred_shared.text.normalise import plain
from alfred_shared.values.companies import company_key, names_company, parse_company, same_company

LETTERHEAD_DEPTH = 0.25


@dataclass(frozen=True)
class PartyFields:
    """The fields that say who the parties are."""

    issuer: Field
    addressee: Field
    vat_id: Field
    iban: Field

    @classmethod
    def of(
        cls, fields: Mapping[str, Field], concepts: Concepts, doctype: DocumentType
    ) -> "PartyFields":
        by_concept = {concepts.get(name): field for name, field in fields.items()}
        issuer, vat_id = doctype.issuer_ids
        names = (issuer, f"{OPPOSITE[doctype.issuer]}_name", vat_id, "iban")
        return cls(*(by_concept.get(name, MISSING) for name in names))

    def keys(self) -> list[str]:
        """Return the keys under which the index has the parties that these fields mean."""
        ids = (id_key(_text(field)) for field in (self.vat_id, self.iban))
        return [company_key(_text(self.issuer)), *ids]


class Proof(NamedTuple):
    party: KnownParty
    spans: Sequence[Span]
    """Where its name is printed, if it is."""


def prove_issuer(
    read: PartyFields,
    mentions: PartyMentions,
    parties: Sequence[KnownParty],
    company: Sequence[str],
) -> Proof | None:
    """Return the one party that the pages show to be the issuer."""
    others = [p for p in parties if not any(same_company(p.name, own) for own in company)]
    strengths = [_strength(party, read, mentions, others, company) for party in others]
    best = max(strengths, default=0)
    if not best or strengths.count(best) > 1:
        return None
    party = others[strengths.index(best)]
    return Proof(party, next(mentions.standing_alone(party.name), ()))


def issuer_by_fields(read: PartyFields, parties: Sequence[KnownParty]) -> KnownParty | None:
    """Return the one party that a certain name or VAT id means, with the ids to break a tie."""
    if read.issuer.status != "confident":
        return None
    found = [party for party in parties if _is_named(party, read.issuer)]
    found = found or [party for party in parties if _has(party.vat_ids, read.vat_id)]
    for tells_apart in (
        lambda party: _has(party.vat_ids, read.vat_id),
        lambda party: _has(party.ibans, read.iban),
    ):
        found = list(filter(tells_apart, found)) or found
    return found[0] if len(found) == 1 else None


def contradiction(read: PartyFields, parties: Sequence[KnownParty]) -> str | None:
    """Return why the books cast doubt on the issuer's name, if they do."""
    issuer = issuer_by_fields(read, parties)
    owners = [party for party in parties if _has(party.ibans, read.iban)]
    if owners and not any(p == issuer or _is_named(p, read.issuer) for p in owners):
        return f"In the books, the IBAN {read.iban.value} is that of {owners[0].name}."
    if issuer and read.vat_id.status == "confident" and not _has(issuer.vat_ids, read.vat_id):
        # A domestic tax number, which has no country prefix, is another kind of id.
        has_prefix = _text(read.vat_id)[:2].isalpha()
        if alike := [known for known in issuer.vat_ids if known[:2].isalpha() == has_prefix]:
            return (
                f"In the books, {issuer.name} has the VAT id {alike[0]}, not {read.vat_id.value}."
            )
    return None


def _strength(
    party: KnownParty,
    read: PartyFields,
    mentions: PartyMentions,
    parties: Sequence[KnownParty],
    company: Sequence[str],
) -> int:
    """Return how many signs show the party as the issuer, or 0 if they are no proof.

    A page also names its addressee, banks, carriers and brands, and any of them may be listed.
    """
    agrees = _overlaps(party.name, _text(read.issuer))
    is_ours = any(names_company(_text(read.issuer), own) for own in company)
    other_name = read.issuer.value is not None and not (agrees or is_ours)
    sure_of_other = not agrees and read.issuer.status == "confident"
    is_paid, is_labelled = _has(party.ibans, read.iban), _has(party.vat_ids, read.vat_id)
    # Our own sales invoice names a listed firm too, but asks for no payment to it.
    is_addressed = not (agrees or is_paid) and _overlaps(party.name, _text(read.addressee))
    if is_addressed and (is_ours or sure_of_other or read.addressee.status == "confident"):
        return 0
    places = list(mentions.standing_alone(party.name))
    is_printed = bool(mentions.cells_with(party.name))
    by_vat_id = is_labelled or any(map(mentions.shows_id, party.vat_ids))
    by_iban = is_paid or any(map(mentions.shows_id, party.ibans))
    by_digits = is_printed and any(map(mentions.shows_digits, party.vat_ids))
    has_id = by_vat_id or by_iban or by_digits
    if is_printed and has_id:
        proven = not sure_of_other or is_labelled or (is_paid and (is_ours or _heads(places)))
    elif has_id:
        rival = any(_is_named(other, read.issuer) for other in parties if other is not party)
        is_contested = read.issuer.value is not None and not agrees
        proven = not rival and (not is_contested or (is_labelled and not is_ours))
        proven = proven or (by_vat_id and by_iban and not is_ours)
    else:
        is_unlisted_rival = other_name and bool(parse_company(_text(read.issuer)).form)
        heads = _heads(places) and not (sure_of_other or is_unlisted_rival or is_ours)
        proven = bool(places) and (_includes(party.name, read.issuer) or heads)
    return proven * (2 * agrees + is_printed + 2 * (by_vat_id or by_digits) + by_iban)


def _heads(places: Sequence[Sequence[Span]]) -> bool:
    """Return whether the name opens a line of the letterhead, with no label before it."""
    first = (spans[0] for spans in places if spans[0].row.page.number == 1)
    return any(span.depth < LETTERHEAD_DEPTH and not span.before().text for span in first)


def _text(field: Field) -> str:
    return "" if field.value is None else str(field.value)


def _has(numbers: Sequence[str], field: Field) -> bool:
    return field.value is not None and id_key(_text(field)) in map(id_key, numbers)


def _is_named(party: KnownParty, field: Field) -> bool:
    return same_company(party.name, _text(field))


def _includes(name: str, field: Field) -> bool:
    """Return whether the field has the name, or one end of it, as when the name wraps."""
    whole, part = f" {plain(name)} ", f" {plain(_text(field))} "
    return same_company(name, _text(field)) or whole.startswith(part) or whole.endswith(part)


def _overlaps(name: str, text: str) -> bool:
    """Return whether the words of one name are among those of the other."""
    first, second = f" {plain(name)} ", f" {plain(text)} "
    return same_company(name, text) or (bool(text) and (first in second or second in first))
