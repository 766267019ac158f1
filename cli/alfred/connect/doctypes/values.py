"""Proposes the value rules of the booking call, so that the API defaults nothing that matters."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from alfred.connect.doctypes.forms import Form, typed
from alfred.connect.interview import Interview, Question, only
from alfred.connect.listings import Listing
from alfred.connect.words import TERMS, means_buying, means_credit
from alfred.connect.yaml_text import Noted
from alfred_mapper.inputs.target_fields import Property
from alfred_shared.concepts import meaning_of, terms_of
from alfred_shared.contracts.base_model import Json
from alfred_shared.doctypes.trade.fields import SUMS
from alfred_shared.schema import pointers

REQUIRED = {"required": True}
_STATED = re.compile(r"\b(?:which is|must be|always|always be) ['\"](\w+)['\"]\W*$")
_OMIT = {"omit": True}
_NEEDED_IN_LINES = ("description", "quantity", "unit_price", "line_total", "line_tax", "tax_rate")
_NOT_THE_INVOICES = ("item_code", "discount", "discount_amount")


def constant(
    interview: Interview,
    key: str,
    prop: Property,
    seen: Sequence[str] = (),
    fits: Callable[[str], bool] = lambda _: False,
    text: str = "",
) -> Json:
    """Return the value that every call sends: the one that `fits` or the spec quotes, or ask."""
    shape = prop.shape
    allowed = ["true", "false"] if shape.types == {"boolean"} else list(map(str, shape.choices))
    choices = {value: "in your books" * (value in seen) for value in allowed or seen}
    stated = None if allowed else only(_STATED.findall(prop.description))
    text = f"{text or f'What does Alfred always send as {key}?'} {prop.description}".strip()
    question = Question(key, text, choices, closed=bool(allowed), llm="suggests")
    answer = interview.settle(question, stated or only([*filter(fits, choices)]))
    return None if answer is None else typed(answer, shape)


@dataclass
class BillRules:
    form: Form
    bills: Listing | None
    interview: Interview
    credits: bool = False
    """The form is one for credit notes."""
    rules: dict[str, Json] = field(default_factory=dict)
    kinds: dict[str, Json] = field(default_factory=dict)
    """The constants that make the record a supplier's bill, by pointer."""
    unsafe: list[str] = field(default_factory=list)
    """The keys of the open questions without which a booking could be wrong."""
    number: str | None = None
    date: str | None = None

    def add_kind(self) -> None:
        """Settle what tells a bill from a sale, which the mapper would take from the document."""
        paper = "credit note" if self.credits else "bill"
        sided = {at: p for at, p in self.form.header.items() if _has_both_sides(p)}
        for at, prop in (self.form.kinds() | sided).items():
            text = f"Which {prop.name} does a supplier's {paper} have?"
            kind = (self.credits and self.credit_kind(at)) or self._bill_kind(at)
            fits = (lambda value: value == kind) if kind else means_buying  # noqa: B023
            value = constant(self.interview, at, prop, self._seen(at), fits, text)
            if value is not None:
                self.kinds[at] = value
                self.rules[at] = Noted(value, f"A supplier's {paper}, and not a customer's.")
            elif at in self.interview.open:
                self.unsafe.append(at)
            else:
                self.rules[at] = _OMIT

    def credit_kind(self, at: str) -> str | None:
        """Return the choice of this property that makes the record a supplier's credit note."""
        choices = list(map(str, self.form.header[at].shape.choices))
        return only(list(filter(means_credit, choices))) or self._plain_kind(at, "credit")

    def _bill_kind(self, at: str) -> str | None:
        return None if self.credits else self._plain_kind(at, "invoice")

    def _plain_kind(self, at: str, term: str) -> str | None:
        """Return the choice of this name, where every record is a purchase whatever its kind."""
        choices = list(map(str, self.form.header[at].shape.choices))
        if not self.form.only_buys or any(terms_of(c) & TERMS["buying"] for c in choices):
            return None
        return only([choice for choice in choices if terms_of(choice) == {term}])

    def add_facts(self, home_currency: str | None) -> None:
        form = self.form
        own = form.named("credit", "number") if self.credits else None
        number = own or form.find("invoice_number") or form.find("reference")
        self.number = self._property("number", "the supplier's invoice number", number)
        self.date = self._property("date", "the invoice's date", self._date())
        facts = {"invoice_number": self.number, "invoice_date": self.date}
        for name, at in (facts | {"currency": form.find("currency")}).items():
            if at:
                rule = {"field": name, **REQUIRED}
                self.rules[at] = rule if at in form.header else Noted(rule, "The spec omits this.")
        if (rate := form.find("exchange_rate")) and home_currency:
            formula = f'doc.currency == "{home_currency}" ? null : doc.exchange_rate'
            comment = "Another currency takes the printed rate, or else is a question."
            self.rules[rate] = Noted({"formula": formula}, comment)
        sums = [at for at in map(form.find, sorted(SUMS)) if at and _is_number(form.header[at])]
        self.rules |= {at: REQUIRED for at in sums if not form.header[at].meaning.vague}
        for at, prop in form.header.items():
            terms = terms_of(prop.name)
            is_charge = _is_number(prop) and terms & TERMS["charges"] and form.lines
            is_tax_table = prop.shape.is_table and "tax" in terms and form.lines
            if (is_charge or is_tax_table or at == form.find("reference")) and not prop.required:
                self.rules.setdefault(at, _OMIT)
            elif terms == {"status"} and not prop.within:
                self._choose(at, prop, lambda value: terms_of(value) == {"draft"})

    def add_lines(self, tax_code: str | None) -> None:
        """Require what a line needs, and omit the rest that the mapper could fill."""
        form = self.form
        if not form.lines:
            return
        self.rules[form.lines] = REQUIRED
        if not form.find("description", column=True) and (text := self._line_text()):
            self.rules[text] = {"field": "description", **REQUIRED}
        chosen = {form.find(concept, column=True): concept for concept in _NEEDED_IN_LINES}
        for at, prop in form.columns.items():
            concept = prop.meaning.concept
            if concept in ("tax_rate", "line_tax") and _beside(at, tax_code):
                chosen = {a: c for a, c in chosen.items() if c != concept} | {at: concept}
        for at, prop in form.columns.items():
            concept = prop.meaning.concept
            holds_code = bool(tax_code and pointers.is_within(tax_code, at))
            if at in self.rules or (prop.within and not _beside(at, tax_code)):
                continue
            if at in chosen:
                is_tax = concept in ("tax_rate", "line_tax")
                self.rules[at] = {"field": concept, **REQUIRED} if is_tax else REQUIRED
            elif prop.shape.is_table and "tax" in prop.meaning.terms:
                self.rules[at] = REQUIRED if holds_code else _OMIT
            elif concept in (*_NOT_THE_INVOICES, *chosen.values()) and not prop.required:
                if prop.shape.types != {"object"} and concept != "quantity":
                    self.rules[at] = _OMIT
            else:
                self._choose(at, prop, means_buying)

    def add_constants(self) -> None:
        """Ask for each required value that nothing supplies. If it stays open, each run asks."""
        for at, prop in list(
            self.form.unfilled([at for at, r in self.rules.items() if r != _OMIT])
        ):
            if (value := constant(self.interview, at, prop, self._seen(at))) is not None:
                self.rules[at] = value
            elif prop.meaning.concept:  # The mapper would fill it from the document.
                self.unsafe.append(at)

    def _line_text(self) -> str | None:
        texts = [
            at
            for at, prop in self.form.columns.items()
            if prop.look == "text" and not (prop.within or prop.shape.choices)
            if terms_of(prop.name) and terms_of(prop.name) <= TERMS["text"]
        ]
        return only([at for at in texts if self.form.columns[at].required] or texts)

    def _choose(self, at: str, prop: Property, fits: Callable[[str], bool]) -> None:
        """Send the choice that fits, if the property has several and only one does."""
        if len(prop.shape.choices) > 1 and sum(fits(str(c)) for c in prop.shape.choices) == 1:
            value = constant(self.interview, at, prop, fits=fits)
            self.rules[at] = _OMIT if value is None else value

    def _seen(self, pointer: str) -> list[str]:
        in_record = self.form.in_record(pointer).replace("/*/", "/0/")
        return self.bills.values(in_record) if self.bills else []

    def _date(self) -> str | None:
        """Return the date's property: the spec's, or one that only the listed bills have."""
        form, keys = self.form, self.bills.keys if self.bills else ()
        if at := (self.credits and form.named("credit", "date")) or form.find("invoice_date"):
            return at
        named = [key for key in keys if meaning_of(key).concept == "invoice_date"]
        key = only([key for key in named if not meaning_of(key).vague] or named)
        is_open = form.shape.at(form.root).additional is not None
        return form.root + pointers.join([key]) if key and is_open else None

    def _property(self, key: str, fact: str, proposal: str | None) -> str | None:
        free = {
            at: prop.description
            for at, prop in self.form.header.items()
            if prop.shape.types <= {"string"} and not (prop.shape.choices or at in self.rules)
            if (prop.look == "date") == (key == "date") and prop.meaning.concept != "due_date"
        }
        text = f"Which property takes {fact}? It may be one that the spec omits."
        at = self.interview.settle(Question(key, text, free, llm="suggests"), proposal)
        return at if at is None or at.startswith("/") else self.form.root + pointers.join([at])


def _beside(pointer: str, other: str | None) -> bool:
    return other is not None and pointer.rpartition("/")[0] == other.rpartition("/")[0]


def _is_number(prop: Property) -> bool:
    return bool(prop.shape.types & {"number", "integer"})


def _has_both_sides(prop: Property) -> bool:
    """Return whether it chooses between buying and selling, whatever it is called."""
    said = [terms_of(str(choice)) for choice in prop.shape.choices]
    return all(any(terms & TERMS[side] for terms in said) for side in ("buying", "selling"))
