"""Reads an intent against one API's operations, with what its profile has settled left out."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, lru_cache

from alfred_operator.catalog import Catalog, OperationSummary
from alfred_operator.planning.name_lookups import list_operation, name_lookup
from alfred_operator.planning.pruning import without
from alfred_operator.planning.routes import PreparedCall, calls_of, prepare
from alfred_operator.routing.arguments.binding import Argument, Binding, bind
from alfred_operator.routing.arguments.leftovers import Surroundings
from alfred_operator.routing.arguments.properties import Property, properties_of
from alfred_operator.routing.arguments.sentence import IntentWord
from alfred_operator.routing.booking import booking_targets
from alfred_operator.routing.operation_terms import OperationView, view_of
from alfred_shared.concepts import concept_of, is_party_fact
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.calls import Part
from alfred_shared.contracts.intents import IntentReading, IntentValue, Span
from alfred_shared.doctypes import default_type, expected_by, fields_of
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import words_of
from alfred_shared.values import currency_in, parse_date, parse_number, plain_decimal

_PARTS: tuple[Part, ...] = ("path", "query", "body")
_STATES = (("state",), ("status",))
_BINDINGS_KEPT = 512
_FIELD_TYPES = {"number": {"type": "number"}, "date": {"type": "string", "format": "date"}}


class IntentReader:
    def __init__(
        self,
        profile: Profile,
        catalog: Catalog,
        operations: Mapping[str, OperationSummary],
        api: str,
    ) -> None:
        self._profile = profile
        self._catalog = catalog
        self.operations = operations
        self._api_words = frozenset(words_of(api) + words_of(catalog.title)[:1])
        self._view = cache(lambda name: view_of(operations[name]))
        self._properties = cache(self._find_properties)
        self._surroundings = cache(self._find_surroundings)
        self._bind = lru_cache(_BINDINGS_KEPT)(self._binding)

    def bind(self, intent: str, name: str, has_documents: bool) -> Binding:
        """Return what the intent gives this operation or recipe."""
        return self._bind(intent, name, has_documents, date.today())  # noqa: DTZ011 - the firm's day

    def read(
        self, intent: str, name: str, has_documents: bool, may_call: Callable[[str], bool]
    ) -> IntentReading:
        """Return the binding as a message. A name that cannot be looked up counts as unused."""
        binding, values = self.bind(intent, name, has_documents), list[IntentValue]()
        unused = list(binding.unused)
        for argument in binding.arguments:
            if binding.language == "de" and not self._profile.locale:
                argument = _without_thousands_mark(argument)
            value = _value(argument, has_documents)
            if argument.names:
                lookup = name_lookup(
                    argument, binding.arguments, self._catalog, self._lists(may_call)
                )
                if lookup is None:
                    unused += argument.words
                    continue
                value = value.but(lookup=lookup)
            values.append(value)
        if not has_documents and (currency := binding.currency(self._profile.locale)):
            values.append(IntentValue(pointer="/currency", value=currency))
        needs_values = binding.needs_values and not has_documents
        return IntentReading(values=(*values,), unused=_spans(unused), needs_values=needs_values)

    def _lists(self, may_call: Callable[[str], bool]) -> Iterator[OperationView]:
        reads = (each for each in self.operations.values() if each.method == "GET")
        usable = (e.id for e in reads if not (e.write or e.recipe) and may_call(e.id))
        return (view for view in map(self._view, usable) if not view.item)

    def _binding(self, intent: str, name: str, has_documents: bool, today: date) -> Binding:
        properties = self._properties(name, has_documents)
        surroundings = self._surroundings(name)
        if has_documents:
            required = (p for p in self._properties(name, False) if p.required and not p.parents)
            printed = tuple(
                term for each in required if _is_printed(each, name) for term in each.core
            )
            surroundings = replace(surroundings, has_documents=True, printed=printed)
        return bind(intent, self._view(name), properties, today, surroundings)

    def _find_surroundings(self, name: str) -> Surroundings:
        view = self._view(name)
        path = view.operation.path + "/"
        # `/orders/invoices` is as little a part of one order's reply as `/orders/{id}/invoices`.
        beside = re.compile(re.escape(path.rpartition("/{")[0]) + r"/\w+s/?")
        below = (
            each.id
            for each in self.operations.values()
            if each.path.startswith(path) or beside.fullmatch(each.path)
        )
        parts = {term for each in below for term in self._view(each).head} if view.item else ()
        return Surroundings(self._api_words, (*parts,), books=bool(booking_targets([view])))

    def _find_properties(self, name: str, has_documents: bool) -> list[Property]:
        try:
            calls = [
                prepare(self._profile, self._catalog, c) for c in calls_of(self._profile, name)
            ]
            found = [each for call in calls for each in self._open_properties(call)]
        except Refused:
            return []  # Planning reports it, if this operation is chosen.
        found += self._profile_fields(calls)
        return [each for each in found if not (has_documents and _is_printed(each, name))]

    def _open_properties(self, call: PreparedCall) -> Iterator[Property]:
        for part in (part for part in _PARTS if part in call.schemas):
            schema = call.schemas[part]
            for pointer, rule in call.rules.items():
                steps = pointers.split(pointer)
                settles = rule.model_dump(exclude_defaults=True).keys() - {
                    "required",
                    "unit",
                    "format",
                }
                if settles and (part == "body" or steps[:1] == [f"@{part}"]):
                    schema = without(schema, steps if part == "body" else steps[1:])
            for each in properties_of(call.name, part, schema, call.endpoint.path):
                yield self._with_choices(each, call)

    def _with_choices(self, target: Property, call: PreparedCall) -> Property:
        """Give a state that lists no values those by which the records' list is filtered."""
        if target.part != "body" or target.choices or target.words not in _STATES:
            return target
        listing = list_operation(self.operations.values(), call.endpoint.path)
        query = self._catalog.operation(listing).schemas.get("query") if listing else None
        choices = SchemaView(query).at(target.pointer).choices if query else ()
        return replace(target, borrowed_choices=choices)

    def _profile_fields(self, calls: Sequence[PreparedCall]) -> Iterator[Property]:
        """Yield the fields that the profile's rules and look-ups take their values from."""
        declared = {f.name: f for f in (*fields_of(default_type()), *self._profile.fields)}
        records = dict.fromkeys((f.name for f in self._profile.fields), "")
        for pointer, rule in (each for call in calls for each in call.rules.items()):
            if rule.lookup:
                records[self._profile.lookups[rule.lookup].field] = rule.lookup
            elif rule.field:
                records[rule.field] = pointers.split(pointer)[-1]
        for name, record in records.items():
            kind = declared[name].type if name in declared else "text"
            if kind != "table" and "/" not in name:
                shape = SchemaView(_FIELD_TYPES.get(kind, {"type": "string"}))
                yield Property("", None, (name,), shape, record=record)


