"""Betters a reading with what the books know of its parties."""

from collections.abc import Callable, Mapping, Sequence

from alfred_extractor.hints.issuer import PartyFields, contradiction, issuer_by_fields, prove_issuer
from alfred_extractor.hints.mentions import PartyMentions
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.layout.spans import Span, source_of
from alfred_extractor.meanings import doubted, field_concepts
from alfred_extractor.value_search import Printed
from alfred_shared.contracts.fields import MISSING, Field, WantedField
from alfred_shared.contracts.parties import Hints, KnownParty
from alfred_shared.doctypes.base import OPPOSITE, DocumentType
from alfred_shared.values import currency_in, date_order, parse_country, parse_date
from alfred_shared.values.companies import names_company, same_company

PROVEN = 0.99
FROM_THE_BOOKS = "The books know this party."

Fields = Mapping[str, Field]
FindParties = Callable[[list[str]], Sequence[KnownParty]]


def is_received(hints: Hints, doctype: DocumentType) -> bool:
    """Return whether the other side issues this type of document, so that the hints apply."""
    return hints.side is None or (hints.side == "purchase") == (doctype.issuer == "seller")


def with_hints(
    fields: Fields,
    wanted: tuple[WantedField, ...],
    printed: Printed,
    doctype: DocumentType,
    hints: Hints,
    find: FindParties,
) -> dict[str, Field]:
    """Return the fields with the issuer that the books prove, and with what follows from it."""
    concepts, result = field_concepts(wanted), dict(fields)
    read, mentions = PartyFields.of(fields, concepts, doctype), PartyMentions(printed.rows)
    parties = find([*read.keys(), *mentions.keys()]) if hints.parties else ()
    proof = prove_issuer(read, mentions, parties, hints.company)
    issuer, addressee = read.issuer, read.addressee
    if proof:
        is_same = same_company(proof.party.name, str(issuer.value or ""))
        issuer = _proven(issuer.value if is_same else proof.party.name, proof.spans, printed)
        issuer = issuer.but(source=issuer.source or read.issuer.source)
        if same_company(proof.party.name, str(addressee.value or "")):
            addressee = MISSING if is_same else read.issuer  # The reader swapped the two.
        listed = next(filter(mentions.shows_id, proof.party.vat_ids), None)
        if listed and read.vat_id.status == "uncertain":
            found = next(printed.find("text", listed), None)
            names = (name for name in fields if concepts.get(name) == doctype.issuer_ids[1])
            result |= dict.fromkeys(names, _proven(listed, found.spans if found else (), printed))
        result |= _in_locale_of(proof.party, fields, wanted, printed)
    elif issuer.status != "confident" and _is_ours(issuer, hints) and addressee.value:
        why = "The other name on the document is your own company's."
        issuer, addressee = doubted(addressee, why), issuer
    if addressee.status != "confident" and not _is_ours(issuer, hints):
        places = (spans for own in hints.company for spans in mentions.standing_alone(own))
        if spans := next(places, None):
            addressee = _proven(" ".join(span.text for span in spans), spans, printed)
    roles = {doctype.issuer_name: issuer, f"{OPPOSITE[doctype.issuer]}_name": addressee}
    return result | {name: roles[c] for name, c in concepts.items() if c and c in roles}


def checked_against(
    fields: Fields, wanted: tuple[WantedField, ...], doctype: DocumentType, find: FindParties
) -> tuple[dict[str, Field], KnownParty | None]:
    """Return the final fields, with a doubt where the books contradict them, and their issuer.

    What a person has confirmed for this sender is not doubted again.
    """
    concepts = field_concepts(wanted)
    read = PartyFields.of(fields, concepts, doctype)
    parties = find(read.keys())
    is_open = read.issuer.status == "confident" and read.issuer.stage != "learned"
    if is_open and (why := contradiction(read, parties)):
        names = (name for name in fields if concepts.get(name) == doctype.issuer_name)
        return {**fields, **dict.fromkeys(names, doubted(read.issuer, why))}, None
    return dict(fields), issuer_by_fields(read, parties)


def _is_ours(field: Field, hints: Hints) -> bool:
    return bool(field.value) and any(names_company(str(field.value), own) for own in hints.company)


def _proven(value: str, spans: Sequence[Span], printed: Printed) -> Field:
    return Field(
        value=value,
        confidence=PROVEN,
        status="confident",
        source=source_of(spans) if spans else None,
        stage="ocr" if printed.pages[0].ocr else "layout",
        note=FROM_THE_BOOKS,
    )


def _in_locale_of(
    party: KnownParty, fields: Fields, wanted: tuple[WantedField, ...], printed: Printed
) -> dict[str, Field]:
    """Return the dates and the currency whose spelling the party's country or currency settles."""
    concepts = field_concepts(wanted)
    prefixes = (parse_country(number[:2]) for number in party.vat_ids if number[:2].isalpha())
    country = party.country or next(prefixes, None)
    locale, settled = country and f"und_{country}", {}
    if locale and any(_is_ambiguous_day(fields[f.name]) for f in wanted if f.type == "date"):
        settled = _dates_in(locale, party, wanted, printed)
    for name in (name for name, concept in concepts.items() if concept == "currency"):
        if code := _currency(fields[name], party, locale, printed):
            settled[name] = _proven(code, (), printed).but(source=fields[name].source)
    return settled


def _is_ambiguous_day(field: Field) -> bool:
    day = parse_date(field.source.text) if field.source else None
    return day is not None and day.ambiguous


def _dates_in(
    locale: str, party: KnownParty, wanted: tuple[WantedField, ...], printed: Printed
) -> dict[str, Field]:
    """Read the dates again. Where the page itself points to the other order, they are in doubt."""
    order = date_order((), locale)
    if order not in ("dmy", "mdy") or date_order(row.text for row in printed.rows):
        return {}
    again = read_fields(printed.pages, wanted, locale)
    dates = {field.name: again[field.name] for field in wanted if field.type == "date"}
    for name, field in dates.items():
        day = parse_date(field.source.text, order) if field.source else None
        if day and _is_ambiguous_day(field) and str(day.value) != field.value:
            dates[name] = doubted(field, f"In the country of {party.name}, it means {day.value}.")
    return dates


def _currency(field: Field, party: KnownParty, locale: str | None, printed: Printed) -> str | None:
    """Return the party's currency, if every sign on the pages can mean it."""
    signs = {span.text for span in printed.layout.currency_marks}
    if any(len(currency_in(sign)) < 2 for sign in signs) or (field.value and not signs):
        return None
    usual = currency_in(" ".join(signs), locale) if locale and signs else ()
    code = party.currency or (usual[0] if len(usual) == 1 else None)
    return code if all(code in currency_in(sign) for sign in signs) else None
