"""The kinds of document that Alfred knows. Each folder here that has a `TYPE` is one."""

import pkgutil
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from alfred_shared.contracts.fields import Field, WantedField
from alfred_shared.doctypes.base import KIND, DocumentType
from alfred_shared.text.terms import terms_of

_NAME_AND_PATH = re.compile(r"(.*?) (/\S*)")
_MAY_BOOK_BILLS = frozenset({"document", "purchase"})


@cache
def document_types() -> dict[str, DocumentType]:
    """Return every type by its name."""
    folders = (found.name for found in pkgutil.iter_modules(__path__) if found.ispkg)
    modules = (import_module(f"{__name__}.{folder}") for folder in folders)
    return {module.TYPE.name: module.TYPE for module in modules if hasattr(module, "TYPE")}


def default_type() -> DocumentType:
    """Return the type of a document that does not say what it is."""
    return document_types()["invoice"]


def fields_of(doctype: DocumentType) -> tuple[WantedField, ...]:
    """Return the fields to read from a document that is expected to be of this type."""
    return KIND.but(choices=tuple(document_types())), *doctype.fields


def type_named(text: object) -> DocumentType | None:
    """Return the type with this name, or the one that words such as "Gutschrift" describe."""
    return document_types().get(str(text)) or next(iter(_mentioned(str(text or ""))), None)


def type_of(fields: Mapping[str, Field]) -> DocumentType | None:
    """Return the type that the fields state."""
    field = fields.get(KIND.name)
    return type_named(field.value) if field and field.status != "missing" else None


@lru_cache(maxsize=1024)
def recorded_by(purpose: str, *, by_summary: bool = True) -> tuple[DocumentType, ...]:
    """Return the types that an operation records, given its id, path and summary.

    The id and the path's last resource decide where they can: the summary of `createBill` may
    mention credit notes too.
    """
    named = _NAME_AND_PATH.match(purpose)
    name = f"{named[1]} {named[2].rstrip('/').rpartition('}')[2]}" if named else purpose
    for text in (name, purpose) if by_summary else (name,):
        found = _mentioned(text)
        if any(t.bills for t in found) or (not found and terms_of(text) & _MAY_BOOK_BILLS):
            found += [t for t in document_types().values() if t.bills and t not in found]
        if found:
            return tuple(found)
    return ()


def expected_by(operation: str) -> DocumentType:
    """Return the type whose fields are read for an operation or recipe of this name."""
    recorded = recorded_by(operation, by_summary=False)
    return recorded[0] if len(recorded) == 1 else default_type()


def _mentioned(text: str) -> list[DocumentType]:
    """Return the types that the text names, bills last. An order confirmation is no order."""
    said = terms_of(text)
    phrases = [
        (terms, doctype)
        for doctype in sorted(document_types().values(), key=lambda doctype: doctype.bills)
        for terms in map(terms_of, doctype.operations)
        if terms <= said
    ]
    return list({t.name: t for own, t in phrases if not any(own < o for o, _ in phrases)}.values())


@cache
def rules_for(doctype: DocumentType, package: str) -> ModuleType:
    """Return a service's folder for the type, or else the one for all trade documents."""
    own = f"{package}.{doctype.name}"
    return import_module(own if find_spec(own) else f"{package}.trade")
