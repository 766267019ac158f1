"""The vocabulary of `vocabulary.toml`, and how names and values are compared with it."""

import tomllib
from collections.abc import Iterable
from importlib.resources import files

from alfred_shared.concepts import PARTY_TERMS, Terms, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.text.lexicon import search_terms
from alfred_shared.text.normalise import compact

_TABLE = tomllib.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))
DATE_NAMES: str = _TABLE["date"]
OPERATIONS: dict[str, list[str]] = _TABLE["operations"]
PAGING: dict[str, list[str]] = _TABLE["paging"]
TAX_WORDS: dict[str, list[str]] = _TABLE["tax_words"]
TERMS: dict[str, Terms] = {name: frozenset(terms) for name, terms in _TABLE["terms"].items()}


def paging_name(role: str, names: Iterable[str]) -> str | None:
    """Return the name with this role in paging. `page[size]` and `q.pageSize` are `pagesize`."""
    spelt = {compact(name.rpartition(".")[2]): name for name in names}
    return next((spelt[word] for word in PAGING[role] if word in spelt), None)


def means_buying(value: Json) -> bool:
    """Return whether a value names a purchase and no special kind of it, as `bill` does."""
    terms, words = terms_of(str(value)), search_terms(str(value))
    is_plain = terms <= TERMS["buying"] | {"invoice"}
    return is_plain and bool(
        terms & TERMS["buying"] or any("supplier_invoice" in word.concepts for word in words)
    )


def means_credit(value: Json) -> bool:
    """Return whether a value names a supplier's credit note, as `vendor_credit` does."""
    terms = terms_of(str(value))
    return "credit" in terms and bool(terms & TERMS["buying"]) and not terms & TERMS["selling"]


def key_among(keys: Iterable[str], kinds: Iterable[str], about: Terms) -> str | None:
    """Return the key of the first kind found: `AccountCode` for `code`, if about an account."""
    own = {key: terms_of(key) - (about | PARTY_TERMS) - TERMS["key"] for key in keys}
    for kind in kinds:
        found = [key for key, rest in own.items() if kind in terms_of(key) and rest <= {kind}]
        if found:
            return min(found, key=lambda key: len(terms_of(key)))
    return None
