"""The calls that book one kind of record, a bill or a credit note, and its check for duplicates."""

import json

from alfred.connect.doctypes.operations import Operations, file_property
from alfred.connect.doctypes.values import BillRules
from alfred.connect.interview import Interview, Question
from alfred.connect.listings import Listing, id_in_reply, query_of, specimen
from alfred.connect.words import DATE_NAMES
from alfred.connect.yaml_text import Noted
from alfred_operator.catalog import Catalog, Operation
from alfred_shared.concepts import concept_of, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.schema import pointers
from alfred_shared.text.normalise import compact

_VITAL = ("number", "date", "tax_property", "account_property", "page_parameter")
"""While one of these is open, the API would fill in a default, or be sent a supplier twice."""


def id_of(operation: Operation) -> str:
    return operation.endpoint.operation_id


def reply_of(catalog: Catalog, operation: Operation) -> Json:
    return specimen(catalog.reply_schema(id_of(operation)))


class Booking:
    def __init__(
        self,
        catalog: Catalog,
        operations: Operations,
        listing: Listing | None,
        interview: Interview,
        *,
        bill: "Booking | None" = None,
    ) -> None:
        """With `bill`, this is the booking of the credit notes beside those bills."""
        self._catalog, self._operations, self._interview = catalog, operations, interview
        self.form, self.listing = operations.book, listing
        self.operation_id = id_of(self.form.operation)
        self.rules = BillRules(self.form, listing, interview, credits=bill is not None)
        self._bill = bill

    @property
    def unsafe(self) -> list[str]:
        """The keys of the open questions without which a booking could be wrong."""
        own = self.rules.unsafe + [key for key in _VITAL if key in self._interview.open]
        return own + (self._bill.unsafe if self._bill else [])

    def filter_for(self, pointer: str) -> str | None:
        """Return the query parameter that filters the bills by this property."""
        bills, name = self._operations.bills, compact(self.form.in_record(pointer))
        return next((n for n in (query_of(bills) if bills else ()) if compact(n) == name), None)

    def booked(self, name: str, kinds: dict[str, Json]) -> tuple[dict[str, Json], Json] | None:
        """Return the look-up `name` of the booked records of these kinds, and the check with it."""
        form, bill, listing = self.form, self.rules, self.listing
        number = bill.number and form.in_record(bill.number)
        if not (listing and number and listing.has(number)):
            return None
        query = query_of(listing.operation)
        by_party = [n for n in query if terms_of(n) - {"id"} in ({"seller"}, {"party"})]
        # A filter such as `contact[id]` works only together with its fellows.
        by = next((n for n in by_party if "[" not in n and not query[n].choices), None)
        filters = {key: value for at, value in kinds.items() if (key := self.filter_for(at))}
        party = None if by else form.party("seller", "party")
        if by:
            filters = {
                by: ["{lookup:supplier}"] if query[by].is_array else "{lookup:supplier}"
            } | filters
        elif not (party and listing.keys and listing.has(form.in_record(party))):
            return None
        lookup = listing.lookup(pointers.join([self._bill_key()]), number, filters)
        lookup |= {"field": "invoice_number", "match": "exact"}
        facts = {"date": bill.date, "total": form.find("total_amount")}
        facts |= {"currency": form.find("currency"), "supplier": party}
        held = {fact: form.in_record(at) for fact, at in facts.items() if at}
        if total := next((key for key in listing.keys if concept_of(key) == "total_amount"), None):
            held.setdefault("total", pointers.join([total]))
        if not terms_of(held.get("total", "")).isdisjoint(terms_of("cents minor")):
            del held["total"]  # The check reads main units.
        return lookup, {"lookup": name} | {f: at for f, at in held.items() if listing.has(at)}

    @property
    def _id_names(self) -> list[str]:
        """What the paths of its operations call a record's id."""
        others = (self._operations.read_back, self._operations.upload, self._operations.finalise)
        return [name for each in others if each for name in self._operations.own_path(each)[:1]]

    def _bill_key(self) -> str:
        listing, bill, named = self.listing, self._bill, self._id_names
        keys = listing.keys if listing else ()
        if not keys and bill and bill._bill_key() in bill._id_names:
            keys = tuple(named)  # As a bill has its `InvoiceID`, so a credit its `CreditNoteID`.
        same = (key for key in keys for name in named if compact(key) == compact(name))
        return next(same, None) or (listing and listing.key("id")) or "id"

    def calls(self) -> list[dict[str, Json]]:
        """Return the recipe's calls. A file that the body names is uploaded first."""
        operations, form = self._operations, self.form
        goes_first = operations.upload and not operations.own_path(operations.upload)
        file_at = file_property(form) if goes_first else None
        found = id_in_reply(reply_of(self._catalog, form.operation), form.root, self._bill_key())
        question = Question("bill_id", "Where does the reply to a booking have the bill's id?")
        bill_id = "/" + (self._interview.settle(question, found) or found).lstrip("/")

        def call(name: str, operation: Operation) -> dict[str, Json]:
            first, *rest = (f"/@path/{each}" for each in operations.own_path(operation))
            values = {first: {"reply": f"bill{bill_id}"}}
            values |= {at: {"document": "name"} for at in rest if "name" in at.lower()}
            return {"name": name, "operation": id_of(operation), "values": values}

        calls: list[dict[str, Json]] = [{"name": "bill", "operation": self.operation_id}]
        if operations.upload and file_at:
            link = id_in_reply(
                reply_of(self._catalog, operations.upload), "", pointers.split(file_at)[-1]
            )
            calls[0]["values"] = {file_at: {"reply": f"upload{link}"}}
            calls.insert(0, {"name": "upload", "operation": id_of(operations.upload)})
        if operations.read_back and (operations.finalise or self.rules.date not in form.header):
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
        if self.rules.date is None or self.rules.date in self.form.header:
            return {}
        steps = pointers.split(bill_id)[:-1]
        bill = "reply" + "".join(f"[{s if s.isdecimal() else json.dumps(s)}]" for s in steps)
        agrees = f"{bill}[k] == null || string({bill}[k]).startsWith(doc.invoice_date)"
        return {"expect": f'{bill}.all(k, !k.matches("{DATE_NAMES}") || {agrees})'}
