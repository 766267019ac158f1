"""Puts the keys of a profile that books supplier invoices together."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from babel.numbers import get_territory_currencies

from alfred.connect.doctypes import coding
from alfred.connect.doctypes.forms import Form, body_of, typed
from alfred.connect.doctypes.operations import Operations, file_property
from alfred.connect.doctypes.values import REQUIRED, BillRules, constant
from alfred.connect.interview import Interview, Question
from alfred.connect.listings import Listing, id_in_reply, listing_of, query_of, specimen
from alfred.connect.words import DATE_NAMES, TERMS, key_among, means_buying
from alfred.connect.yaml_text import Disabled, Noted
from alfred_operator.catalog import Catalog, Operation
from alfred_shared.concepts import PARTY_TERMS, concept_of, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.doctypes.trade.tax import rates_in, seller_origin
from alfred_shared.errors import UsageError
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import compact
from alfred_shared.values import compact_id, parse_country

RECIPE = "book_bill"
SAMPLE_FIELDS = ("buyer_country", "buyer_vat_id", "buyer_address", "seller_country")
"""What is read from the sample beside an invoice's usual fields."""
_VITAL = ("number", "date", "tax_property", "account_property")
"""While one of these is open, the API would fill in a default of its own."""


@dataclass(frozen=True)
class Evidence:
    """What is known beyond the spec."""

    sample: Mapping[str, Field] = field(default_factory=dict)
    replies: Mapping[str, Json] = field(default_factory=dict)
    """The first page of each of `Operations.lists` that could be read."""
    skips: bool = False
    """The list of suppliers heeds an `offset` that the spec omits."""


