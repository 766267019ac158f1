"""An invoice's lines, restated so that whatever the API computes from them is what was billed."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from typing import Literal

from alfred_mapper.doctypes.trade.derivations import Header, first_stated
from alfred_mapper.doctypes.trade.discounts import offsets
from alfred_mapper.doctypes.trade.properties import PRICE_BASIS
from alfred_mapper.doctypes.trade.rounding import distribute_cents, even_out
from alfred_mapper.inputs.input_values import Fact, FactRecord, derived
from alfred_mapper.matching.plan import Plan
from alfred_shared.concepts import terms_of
from alfred_shared.doctypes.trade.arithmetic import ONE, ZERO, line_product, tax_at
from alfred_shared.doctypes.trade.fields import ADJUSTMENTS, LINE_AMOUNTS, LINE_PRICES

Basis = Literal["net", "gross"]
PRICE_PLACES = 4
"""APIs round a quantity or a unit price to this many decimal places, if not to fewer."""

_DISCOUNTS = ("discount", "discount_amount")
_FACTORS = ("quantity", "unit_price", "line_total", *_DISCOUNTS)
_NUMBERS = ("quantity", *LINE_PRICES, *LINE_AMOUNTS, "line_tax", "tax_rate", *_DISCOUNTS)


@dataclass(slots=True)
class LineItem:
    record: FactRecord
    facts: dict[str, Fact | None] = field(default_factory=dict)
    """By concept. None suppresses the column."""
    numbers: dict[str, Decimal] = field(default_factory=dict)
    unclear: bool = False
    typed: dict[str, Decimal] = field(default_factory=dict)
    """The numbers that a caller or a person gave, by concept."""
    is_offset: bool = False
    """A discount has been moved from it or to it, so that its price no longer holds."""

    def put(self, concept: str, number: Decimal, how: str, *sources: Fact | None) -> None:
        """Set a derived number. If another one was typed, that becomes a question."""
        typed, self.numbers[concept] = self.typed.get(concept), number
        if typed is None:
            self.facts[concept] = derived(number, how, *filter(None, sources))
        elif typed != number:
            self.question(concept, f"{typed} was given, but the other amounts make it {number}")

    def question(self, concept: str, why: str) -> None:
        sources = filter(None, map(self.facts.get, (concept, "quantity", "line_total")))
        self.facts[concept] = replace(derived(None, "restated", *sources), doubt=why)

    def alias(self, concept: str, other: str) -> None:
        self.numbers[concept], self.facts[concept] = self.numbers[other], self.facts[other]


class Lines:
    def __init__(
        self,
        header: Header,
        plan: Plan,
        rows: list[FactRecord],
        fixed: Basis | None,
        codings: Mapping[int, Hashable],
    ) -> None:
        """`fixed` is the basis that a profile or a person set. Without rows, one is made.

        With `codings`, a negative line is taken off the lines that are booked like it.
        """
        self._header = header
        self._plan = plan
        self._filled = filled = plan.filled
        self._columns = [concept for concept in _NUMBERS if concept in plan.known]
        self._amounts = amounts = [filled[c] for c in LINE_AMOUNTS if c in filled]
        is_computed = any("quantity" in terms_of(prop.description) for prop in amounts)
        self._stores_amounts = bool(amounts) and not is_computed
        self.rows = [self._read(row) for row in rows or [header.record]]
        if not rows:
            self._fill_from_header(self.rows[0])
        self._add_adjustments(bool(rows))
        # Lines that a caller gives beside "prices include tax" are meant that way.
        self._stated = self._stated_basis() or (None if header.facts.from_document else fixed)
        has_switch = PRICE_BASIS in filled or PRICE_BASIS in header.plan.filled
        self._wanted = fixed or (has_switch and self._stated) or self._usual_basis()
        if (self._stated, self._wanted) == ("gross", "net") and self._take_net_products():
            self._stated = "net"
        self.basis: Basis | None = self._wanted if self._stated else None
        """Of the amounts as they are sent, if it is known."""
        self._alone = not header.plan.filled.keys() & {"total_amount", "tax_amount"}
        """The API gets no total, and so will take the lines' for it."""
        self._settle_amounts()
        clear = [line for line in self.rows if not line.unclear]
        for line in clear:
            self._add_tax(line)
        self._settle_tax()
        if codings and all("line_total" in line.numbers for line in self.rows):
            self._offset(codings)
        for line in clear:
            self._restate(line)
        self._even_out()

    def implied(self) -> Iterator[Fact]:
        """Yield the stated values that need no property, since the lines as sent say the same."""
        if not self._filled.keys() & {*LINE_PRICES, *LINE_AMOUNTS}:
            return
        for concept in ("net_amount", "total_amount"):
            fact = self._header.stated(concept)
            if fact and self._sums_to(self._header.facts.number(fact), 0):
                yield fact
        for line in self.rows:
            if line.record and self._agrees(self._read(line.record)):
                facts = (first_stated(self._plan, line.record, concept) for concept in _FACTORS)
                yield from filter(None, facts)

    def _agrees(self, line: LineItem) -> bool:
        """Return whether the line's quantity, price and discounts, if given, make its amount."""
        product = line_product(line.numbers) if "quantity" in line.numbers else None
        return product is None or self._header.rounded(product) == line.numbers["line_total"]

    def _read(self, record: FactRecord) -> LineItem:
        line = LineItem(record)
        for concept in self._columns:
            if fact := first_stated(self._plan, record, concept):
                line.facts[concept] = fact
                if (number := self._header.facts.number(fact)) is None:
                    line.unclear = True
                else:
                    line.numbers[concept] = number
        numbers = line.numbers
        for group in (LINE_PRICES, LINE_AMOUNTS):
            if group[0] not in numbers and (
                other := next((c for c in group if c in numbers), None)
            ):
                line.alias(group[0], other)
        line.typed = {
            c: n for c, n in numbers.items() if self._header.facts.is_typed(line.facts[c])
        }
        if "line_total" not in numbers and {"quantity", "unit_price"} <= numbers.keys():
            amount = self._header.rounded(line_product(numbers) or ZERO)
            sources = line.facts["unit_price"], line.facts["quantity"]
            line.put("line_total", amount, "quantity times price", *sources)
        return line

    def _fill_from_header(self, line: LineItem) -> None:
        header = self._header
        if not first_stated(self._plan, line.record, "description"):
            names = ("description", "memo", "seller_name", "invoice_number")
            line.facts["description"] = next(filter(None, map(header.get, names)), None)
        fact = header.whole_amount
        if "line_total" in line.facts or fact is None:
            return
        line.facts["line_total"] = fact
        if (amount := header.facts.number(fact)) is None:
            line.unclear = True
            line.facts |= dict.fromkeys((*LINE_PRICES, *LINE_AMOUNTS), fact)
            return
        line.numbers["line_total"] = amount
        if "quantity" not in line.numbers:
            line.put("quantity", ONE, "the whole amount as one line")
        for concept, whole in (("line_gross", "total_amount"), ("line_tax", "tax_amount")):
            if (number := header.number(whole)) is not None:
                line.numbers[concept], line.facts[concept] = number, header.get(whole)

    def _add_adjustments(self, has_rows: bool) -> None:
        """Unless the lines add up without them, as when they are printed among the lines."""
        header = self._header
        table = header.record.get("/" + ADJUSTMENTS.name)
        if not (has_rows and table and table.rows) or self._sums_to(self._before_tax(), 0):
            return
        for record in table.rows:
            text = record.get("/description")
            named = text if text and text.value else derived("Adjustment", "a line for a charge")
            line = LineItem({}, {"description": named})
            for concept in ("line_total", "tax_rate"):
                fact = record.get("/" + concept)
                if (number := header.facts.number(fact)) is not None:
                    line.numbers[concept], line.facts[concept] = number, fact
            if "line_total" in line.numbers:
                line.put("quantity", ONE, "a line for a charge")
                line.alias("unit_price", "line_total")
                self.rows.append(line)

    def _before_tax(self) -> Decimal | None:
        """Not always the net amount: some invoices add their freight after the subtotal."""
        given = self._header.numbers("total_amount", "tax_amount")
        return given[0][0] - given[0][1] if given else self._header.number("net_amount")

    def _sums_to(self, amount: Decimal | None, cents: int) -> bool:
        total = sum(line.numbers.get("line_total", ZERO) for line in self.rows)
        return amount is not None and abs(total - amount) <= cents * self._header.cent

    def _stated_basis(self) -> Basis | None:
        net, total = self._header.number("net_amount"), self._header.number("total_amount")
        for cents in (0, len(self.rows)):
            if self._sums_to(net, cents) or self._sums_to(self._before_tax(), cents):
                return "net"
            if self._sums_to(total, cents):
                return "gross"
        known = self._plan.known.keys()
        if known & {"line_net", "unit_price_net"}:
            return "net"
        return "gross" if known & {"line_gross", "unit_price_gross"} else None

    def _take_net_products(self) -> bool:
        """Make quantity times price each line's amount, if those add up to the net amount.

        Worked back from the gross amounts, a cent of the invoice's rounding could change its rate.
        """
        products = [line_product(line.numbers) for line in self.rows]
        amounts = [self._header.rounded(product) for product in products if product is not None]
        if len(amounts) < len(self.rows) or sum(amounts) != self._before_tax():
            return False
        if any("line_total" in line.typed for line in self.rows):
            return False
        for line, amount in zip(self.rows, amounts, strict=True):
            sources = line.facts.get("line_total"), line.facts.get("unit_price")
            line.put("line_total", amount, "quantity times price", *sources)
        return True

    def _usual_basis(self) -> Basis:
        """An API that takes a line's tax apart from its price takes that price without tax."""
        filled = self._filled.keys()
        if "unit_price_gross" in filled and "unit_price_net" not in filled:
            return "gross"
        if filled & {"unit_price_net", "tax_rate", "line_tax"}:
            return "net"
        return self._stated or "net"

    def _settle_amounts(self) -> None:
        """Lines rounded one by one can miss the invoice's sum by cents.

        Those get a line of their own if one can be named freely, and else go to the largest.
        """
        header = self._header
        if not (self._alone and self._stated and all("line_total" in r.numbers for r in self.rows)):
            return
        goal = self._before_tax() if self._stated == "net" else header.number("total_amount")
        gap = goal - sum(line.numbers["line_total"] for line in self.rows) if goal else ZERO
        if gap and abs(gap) <= (len(self.rows) + 1) * header.cent and header.facts.from_document:
            largest = max(self.rows, key=lambda line: abs(line.numbers["line_total"]))
            amount, source = largest.numbers["line_total"] + gap, largest.facts["line_total"]
            if "description" not in self._filled or "item_code" in self._filled:
                largest.put("line_total", amount, "with the invoice's rounding", source)
                return
            how = "a line for the invoice's rounding"
            line = LineItem({}, {"description": derived("Rounding", how)})
            for concept, number in (("quantity", ONE), ("unit_price", gap), ("line_total", gap)):
                line.put(concept, number, how, source)
            if "tax_rate" in largest.numbers:
                line.put("tax_rate", largest.numbers["tax_rate"], how, largest.facts["tax_rate"])
            self.rows.append(line)

    def _add_tax(self, line: LineItem) -> None:
        header, numbers, facts = self._header, line.numbers, line.facts
        if "tax_rate" not in numbers and (rate := header.number("tax_rate")) is not None:
            numbers["tax_rate"], facts["tax_rate"] = rate, header.get("tax_rate")
        if "line_total" not in numbers:
            return
        stated = self._stated or "net"
        if f"line_{stated}" not in numbers:
            line.alias(f"line_{stated}", "line_total")
        needs_tax = stated != self._wanted or self._filled.keys() & {"line_tax", _other(stated)}
        if "line_tax" in numbers or not needs_tax:
            return
        amount, rate = numbers["line_total"], numbers.get("tax_rate")
        if {"line_net", "line_gross"} <= numbers.keys():
            tax = numbers["line_gross"] - numbers["line_net"]
            line.put("line_tax", tax, "gross less net", facts["line_gross"], facts["line_net"])
        elif rate is not None and rate >= 0:
            tax = header.rounded(_tax(amount, rate, stated))
            line.put("line_tax", tax, "tax at the rate", facts["line_total"], facts["tax_rate"])
        elif stated == "gross" and header.get("tax_amount") is None:
            # The document shows no tax at all, so its total is all there is to book.
            line.alias("line_net", "line_total")

    def _settle_tax(self) -> None:
        """The same for tax. Where the API would work out a line's tax by itself, that is asked."""
        stated = self._header.number("tax_amount")
        unknown = [line for line in self.rows if "line_tax" not in line.numbers]
        if stated and self._alone and "line_tax" in self._filled and self._wanted == "net":
            for line in unknown if self._header.facts.from_document else ():
                why = "the document does not show which of its tax rates applies to this line"
                line.facts["line_tax"] = Fact(None, "derived", derivation="tax", doubt=why)
        if stated is None or unknown:
            return
        gap = stated - sum(line.numbers["line_tax"] for line in self.rows)
        groups, cent = self._by_rate(), self._header.cent
        if not groups or abs(gap) > len(self.rows) * cent:
            return
        # An invoice rounds its tax once for each rate, and the tax return lists the rates apart.
        exact = {
            rate: [_tax(line.numbers["line_total"], rate, self._stated) for line in lines]
            for rate, lines in groups.items()
        }
        sums = [sum(taxes, ZERO) for taxes in exact.values()]
        goal = gap + sum(line.numbers["line_tax"] for lines in groups.values() for line in lines)
        goals = distribute_cents([self._header.rounded(tax) for tax in sums], sums, goal, cent)
        for (rate, lines), tax in zip(groups.items(), goals, strict=True):
            shares = distribute_cents(
                [line.numbers["line_tax"] for line in lines], exact[rate], tax, cent
            )
            for line, share in zip(lines, shares, strict=True):
                if share != line.numbers["line_tax"]:
                    how = "tax at the rate, and the invoice's rounding"
                    line.put("line_tax", share, how, line.facts["line_tax"])

    def _offset(self, codings: Mapping[int, Hashable]) -> None:
        """A negative line stays in its place at zero, and its description keeps the amount."""
        rows, how = self.rows, "with a discount taken off the lines that are booked like it"
        amounts = [line.numbers["line_total"] for line in rows]
        kinds = {at: (codings.get(at), row.numbers.get("tax_rate")) for at, row in enumerate(rows)}
        for at, row, amount in offsets(amounts, kinds):
            discount, item = rows[at], rows[row]
            if not discount.is_offset and (text := self._description(discount)):
                discount.facts["description"] = derived(f"{text.value} ({amounts[at]})", how, text)
            whole = discount.numbers["line_total"]
            for concept in {*LINE_AMOUNTS, "line_tax"} & discount.numbers.keys():
                share = self._header.rounded(discount.numbers[concept] * amount / whole)
                for line, other, change in ((item, discount, share), (discount, item, -share)):
                    line.typed, line.is_offset = {}, True
                    if concept in line.numbers:
                        sources = line.facts[concept], other.facts["line_total"]
                        line.put(concept, line.numbers[concept] + change, how, *sources)

    def _description(self, line: LineItem) -> Fact | None:
        return line.facts.get("description") or first_stated(self._plan, line.record, "description")

    def _by_rate(self) -> dict[Decimal, list[LineItem]]:
        """The taxed lines whose tax was worked out from their rate."""
        groups: dict[Decimal, list[LineItem]] = {}
        for line in self.rows:
            fact, numbers = line.facts.get("line_tax"), line.numbers
            is_derived = fact and fact.derivation.startswith("tax at the rate")
            if is_derived and numbers["tax_rate"] and numbers["line_total"]:
                groups.setdefault(numbers["tax_rate"], []).append(line)
        return groups

    def _even_out(self) -> None:
        """For an API that takes gross lines, and neither their tax nor the invoice's."""
        header, filled = self._header, self._filled.keys()
        applies = self._alone and self._wanted == "gross" and header.facts.from_document
        if not applies or filled & {"line_tax", *LINE_PRICES} or "tax_rate" not in filled:
            return

        def tax_of(rate: Decimal, gross: Decimal) -> Decimal:
            return gross - header.rounded(gross - _tax(gross, rate, "gross"))

        for rate, lines in self._by_rate().items():
            if any("line_total" in line.typed for line in lines):
                continue
            goal = sum((line.numbers["line_tax"] for line in lines), ZERO)
            amounts = [line.numbers["line_gross"] for line in lines]
            evened = even_out(amounts, partial(tax_of, rate), goal, header.cent)
            for line, gross in zip(lines, evened, strict=True):
                how = "with cents moved between lines, so that their tax is the invoice's"
                for concept, amount in (
                    ("line_gross", gross),
                    ("line_net", gross - tax_of(rate, gross)),
                ):
                    if amount != line.numbers[concept]:
                        line.put(concept, amount, how, line.facts[concept])
                line.alias("line_total", "line_gross")

    def _restate(self, line: LineItem) -> None:
        numbers, facts = line.numbers, line.facts
        stated = self._stated or "net"
        if "line_total" not in numbers:
            for concept in (f"unit_price_{stated}",) if "unit_price" in numbers else ():
                line.alias(concept, "unit_price")
            return
        if _other(stated) not in numbers and "line_tax" in numbers:
            tax = numbers["line_tax"] if stated == "net" else -numbers["line_tax"]
            how = "net plus tax" if stated == "net" else "gross less tax"
            sources = facts["line_total"], facts["line_tax"]
            line.put(_other(stated), numbers["line_total"] + tax, how, *sources)
        if f"line_{self._wanted}" not in numbers:
            amount = facts["line_total"]
            doubt = f"it is {stated}, the API takes it {self._wanted}, and the tax rate is unknown"
            facts |= dict.fromkeys(
                (*LINE_PRICES, "line_total"), amount and replace(amount, doubt=doubt)
            )
            return
        converted = line.is_offset or numbers["line_total"] != numbers[f"line_{self._wanted}"]
        has_price = bool(self._filled.keys() & LINE_PRICES)
        if line.typed.keys() & {"quantity", "unit_price"} and not self._agrees(line):
            why = "{quantity} times {unit_price} is not the line's amount, {line_total}"
            for concept in LINE_PRICES if has_price else LINE_AMOUNTS:
                line.question(concept, why.format_map(numbers))
            return
        line.alias("line_total", f"line_{self._wanted}")
        if converted or "quantity" not in self._filled:
            line.typed.pop("unit_price", None)  # The API's price is another thing than that one.
        if has_price:
            self._price(line, converted)

    def _price(self, line: LineItem, converted: bool) -> None:
        numbers, facts, header = line.numbers, line.facts, self._header
        if converted or not self._multiplies_out(line):
            amount, quantity = numbers["line_total"], numbers.get("quantity")
            share = amount / quantity if quantity and "quantity" in self._filled else None
            is_kept = quantity and not quantity.scaleb(PRICE_PLACES) % 1
            if is_kept and share is not None and share == header.rounded(share):
                sources = facts["line_total"], facts["quantity"]
                line.put("unit_price", header.rounded(share), "line amount by quantity", *sources)
            elif line.typed.get("quantity", ONE) != ONE and "quantity" in self._filled:
                line.question("unit_price", f"{amount} by {quantity} is no whole number of cents")
                numbers["unit_price"] = amount
            else:
                how = "the line as one unit, so that its amount stays exact"
                line.typed.pop("quantity", None)
                line.put("quantity", ONE, how, facts["line_total"])
                line.put("unit_price", amount, how, facts["line_total"])
            facts |= {"discount": None, "discount_amount": None}
            numbers.pop(f"unit_price_{self._wanted}", None)
        if "unit_price" in numbers and f"unit_price_{self._wanted}" not in numbers:
            line.alias(f"unit_price_{self._wanted}", "unit_price")
        other = _other(self._wanted)
        price = other.replace("line", "unit_price")
        if price in self._filled and other in numbers and numbers.get("quantity"):
            share = header.rounded(numbers[other] / numbers["quantity"])
            line.put(price, share, "line amount by quantity", facts[other], facts["quantity"])

    def _multiplies_out(self, line: LineItem) -> bool:
        """Whether quantity and price can be sent as printed without changing the amount."""
        numbers, filled = line.numbers, self._filled
        amounts, is_stored = self._amounts, self._stores_amounts
        if not {"quantity", "unit_price"} <= numbers.keys():
            lacks = {"quantity"} - numbers.keys() | (
                {"unit_price"} - numbers.keys() and {*LINE_PRICES}
            )
            is_needed = any(filled[concept].required for concept in lacks & filled.keys())
            return is_stored and not is_needed
        # An API may compute the amount even where it also takes one, so what was read is restated.
        if is_stored and (any(s.required for s in amounts) or not self._header.facts.from_document):
            return True
        if any(numbers[c].scaleb(PRICE_PLACES) % 1 for c in ("quantity", "unit_price")):
            return False
        sent = ("quantity", *_DISCOUNTS) if "quantity" in filled else ()
        factors = {c: numbers[c] for c in sent if c in filled and c in numbers}
        product = line_product(factors | {"unit_price": numbers["unit_price"]}) or ZERO
        return self._header.rounded(product) == numbers["line_total"]


def _other(basis: Basis) -> str:
    return "line_gross" if basis == "net" else "line_net"


def _tax(amount: Decimal, rate: Decimal, basis: Basis | None) -> Decimal:
    return tax_at(rate, amount, gross=basis == "gross")
