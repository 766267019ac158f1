"""Codes a plan: tax codes from the profile, accounts and cost centres from the supplier's past.

Only the mapper knows which lines a body has. So a plan is mapped by the profile's rules alone
first, and once more if the coding changes a value.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from alfred_operator.machine.coding_slots import coded_answers, covers, find_slots
from alfred_operator.machine.coding_state import Coding, CodingRecords, Slot
from alfred_operator.machine.document_facts import doctype_of, purpose_of
from alfred_operator.machine.lookups import can_search, look_up, records_needed
from alfred_operator.machine.plan import decisions_of
from alfred_operator.machine.summary_lines import summary_tables
from alfred_operator.machine.transition import Memory, Move
from alfred_shared.config.coding import History
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import MISSING
from alfred_shared.contracts.messages.commands import LookUp
from alfred_shared.contracts.messages.replies import LookedUp
from alfred_shared.doctypes.trade.coding import USUAL, CodedLine, Habit, learned, value_for
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS
from alfred_shared.doctypes.trade.sides import side_asked
from alfred_shared.doctypes.trade.signs import CREDIT
from alfred_shared.doctypes.trade.tax import CATEGORY_FIELDS, Combination, listed_code
from alfred_shared.schema import pointers
from alfred_shared.storage.memories import coding_key, tax_code_key

MAX_BILLS = 20
_PRECEDING = "preceding_invoice"


def begin_mapping(move: Move) -> None:
    """Forget the coding before a mapping, unless this one is to apply it."""
    coding = move.step.coding
    if coding.stage != "coded":
        withheld = coded_answers(move)
        move.step.coding = Coding(stage="plain", withheld=withheld, tax_answers=coding.tax_answers)


def code_plan(move: Move) -> LookUp | None:
    """Return the next listing that the coding needs. Then drop a mapping that it would change."""
    step, coding = move.step, move.step.coding
    if step.mapped is None or coding.stage == "done":
        return None
    if coding.stage == "coded":
        step.coding = coding.but(stage="done")
        return None
    habits = _habits(move)
    found = list(find_slots(move, habits))
    if listing := _next_listing(move, [slot for slot, _ in found], habits):
        return listing
    in_books = {name: _in_books(move, name) for name in {slot.name for slot, _ in found}}
    if _summary_hides_codes(move, [habits.get(s.habit) or in_books[s.name] for s, _ in found]):
        step.lines, step.mapped = "items", None
        return None
    on_credited = {name: _in_books(move, name, credited=True) for name in in_books}
    slots = []
    for slot, combinations in found:
        credited, approved, booked = (
            each.get(slot.habit, {}) for each in (on_credited, habits, in_books)
        )
        codes = {each.key: _tax_code(move, each) for each in combinations}
        is_one = len(set(map(str, codes.values()))) == 1
        options = {
            "as on the credited bill": value_for(credited, slot.description),
            "as approved for this supplier": value_for(approved, slot.description),
            "as on this supplier's bills": value_for(booked, slot.description),
            "by category, rate and country": next(iter(codes.values())) if is_one else None,
        }
        reason = next((reason for reason, value in options.items() if value is not None), "")
        unknown = tuple(key for key, code in codes.items() if code is None)
        slots.append(slot.but(value=options.get(reason), reason=reason, unknown=unknown))
    pins = dict(_pins(move, slots))
    again = bool(pins or coding.withheld)
    step.coding = coding.but(
        stage="coded" if again else "done",
        withheld=(),
        slots=tuple(slots),
        pins=pins,
        fields=_tax_fields(move, slots),
    )
    if again:
        step.mapped = None
    return None


def _summary_hides_codes(move: Move, habits: Sequence[Habit]) -> bool:
    """Return whether Alfred chose a summary, though some of its items have codes of their own."""
    if move.step.lines or move.profile.lines != "auto" or not summary_tables(move):
        return False
    fields = move.step.fields or {}
    tables = (fields.get(name, MISSING) for name in (doctype_of(move.step).lines, ADJUSTMENTS.name))
    texts = [str(row.get("description") or "") for table in tables for row in table.value or ()]
    return any(value_for(habit, text) != habit.get(USUAL) for habit in habits for text in texts)


def take_listing(move: Move, reply: LookedUp) -> None:
    asked, coding = move.run.pending, move.step.coding
    assert isinstance(asked, LookUp)
    listing = CodingRecords(records=reply.candidates, complete=reply.complete)
    if reply.details:
        bills, own = zip(reply.candidates, reply.details, strict=True), _credited_id(move)
        credited = tuple(details for bill, details in bills if str(bill.value) == own)
        listing = CodingRecords(details=reply.details[:MAX_BILLS], credited=credited)
    move.step.coding = coding.but(listings={**coding.listings, asked.name: listing})
    move.note("looked_up", f"{asked.name}: {len(reply.candidates)} records")


def is_answered(move: Move, slot: Slot) -> bool:
    return any(covers(pointer, slot.pointer) for pointer in move.step.answers)


def by_pattern(slots: Sequence[Slot]) -> dict[str, list[Slot]]:
    grouped = defaultdict(list)
    for slot in slots:
        grouped[slot.pattern].append(slot)
    return grouped


def coding_learned(move: Move, by: str) -> Iterator[Memory]:
    """Yield the codes that people gave in a plan that was approved and written."""
    coding, api = move.step.coding, move.route.api
    sent = {decision.pointer: decision.value for decision in decisions_of(move.step)}
    lines: dict[str, list[CodedLine]] = defaultdict(list)
    for slot in coding.slots:
        value, changed = sent.get(slot.pointer), is_answered(move, slot)
        lines[slot.habit].append(CodedLine(slot.description, value, changed))
        for key in () if changed else slot.taxes.keys() & coding.tax_answers.keys():
            yield Memory("tax_code", api, tax_code_key(move.tenant, key), value, by)
    taught = {name: each for name, each in lines.items() if any(line.changed for line in each)}
    if taught and (supplier := _supplier_key(move)):
        habits = _habits(move)
        for name, each in taught.items():
            habits[name] = learned(habits.get(name) or _in_books(move, name), each)
        yield Memory("coding", api, supplier, habits, by)


def _supplier_key(move: Move) -> str | None:
    """Return the key of the other party, by its name in the books where a look-up found it."""
    step, lookups = move.step, move.profile.lookups
    is_sale = side_asked(purpose_of(move), move.run.start.intent) == "sale"
    party = "buyer" if is_sale else doctype_of(step).issuer
    recorded = (
        found.hit.label
        for key, found in step.lookups.items()
        if found.hit and key in lookups and lookups[key].field == f"{party}_name"
    )
    name = next(recorded, None) or (step.fields or {}).get(f"{party}_name", MISSING).value
    return coding_key(move.tenant, str(name)) if name else None


def _habits(move: Move) -> dict[str, Habit]:
    key = _supplier_key(move)
    return dict((key and move.recall("coding", key)) or {})


def _tax_code(move: Move, combination: Combination) -> Json:
    code = move.step.coding.tax_answers.get(combination.key)
    if code is None:
        code = listed_code(move.profile.tax_codes, combination, move.profile.country)
    if code is None:
        code = move.recall("tax_code", tax_code_key(move.tenant, combination.key))
    return code


def _tax_fields(move: Move, slots: Sequence[Slot]) -> tuple[str, ...]:
    taxed = {slot.pointer for slot in slots if slot.taxes}
    rates = (
        pointers.split(question.field)[0]
        for key, mapped in (move.step.mapped or {}).items()
        for question in mapped.questions
        if question.field and key + question.pointer in taxed
    )
    return tuple(dict.fromkeys((*rates, *CATEGORY_FIELDS))) if taxed else ()


def _pins(move: Move, slots: Sequence[Slot]) -> Iterator[tuple[str, Json]]:
    for pattern, own in by_pattern(slots).items():
        coded = [slot for slot in own if slot.value is not None and not is_answered(move, slot)]
        if len(coded) == len(own) and all(slot.value == own[0].value for slot in own):
            yield pattern, own[0].value
        else:
            yield from ((slot.pointer, slot.value) for slot in coded)


def _next_listing(move: Move, slots: Sequence[Slot], habits: dict[str, Habit]) -> LookUp | None:
    """Return the look-up of a property's choices, or of the bills that the coding follows."""
    is_credit = _credited_id(move) is not None
    for name in dict.fromkeys(slot.name for slot in slots if slot.name in move.profile.coding):
        coded = move.profile.coding[name]
        wanted: dict[str, tuple[str, ...]] = {coded.choices: ()} if coded.choices else {}
        if coded.history and (is_credit or name not in habits):
            wanted[coded.history.lookup] = _kept(move, coded.history.lookup)
        for key, kept in wanted.items():
            has_ids = records_needed(move, key) is not None
            can_list = not move.profile.lookups[key].field or can_search(move, key)
            if key not in move.step.coding.listings and has_ids and can_list:
                move.base_url = move.target
                # The account that a person gave, or the credited bill, may just have been created.
                fresh = move.step.corrected or (is_credit and bool(kept))
                return look_up(move, key, fresh=fresh).but(listing=kept)
    return None


