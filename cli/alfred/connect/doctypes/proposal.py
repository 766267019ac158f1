"""Puts the keys of a profile that books supplier invoices together."""

from collections.abc import Mapping
from dataclasses import replace

from babel.numbers import get_territory_currencies

from alfred.connect.doctypes import coding
from alfred.connect.doctypes.booking import Booking, id_of, reply_of
from alfred.connect.doctypes.forms import Form, body_of, typed
from alfred.connect.doctypes.operations import CREDIT, NEGATIVE, Operations
from alfred.connect.doctypes.values import REQUIRED, constant
from alfred.connect.interview import NONE, Interview, Question
from alfred.connect.listings import Listing, Seen, id_in_reply, listing_of, page_candidates
from alfred.connect.words import TERMS, key_among, means_buying
from alfred.connect.yaml_text import Disabled, Noted
from alfred_operator.catalog import Catalog, Operation
from alfred_shared.concepts import PARTY_TERMS, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING, Field
from alfred_shared.doctypes.trade.tax import rates_in, seller_origin
from alfred_shared.errors import UsageError
from alfred_shared.schema import pointers
from alfred_shared.values import compact_id, parse_country

RECIPE = "book_bill"
SAMPLE_FIELDS = ("buyer_country", "buyer_vat_id", "buyer_address", "seller_country")
"""What is read from the sample beside an invoice's usual fields."""
CODE_LISTS = ("taxes", "accounts", "currencies")
"""The lists from which a value is chosen, so that they are read whole."""
_CREDIT_RECIPE = "book_credit"