class Proposal:
    def __init__(
        self, catalog: Catalog, operations: Operations, evidence: Evidence, interview: Interview
    ) -> None:
        self._catalog, self._operations = catalog, operations
        self._evidence, self._interview = evidence, interview
        self._form = operations.book
        self._book = _id(self._form.operation)
        self._lists = {name: self._listing(name, each) for name, each in operations.lists.items()}
        self._bill = BillRules(self._form, self._lists.get("bills"), interview)
        self._lookups: dict[str, Json] = {}
        self._policies: dict[str, Json] = {}

    def profile_keys(self) -> dict[str, Json]:
        """Return the keys that follow the connection's. This asks the questions."""
        form, bill = self._form, self._bill
        company, country = self._company(), self._country()
        currency = next(iter(get_territory_currencies(country)), None) if country else None
        bill.add_kind()
        self._add_supplier()
        bill.add_facts(currency)
        tax_at = coding.tax_property(form, self._interview)
        bill.add_lines(tax_at)
        codes = self._tax_codes(tax_at, country) if tax_at else []
        checks = self._add_bills()
        account = self._account()
        if (upload := self._operations.upload) and not self._operations.own_path(upload):
            calls = self._calls(file_property(form))
        else:
            calls = self._calls(None)
        bill.add_constants()
        self._restrict(calls, currency)
        has_rate = currency and form.find("exchange_rate")
        rule = {"name": "small-bills", "operations": [RECIPE], "max_amount": 1000}
        keys = {
            "company": company,
            "country": country,
            "document_types": Noted(
                dict.fromkeys(("invoice", "receipt"), RECIPE),
                "Any other type, such as a credit note or a reminder, is set aside unbooked.",
            ),
            "tax_codes": codes
            and Noted(codes, "Any other case, such as a reverse charge, is asked."),
            "coding": account and {"account": account},
            "fields": has_rate
            and [{"name": "exchange_rate", "type": "number", "incidental": True}],
            "operations": Noted(
                {self._book: {"roles": []}} | self._policies,
                "With no roles, users reach these only through the recipe.",
            ),
            "lookups": self._lookups,
            "checks": checks and {RECIPE: {"booked": checks}},
            "values": {self._book: bill.rules},
            "recipes": {RECIPE: {"description": "Book a supplier's invoice", "calls": calls}},
            "auto_approve": Noted(
                Disabled([rule | {"currency": currency or "EUR"}]),
                "Every bill waits for a person until you take the # off these lines.",
            ),
        }
        return {key: value for key, value in keys.items() if value}

    def _listing(self, name: str, operation: Operation) -> Listing:
        form = {"bills": self._form, "suppliers": self._operations.create_supplier}.get(name)
        return listing_of(
            operation,
            self._reply(operation),
            self._evidence.replies.get(name),
            wrapper=form.root if form and form.root.endswith("/0") else "",
            skips=self._evidence.skips,
        )

    def _reply(self, operation: Operation) -> Json:
        return specimen(self._catalog.reply_schema(_id(operation)))

    def _read(self, name: str) -> str:
        found = self._evidence.sample.get(name, MISSING)
        return str(found.value) if found.status == "confident" else ""

    def _company(self) -> str | None:
        question = Question("company", "To which name are your invoices addressed?")
        return self._interview.settle(question, self._read("buyer_name") or None, needed=False)

    def _country(self) -> str | None:
        """An address without a country, on an invoice that charges tax, is in the seller's."""
        sample, address = self._evidence.sample, self._read("buyer_address")
        is_domestic = address and any(rates_in(sample))
        signs = (
            compact_id(self._read("buyer_vat_id"))[:2],
            self._read("buyer_country"),
            address.rpartition(",")[2].strip(),
            seller_origin(sample, None) if is_domestic else None,
        )
        proposal = next(filter(None, map(parse_country, filter(None, signs))), None)
        question = Question("country", "In which country do you pay tax, such as DE?")
        answer = self._interview.settle(question, proposal)
        if answer and not parse_country(answer):
            raise UsageError("bad_answer", f"country cannot be {answer!r}. Give a code such as DE.")
        return answer and parse_country(answer)

    def _add_supplier(self) -> None:
        form, listing = self._form, self._lists.get("suppliers")
        if (at := form.party("seller", "party")) is None:
            return
        self._bill.rules[at] = {"lookup": "supplier"} if listing else REQUIRED
        if listing is None:
            return
        create, prop = self._operations.create_supplier, form.header[at]
        keys = listing.keys or [pointers.split(p)[-1] for p in (create.header if create else ())]
        kinds = [*(terms_of(prop.name) & {"number", "code"}), "id"]
        key = key_among(keys, kinds, listing.about) or "id"
        name = key_among(keys, ("name", "company"), listing.about | {"company"}) or "name"
        lookup = listing.lookup(pointers.join([key]), pointers.join([name]))
        lookup = {"operation": lookup["operation"], "field": "seller_name"} | lookup
        if create and (body := self._new_supplier(create, name, listing)):
            operation = _id(create.operation)
            found = id_in_reply(self._reply(create.operation), create.root, key)
            lookup["create"] = {"operation": operation, "args": {"body": body}, "id": found}
            self._policies[operation] = {"roles": [], "confirm": "supplier"}
        if not listing.paging:
            self._note(f"No paging was found for {lookup['operation']}: one page is searched.")
        if not listing.keys:
            self._note(
                "No supplier could be seen, so check items, id and name of lookups.supplier."
            )
        self._lookups["supplier"] = lookup

    def _new_supplier(self, form: Form, name: str, listing: Listing) -> Json:
        """Return the body that creates a supplier, or None while a value for it is unknown."""
        same = form.root + pointers.join([name])
        if (at := same if same in form.header else form.find("name")) is None:
            return None
        values: dict[str, Json] = {at: "{value}"}
        kinds = {}
        for at, prop in form.header.items():
            terms, shape = terms_of(prop.name), prop.shape
            options = (*shape.choices, shape.keywords.get("default"))
            if terms == {"seller"} and shape.types == {"boolean"}:
                values[at] = True
            elif terms - PARTY_TERMS <= TERMS["kind"] and any(map(_names_a_side, options)):
                kinds[at] = prop
        for at, prop in (kinds | dict(form.unfilled([*values, *kinds]))).items():
            seen, text = (
                listing.values(form.in_record(at)),
                f"Which {at[1:]} does a new supplier get?",
            )
            values[at] = constant(self._interview, f"supplier{at}", prop, seen, means_buying, text)
        if any(f"supplier{at}" in self._interview.open for at in values):
            return None
        return body_of({at: value for at, value in values.items() if value is not None})

    def _tax_codes(self, at: str, country: str | None) -> list[Json]:
        prop = (self._form.header | self._form.columns)[at]
        self._bill.rules[at] = {"field": "tax_rate", "table": "tax_codes"}
        rates, listing = rates_in(self._evidence.sample), self._lists.get("taxes")
        codes = coding.tax_codes(prop, listing, rates, self._interview)
        return codes if country else []

    def _account(self) -> dict[str, Json] | None:
        """Return the account's `coding`, and add its rule and look-up."""
        form, listing, bills = self._form, self._lists.get("accounts"), self._lists.get("bills")
        if (at := coding.account_property(form, self._interview)) is None:
            return None
        prop = (form.header | form.columns)[at]
        codes = coding.codes_for(prop, listing) if listing and listing.keys else None
        entry: dict[str, Json] = {"at": {self._book: at}}
        if listing and codes:
            key, name = pointers.join([codes.key]), pointers.join([codes.name])
            self._lookups["accounts"], entry["choices"] = listing.lookup(key, name), "accounts"
        complete = bool(listing and not listing.paging)
        account = coding.expense_account(codes, self._interview, complete=complete)
        comment = "Until a supplier's own account is learned from your corrections."
        self._bill.rules[at] = Noted(typed(account, prop.shape), comment) if account else REQUIRED
        value, text = form.in_record(at), form.find("description", column=True)
        # A list with sales in it would teach a revenue account.
        is_sorted = all(self._filter(kind) for kind in self._bill.kinds)
        if (
            "bills" in self._lookups
            and is_sorted
            and bills
            and bills.values(value.replace("*", "0"))
        ):
            entry["history"] = {"lookup": "bills", "value": value}
            entry["history"] |= (
                {"description": form.in_record(text)} if text and prop.column else {}
            )
        return entry

    def _filter(self, pointer: str) -> str | None:
        """Return the query parameter that filters the bills by this property."""
        bills, name = self._operations.bills, compact(self._form.in_record(pointer))
        return next((n for n in (query_of(bills) if bills else ()) if compact(n) == name), None)

    def _add_bills(self) -> dict[str, Json] | None:
        """Add the look-up of a supplier's bills, and return the check that it makes possible."""
        form, bill, listing = self._form, self._bill, self._lists.get("bills")
        query = query_of(listing.operation) if listing else {}
        by_party = [n for n in query if terms_of(n) - {"id"} in ({"seller"}, {"party"})]
        # A filter such as `contact[id]` works only together with its fellows.
        name = next((n for n in by_party if "[" not in n and not query[n].choices), None)
        number = bill.number and form.in_record(bill.number)
        if not (
            listing and name and number and listing.has(number) and "supplier" in self._lookups
        ):
            self._note("Bills that people type in are not checked for duplicates: add `checks`.")
            return None
        filters = {name: ["{lookup:supplier}"] if query[name].is_array else "{lookup:supplier}"}
        filters |= {key: value for at, value in bill.kinds.items() if (key := self._filter(at))}
        lookup = listing.lookup(pointers.join([self._bill_key()]), number, filters)
        self._lookups["bills"] = lookup | {"field": "invoice_number", "match": "exact"}
        self._policies[self._book] = {"roles": [], "confirm": "bills"}
        facts = {"date": bill.date, "total": form.find("total_amount")}
        facts["currency"] = form.find("currency")
        held = {fact: form.in_record(at) for fact, at in facts.items() if at}
        if total := next((key for key in listing.keys if concept_of(key) == "total_amount"), None):
            held.setdefault("total", pointers.join([total]))
        return {"lookup": "bills"} | {fact: at for fact, at in held.items() if listing.has(at)}

    def _bill_key(self) -> str:
        listing = self._lists.get("bills")
        keys = listing.keys if listing else ()
        others = (self._operations.read_back, self._operations.upload, self._operations.finalise)
        named = [name for each in others if each for name in self._operations.own_path(each)[:1]]
        same = (key for key in keys for name in named if compact(key) == compact(name))
        return next(same, None) or (listing and listing.key("id")) or "id"

    def _calls(self, file_at: str | None) -> list[dict[str, Json]]:
        """Return the recipe's calls. With `file_at`, the file is uploaded first and named there."""
        operations, form = self._operations, self._form
        found = id_in_reply(self._reply(form.operation), form.root, self._bill_key())
        question = Question("bill_id", "Where does the reply to a booking have the bill's id?")
        bill_id = "/" + (self._interview.settle(question, found) or found).lstrip("/")

        def call(name: str, operation: Operation) -> dict[str, Json]:
            first, *rest = (f"/@path/{each}" for each in operations.own_path(operation))
            values = {first: {"reply": f"bill{bill_id}"}}
            values |= {at: {"document": "name"} for at in rest if "name" in at.lower()}
            return {"name": name, "operation": _id(operation), "values": values}

        calls: list[dict[str, Json]] = [{"name": "bill", "operation": self._book}]
        if operations.upload and file_at:
            link = id_in_reply(self._reply(operations.upload), "", pointers.split(file_at)[-1])
            calls[0]["values"] = {file_at: {"reply": f"upload{link}"}}
            calls.insert(0, {"name": "upload", "operation": _id(operations.upload)})
        if operations.read_back and (operations.finalise or self._bill.date not in form.header):
            comment = "The run stops here if the API holds another total, date or currency."
            check = call("check", operations.read_back) | {"name": Noted("check", comment)}
            calls.append(check | self._date_expectation(bill_id))
        if operations.finalise:
            calls.append(call("post", operations.finalise))
        if operations.upload and operations.own_path(operations.upload):
            calls.append(call("attach", operations.upload) | {"optional": True})
        return calls

    def _date_expectation(self, bill_id: str) -> dict[str, Json]:
        """Guard a date that the spec omits: an API may keep the property and still ignore it."""
        if self._bill.date is None or self._bill.date in self._form.header:
            return {}
        steps = pointers.split(bill_id)[:-1]
        bill = "reply" + "".join(f"[{s if s.isdecimal() else json.dumps(s)}]" for s in steps)
        agrees = f"{bill}[k] == null || string({bill}[k]).startsWith(doc.invoice_date)"
        return {"expect": f'{bill}.all(k, !k.matches("{DATE_NAMES}") || {agrees})'}

    def _restrict(self, calls: list[dict[str, Json]], currency: str | None) -> None:
        """Put a condition on every call where a booking could otherwise be wrong."""
        unsafe = self._bill.unsafe + [key for key in _VITAL if key in self._interview.open]
        if not (currency or self._form.find("currency")):
            unsafe.append("country")
        if unsafe:
            condition = "false"
            self._note(
                f"Nothing is booked until `alfred init` has an answer to {', '.join(unsafe)}."
            )
        elif not self._form.find("currency"):
            condition = f'doc.currency == "{currency}"'
            self._note(f"The body has no currency code, so only {currency} is booked.")
        else:
            return
        for call in calls:
            call["when"] = (
                Noted(condition, self._interview.notes[-1]) if call is calls[0] else condition
            )

    def _note(self, text: str) -> None:
        self._interview.notes.append(text)


def _id(operation: Operation) -> str:
    return operation.endpoint.operation_id


def _names_a_side(value: Json) -> bool:
    return isinstance(value, str) and terms_of(value) in ({"seller"}, {"buyer"})