def _credited_id(move: Move) -> str | None:
    """Return the id of the bill that a credit note names, if a look-up has found it."""
    step, lookups = move.step, move.profile.lookups
    if doctype_of(step).name != CREDIT:
        return None
    named = (step.fields or {}).get(_PRECEDING, MISSING).value
    ids = (
        str(found.hit.value)
        for key, found in step.lookups.items()
        if found.hit and key in lookups and (lookups[key].field, found.value) == (_PRECEDING, named)
    )
    return next(ids, None)


def _kept(move: Move, lookup: str) -> tuple[str, ...]:
    """Return the pointers to the members of a bill that any history reads."""
    histories = (c.history for c in move.profile.coding.values() if c.history)
    read = (p for h in histories if h.lookup == lookup for p in (h.value, h.description) if p)
    return tuple(dict.fromkeys(pointer.partition("/*")[0] for pointer in read))


def _in_books(move: Move, name: str, *, credited: bool = False) -> Habit:
    coded = move.profile.coding.get(name)
    if not (coded and (history := coded.history)):
        return {}
    listing = move.step.coding.listings.get(history.lookup, CodingRecords())
    bills = listing.credited if credited else listing.details
    lines = [line for bill in bills for line in _lines(bill, history)]
    return learned({}, lines) if lines else {}


def _lines(bill: dict[str, Json], history: History) -> Iterator[CodedLine]:
    table, in_rows, column = history.value.partition("/*")
    text = (history.description or "").partition("/*")[2]
    for row in (bill.get(table) or ()) if in_rows else (bill.get(table),):
        if (value := pointers.find(row, column)) not in (None, ""):
            yield CodedLine(str((text and pointers.find(row, text)) or ""), value)