def _is_printed(target: Property, operation: str) -> bool:
    """Return whether a document supplies it. "Invoice 17" must not replace the number it prints."""
    if target.part == "path":
        return False
    fields = (*fields_of(default_type()), *fields_of(expected_by(operation)))
    names = {each.name for field in fields for each in (field, *field.fields)}
    concept = concept_of(target.path[-1], column=EVERY_ROW in target.path)
    return target.part is None or concept in names or is_party_fact(concept) or not target.core


def _value(argument: Argument, has_documents: bool) -> IntentValue:
    """Return the argument as a message. A cell is for a document's rows, or for one row."""
    target, value = argument.property, argument.value
    if target.part is None and argument.spoken:
        value = _canonical(str(value), target) or value
    return IntentValue(
        call=target.call,
        part=target.part,
        pointer=pointers.join(
            ["0" if step == EVERY_ROW and not has_documents else step for step in target.path]
        ),
        value=value,
        spoken=argument.spoken,
        words=_spans(argument.words),
    )


def _without_thousands_mark(argument: Argument) -> Argument:
    """Return "12.500 km" as "12500 km", as German reads it. Francs have a decimal point."""
    text = argument.value
    if not (argument.spoken and isinstance(text, str)) or "CHF" in currency_in(text):
        return argument
    number = parse_number(text, units=True)
    is_open = number and number.ambiguous and not argument.property.is_date and "%" not in text
    return replace(argument, value=text.replace(".", "")) if is_open else argument


def _canonical(text: str, target: Property) -> str | None:
    """Return a date or a number as a field holds it, if it has only one reading."""
    if target.is_date:
        day = parse_date(text)
        return str(day.value) if day and not day.ambiguous else None
    number = parse_number(text)
    return plain_decimal(number.value) if number and not number.ambiguous else None


def _spans(words: Sequence[IntentWord]) -> tuple[Span, ...]:
    return tuple(Span(start=word.start, end=word.end, firm=word.is_firm) for word in words)
