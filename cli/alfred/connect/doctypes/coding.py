"""Proposes the tax codes and the expense account, with choices from the API's own lists."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import is_currency

from alfred.connect.doctypes.forms import Form
from alfred.connect.interview import Interview, Question, only
from alfred.connect.listings import Listing
from alfred.connect.words import TAX_WORDS, TERMS, means_buying
from alfred_mapper.inputs.target_fields import Property
from alfred_shared.concepts import Terms, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.doctypes.trade.coding import names_a_code, names_a_tax_code
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import compact, words_of
from alfred_shared.values.numbers import machine_decimal

Record = dict[str, Json]

_KEYS: tuple[str, ...] = ("code", "number", "key", "name", "id")


@dataclass(frozen=True)
class Codes:
    """The records of a list in use, by the value that a property takes for each."""

    key: str
    name: str
    records: dict[str, Record]

    def labels(self, first: Callable[[Record], object]) -> dict[str, str]:
        ordered = sorted(self.records.items(), key=lambda each: not first(each[1]))
        return {code: str(record.get(self.name) or "") for code, record in ordered}


def codes_for(prop: Property, listing: Listing) -> Codes:
    terms = _terms(prop)
    kinds = sorted(_KEYS, key=lambda kind: kind not in terms)
    same = (key for key in listing.keys if compact(key) == compact(prop.name))
    about = terms - TERMS["key"]
    key = next(same, None) or listing.key(*kinds, about=about) or kinds[0]
    name = listing.key("name", "description", "title", "label", about=about) or "name"
    in_use = (r for r in listing.records if r.get(key) not in (None, "") and not _is_retired(r))
    return Codes(key, name, {str(record[key]): record for record in in_use})


def tax_property(form: Form, interview: Interview) -> str | None:
    def is_code(at: str, prop: Property) -> bool:
        terms = _terms(prop)
        is_key = "tax" in terms and terms & TERMS["key"] and terms <= TERMS["key"] | {"tax", "vat"}
        is_named = names_a_tax_code(at) or (is_key and prop.column)
        return bool(is_named) and not any(terms_of(w) & TERMS["selling"] for w in words_of(at))

    return _property(form, interview, "tax_property", "the tax code", is_code)


def account_property(form: Form, interview: Interview) -> str | None:
    def is_account(at: str, prop: Property) -> bool:
        terms = _terms(prop) - TERMS["key"] - TERMS["buying"]
        is_named = names_a_code(at) or ("account" in terms and prop.is_id)
        is_other = terms & TERMS["other_accounts"] or prop.meaning.role
        return (is_named and not is_other) or terms == {"category"}

    return _property(form, interview, "account_property", "the expense account", is_account)


def _property(
    form: Form, interview: Interview, key: str, what: str, fits: Callable[[str, Property], bool]
) -> str | None:
    """Return a line's property if one fits, else the header's. A code is preferred to an id."""
    every = {
        at: prop
        for at, prop in (form.columns | form.header).items()
        if not (prop.shape.is_array or prop.meaning.concept or "boolean" in prop.shape.types)
    }
    likely = [at for at, prop in every.items() if fits(at, prop) and "name" not in _terms(prop)]
    likely = [at for at in likely if every[at].column] or likely
    things = {_terms(every[at]) - TERMS["key"] for at in likely}
    likely.sort(key=lambda at: (not every[at].required, "id" in _terms(every[at])))
    choices = {at: every[at].description for at in (*likely, *every)}
    question = Question(key, f"Which property takes {what}?", choices, closed=True, llm="decides")
    return interview.settle(question, likely[0] if len(things) == 1 else None, needed=bool(likely))


def tax_codes(
    prop: Property,
    listing: Listing | None,
    rates: Collection[Decimal],
    interview: Interview,
    *,
    is_label: bool = False,
) -> list[Record]:
    """Return a code for the sample's `rates`, those answered, and each rate that has only one.

    `is_label` says that the code is free text, and that the API is sent the rate beside it.
    """
    codes = codes_for(prop, listing) if listing else Codes("", "", {})
    listed = {code: _rate(record) for code, record in codes.records.items()}
    if all(rate < 1 for rate in listed.values() if rate):
        listed = {code: rate and rate * 100 for code, rate in listed.items()}
    # Of a part of the list, no code is known to be the only one.
    complete = bool(listing and listing.complete)
    plain = {c: rate for c, rate in listed.items() if complete and _is_ordinary(codes.records[c])}
    given = (machine_decimal(key[4:]) for key in interview.given if key.startswith("tax_"))
    others = {rate for rate in given if rate is not None} | {*filter(None, plain.values())}
    entries = []
    for rate in sorted({*rates, *others}, reverse=True):
        shown = f"{rate.normalize():f}"
        labels = codes.labels(lambda record: listed[str(record[codes.key])] == rate)  # noqa: B023
        choices = {
            c: label + f" ({listed[c]}%)" * (listed[c] is not None) for c, label in labels.items()
        }
        text = f"Which tax code has a purchase at home with {shown}% tax?"
        choices = choices or dict.fromkeys(map(str, prop.shape.choices), "")
        same = [code for code, each in plain.items() if each == rate]
        same = [code for code in same if _is_named(codes.records[code], "input")] or same
        # 0% may be exempt, zero-rated or out of scope.
        proposal = only(same) if rate else None
        is_unlisted = complete and not {rate, None} & {*listed.values()}
        if rate and is_label and is_unlisted and f"tax_{shown}" not in interview.given:
            proposal = f"{shown}%"
            interview.notes.append(
                f"The API lists no tax code for {shown}%, so such lines have the rate as their "
                f"code. Once it has one, put that under tax_codes."
            )
        code = interview.settle(
            Question(f"tax_{shown}", text, choices), proposal, needed=rate in rates
        )
        if code:
            entries.append({"rate": float(rate) if rate % 1 else int(rate), "code": code})
    return entries


def expense_account(
    codes: Codes | None, listing: Listing | None, interview: Interview
) -> str | None:
    """Return the account's value. People choose by number, even where the API takes an id."""
    text = "Which account takes an expense until a supplier's own is learned?"
    if not (codes and listing and codes.records):
        return interview.settle(Question("account", text))
    key = listing.key("code", "number", about=terms_of("account")) or codes.key
    numbers = {value: str(record.get(key) or value) for value, record in codes.records.items()}
    if len(set(numbers.values())) < len(numbers):
        numbers = {value: value for value in numbers}
    choices = {numbers[value]: name for value, name in codes.labels(_is_for_expenses).items()}
    answer = interview.settle(Question("account", text, choices, listing.complete, numbers))
    return next((value for value, number in numbers.items() if number == answer), answer)