class Proposal:
    def __init__(
        self,
        catalog: Catalog,
        operations: Operations,
        sample: Mapping[str, Field],
        seen: Mapping[str, Seen],
        interview: Interview,
    ) -> None:
        self._catalog, self._operations = catalog, operations
        self._sample, self._interview = sample, interview
        self._form = operations.book
        self._lists = {
            n: self._listing(n, each, seen.get(n, Seen())) for n, each in operations.lists.items()
        }
        self._bill = Booking(catalog, operations, self._lists.get("bills"), interview)
        self._rules = self._bill.rules.rules
        self._currency: str | None = None
        self._linked: dict[str, str] = {}
        """The pointer that takes the supplier, the currency's id, the tax code and the account."""
        self._lookups: dict[str, Json] = {}
        self._policies: dict[str, Json] = {self._bill.operation_id: {"roles": []}}
        self._checks: dict[str, Json] = {}
        self._values: dict[str, Json] = {self._bill.operation_id: self._rules}
        self._recipes: dict[str, Json] = {}
        self.switched_off: set[str] = set()
        """The recipes that book nothing until an open question is answered."""

    def profile_keys(self) -> dict[str, Json]:
        """Return the keys that follow the connection's. This asks the questions."""
        form, bill = self._form, self._bill
        company, country = self._company(), self._country()
        self._currency = next(iter(get_territory_currencies(country)), None) if country else None
        bill.rules.add_kind()
        self._add_supplier()
        self._add_currency()
        bill.rules.add_facts(self._currency)
        tax_at = coding.tax_property(form, self._interview)
        bill.rules.add_lines(tax_at)
        codes = self._tax_codes(tax_at, country) if tax_at else []
        self._add_check(RECIPE, "bills", bill, bill.rules.kinds)
        account = self._account()
        calls = bill.calls()
        bill.rules.add_constants()
        self._add_recipe(RECIPE, "invoice", bill, calls)
        types = dict.fromkeys(("invoice", "receipt"), RECIPE) | self._add_credits(account)
        has_rate = self._currency and form.find("exchange_rate")
        rule = {"name": "small-bills", "operations": list(self._recipes), "max_amount": 1000}
        keys = {
            "concurrency": Noted(4, "Calls at a time. A small server may stall under more."),
            "company": company,
            "country": country,
            "document_types": Noted(types, "Any other type, such as a reminder, is not booked."),
            "tax_codes": codes
            and Noted(codes, "Any other case, such as a reverse charge, is asked."),
            "coding": account and {"account": account},
            "fields": has_rate
            and [{"name": "exchange_rate", "type": "number", "incidental": True}],
            "operations": Noted(
                self._policies, "With no roles, users reach these only through a recipe."
            ),
            "lookups": self._lookups,
            "checks": self._checks,
            "values": self._values,
            "recipes": self._recipes,
            "auto_approve": Noted(
                Disabled([rule | {"currency": self._currency or "EUR"}]),
                "Every bill waits for a person until you take the # off these lines.",
            ),
        }
        return {key: value for key, value in keys.items() if value}

    def _listing(self, name: str, operation: Operation, seen: Seen) -> Listing:
        credit = self._operations.credit
        forms = {"bills": self._form, "suppliers": self._operations.create_supplier}
        form = credit.book if credit and name == "credits" else forms.get(name)
        listing = listing_of(
            operation,
            reply_of(self._catalog, operation),
            seen.first_page,
            wrapper=form.root if form and form.root.endswith("/0") else "",
            paging=seen.paging,
        )
        return (
            listing if seen.every is None else replace(listing, records=seen.every, complete=True)
        )

    def _read(self, name: str) -> str:
        found = self._sample.get(name, MISSING)
        return str(found.value) if found.status == "confident" else ""

    def _company(self) -> str | None:
        question = Question("company", "To which name are your invoices addressed?")
        return self._interview.settle(question, self._read("buyer_name") or None, needed=False)

    def _country(self) -> str | None:
        """Return the buyer's country. With tax, an address that names none is in the seller's."""
        sample, address = self._sample, self._read("buyer_address")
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
        self._rules[at] = {"lookup": "supplier"} if listing else REQUIRED
        self._linked["supplier"] = at
        if listing is None:
            return
        if not listing.paging and (choices := page_candidates(listing.operation)):
            text = f"Which parameter of {id_of(listing.operation)} is the page's number, from 1?"
            question = Question("page_parameter", text, choices, closed=True, llm="decides")
            if parameter := self._interview.settle(question):
                listing = replace(listing, paging={"parameter": parameter})
        create, prop = self._operations.create_supplier, form.header[at]
        keys = listing.keys or [pointers.split(p)[-1] for p in (create.header if create else ())]
        kinds = [*(terms_of(prop.name) & {"number", "code"}), "id"]
        key = key_among(keys, kinds, listing.about) or "id"
        name = key_among(keys, ("name", "company"), listing.about | {"company"}) or "name"
        lookup = listing.lookup(pointers.join([key]), pointers.join([name]))
        lookup = {"operation": lookup["operation"], "field": "seller_name"} | lookup
        if create and (body := self._new_supplier(create, name, listing)):
            operation = id_of(create.operation)
            found = id_in_reply(reply_of(self._catalog, create.operation), create.root, key)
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

    def _add_currency(self) -> None:
        at, listing = self._form.currency_id, self._lists.get("currencies")
        if at and listing and (lookup := coding.currency_lookup(listing)):
            self._lookups["currency"], self._linked["currency"] = lookup, at
            self._rules[at] = {"lookup": "currency"}

    def _tax_codes(self, at: str, country: str | None) -> list[Json]:
        prop = (self._form.header | self._form.columns)[at]
        self._rules[at] = {"field": "tax_rate", "table": "tax_codes"}
        self._linked["tax"] = at
        rates, listing = rates_in(self._sample), self._lists.get("taxes")
        beside = (self._rules.get(f"{at.rpartition('/')[0]}/{name}") for name in prop.siblings)
        has_rate = {"field": "tax_rate", **REQUIRED} in beside
        is_label = has_rate and not (prop.is_id or prop.shape.choices)
        codes = coding.tax_codes(prop, listing, rates, self._interview, is_label=is_label)
        return codes if country else []

    def _account(self) -> dict[str, Json] | None:
        """Return the account's `coding`, and add its rule and look-up."""
        form, listing, bills = self._form, self._lists.get("accounts"), self._lists.get("bills")
        if (at := coding.account_property(form, self._interview)) is None:
            return None
        prop = (form.header | form.columns)[at]
        codes = coding.codes_for(prop, listing) if listing and listing.keys else None
        entry: dict[str, Json] = {"at": {self._bill.operation_id: at}}
        if listing and codes:
            key, name = pointers.join([codes.key]), pointers.join([codes.name])
            self._lookups["accounts"], entry["choices"] = listing.lookup(key, name), "accounts"
        account = coding.expense_account(codes, listing, self._interview)
        self._linked["account"] = at
        comment = "Until a supplier's own account is learned from your corrections."
        self._rules[at] = Noted(typed(account, prop.shape), comment) if account else REQUIRED
        value, text = form.in_record(at), form.find("description", column=True)
        # A list with sales in it would teach a revenue account.
        is_sorted = all(self._bill.filter_for(kind) for kind in self._bill.rules.kinds)
        if (
            "confirm" in self._policies[self._bill.operation_id]
            and is_sorted
            and bills
            and bills.values(value.replace("*", "0"))
        ):
            entry["history"] = {"lookup": "bills", "value": value}
            entry["history"] |= (
                {"description": form.in_record(text)} if text and prop.column else {}
            )
        return entry

    def _add_check(self, recipe: str, name: str, booking: Booking, kinds: dict[str, Json]) -> None:
        """Add the check for duplicates, with its look-up `name`."""
        if "supplier" not in self._lookups or (booked := booking.booked(name, kinds)) is None:
            self._note(
                f"{recipe} does not look for what people typed into the books: add `checks`."
            )
            return
        self._lookups[name], check = booked
        self._checks[recipe] = {"booked": check}
        # A number proves a write only among one supplier's records.
        if "supplier" not in check:
            self._policies[booking.operation_id].setdefault("confirm", name)

    def _add_recipe(
        self, name: str, paper: str, booking: Booking, calls: list[dict[str, Json]]
    ) -> None:
        """Add the recipe, with a condition on every call where a booking could be wrong."""
        has_currency = booking.form.find("currency") or "currency" in self._linked
        unsafe = booking.unsafe + ["country"] * (not (self._currency or has_currency))
        if unsafe or not has_currency:
            condition = "false" if unsafe else f'doc.currency == "{self._currency}"'
            note = f"The body has no currency code, so only {self._currency} is booked."
            if unsafe:
                self.switched_off.add(name)
                note = (
                    f"Nothing is booked until `alfred init` has an answer to {', '.join(unsafe)}."
                )
            self._note(note)
            calls = [call | {"when": condition} for call in calls]
            calls[0]["when"] = Noted(condition, note)
        self._recipes[name] = {"description": f"Book a supplier's {paper}", "calls": calls}

    def _add_credits(self, account: dict[str, Json] | None) -> dict[str, str]:
        """Add what books credit notes, and return their entry in `document_types`."""
        interview, bill = self._interview, self._bill
        if interview.given.get(CREDIT) == NEGATIVE:
            interview.settle(Question(CREDIT, ""))
            self._recipes[RECIPE]["negative_credits"] = True
            return {"credit_note": RECIPE}
        if self._operations.credit:
            kinds = {}
            booking, lacking = self._credit_of_its_own(self._operations.credit)
        else:
            booking, kinds = bill, self._credit_kinds()
            ways = [f"{CREDIT}{at}=VALUE" for at in bill.rules.kinds]
            ways += [f"{CREDIT}=OPERATION", f"{CREDIT}={NEGATIVE} for a bill over negative sums"]
            lacking = "" if kinds else f"To book them, --set {', or '.join(ways)}."
        if lacking:
            self._note(f"Credit notes are set aside. {lacking}")
            return {}
        calls = booking.calls()
        if booking is bill:
            (own,) = (call for call in calls if call["name"] == "bill")
            own["values"] = own.get("values", {}) | kinds
        else:
            self._values[booking.operation_id] = booking.rules.rules
            self._policies[booking.operation_id] = {"roles": []}
            if account:
                at = booking.form.counterpart(self._form, self._linked["account"])
                account["at"][booking.operation_id] = at
        self._add_check(_CREDIT_RECIPE, "credits", booking, booking.rules.kinds | kinds)
        self._add_recipe(_CREDIT_RECIPE, "credit note", booking, calls)
        return {"credit_note": _CREDIT_RECIPE}

    def _credit_kinds(self) -> dict[str, Json]:
        """Return the constants that turn a bill into a credit note, by pointer."""
        kinds, rules = {}, self._bill.rules
        for at in rules.kinds if self._interview.given.get(CREDIT) != NONE else ():
            shape = self._form.header[at].shape
            choices = dict.fromkeys(map(str, shape.choices), "")
            question = Question(f"{CREDIT}{at}", "", choices, closed=bool(choices))
            if kind := self._interview.settle(question, rules.credit_kind(at), needed=False):
                kinds[at] = typed(kind, shape)
        return kinds

    def _credit_of_its_own(self, operations: Operations) -> tuple[Booking, str]:
        """Return the booking, which takes over the bill's answers, and what it still lacks."""
        form = operations.book
        constants = {
            at: settled.value
            for key, settled in self._interview.settled.items()
            if key.startswith("/") and key not in self._bill.rules.kinds
            if settled.by == "answer" and (at := form.counterpart(self._form, key))
        }
        interview = self._interview.aside(CREDIT, constants)
        listing = self._lists.get("credits")
        booking = Booking(self._catalog, operations, listing, interview, bill=self._bill)
        linked = {what: form.counterpart(self._form, at) for what, at in self._linked.items()}
        if unlike := [what for what, at in linked.items() if at is None]:
            return booking, f"{booking.operation_id} takes its {unlike[0]} unlike a bill."
        booking.rules.add_kind()
        booking.rules.rules |= {at: self._rules[self._linked[w]] for w, at in linked.items() if at}
        booking.rules.add_facts(self._currency)
        booking.rules.add_lines(linked.get("tax"))
        booking.rules.add_constants()
        needed = ", ".join(question.key for question in interview.open.values())
        return booking, needed and f"To book them, --set {needed}."

    def _note(self, text: str) -> None:
        if text not in self._interview.notes:
            self._interview.notes.append(text)


def _names_a_side(value: Json) -> bool:
    return isinstance(value, str) and terms_of(value) in ({"seller"}, {"buyer"})
