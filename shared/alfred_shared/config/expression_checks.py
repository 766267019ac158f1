"""Checks a profile's expressions, and knows the fields that they may read."""

from collections.abc import Collection, Iterator

from alfred_shared.concepts import concept_type
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes import document_types, fields_of
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, EXTRAS, fields_to_review
from alfred_shared.expressions import parse


def known_fields(profile: Profile) -> dict[str, WantedField]:
    """Return the fields whose type is known: those of any document, and the profile's own."""
    typed = {field.name: field for each in document_types().values() for field in fields_of(each)}
    extras = {name: WantedField(name=name, type=concept_type(name)) for name in EXTRAS}
    for field in fields_to_review(typed, has_country=True):
        extras[field.name] = field.but(incidental=False)
    return extras | typed | {field.name: field for field in (ADJUSTMENTS, *profile.fields)}


def expression_faults(text: str, profile: Profile, variables: Collection[str]) -> Iterator[str]:
    try:
        expression = parse(text)
    except ValueError as error:
        yield str(error)
        return
    for variable in sorted(expression.members.keys() - variables):
        yield f"{variable} is not known here; use {' or '.join(variables)}"
    known = known_fields(profile)
    columns = {column.name for field in known.values() for column in field.fields}
    unknown = [f"doc.{name}" for name in expression.fields if name not in known]
    for name in unknown + [f"line.{name}" for name in expression.columns if name not in columns]:
        yield f"{name} is not a known field; declare it under fields"