def currency_lookup(listing: Listing) -> Record | None:
    """Return the look-up of a currency's id by its ISO code, if the records show such a code."""
    shown = (k for k in listing.keys if any(map(is_currency, listing.values(pointers.join([k])))))
    key = next(shown, None) if listing.records else listing.key("code")
    if key is None:
        return None
    lookup = listing.lookup(pointers.join([listing.key("id") or "id"]), pointers.join([key]))
    return lookup | {"field": "currency", "match": "exact"}


def _terms(prop: Property) -> Terms:
    return terms_of(prop.name) | prop.within


def _said(record: Record) -> Terms:
    """Return the terms of a record's texts, and of the names of its flags that are set."""
    texts = (k if v is True else v for k, v in record.items() if v is True or isinstance(v, str))
    return frozenset().union(*map(terms_of, texts))


def _denied(record: Record) -> Terms:
    return frozenset().union(*(terms_of(key) for key, value in record.items() if value is False))


def _is_for_expenses(account: Record) -> bool:
    kinds = (value for key, value in account.items() if terms_of(key) & TERMS["kind"])
    return any(map(means_buying, kinds))


def _is_retired(record: Record) -> bool:
    flags = {
        key: value for key, value in record.items() if value is True or "status" in key.lower()
    }
    return bool(_said(flags) & TERMS["retired"] or _denied(record) & terms_of("active enabled"))


def _is_ordinary(tax: Record) -> bool:
    """Return whether a tax code is for purchases, and by its name nothing special."""
    said, texts = _said(tax), _said({k: v for k, v in tax.items() if isinstance(v, str)})
    is_for_sales = said & TERMS["selling"] and not said & TERMS["buying"]
    is_for_sales = is_for_sales or _is_named(tax, "output")
    return not (is_for_sales or _denied(tax) & TERMS["buying"] or texts & TERMS["special"])


def _is_named(tax: Record, side: str) -> bool:
    words = (word for text in tax.values() if isinstance(text, str) for word in words_of(text))
    return any(compact(word).rstrip("0123456789") in TAX_WORDS[side] for word in words)


def _rate(tax: Record) -> Decimal | None:
    named = sorted((key for key in tax if terms_of(key) & {"rate", "value"}), key=len)
    values = (tax[key] for key in named if "id" not in terms_of(key) and tax[key] is not True)
    return next((rate for rate in map(machine_decimal, values) if rate is not None), None)
