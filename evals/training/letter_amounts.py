"""A training letter's table of items and the sums below it."""

from decimal import Decimal
from random import Random

from evals.command import Json
from evals.training.canvas import Canvas, Line
from evals.training.wording import Wording
from examples.invoices.facts import cents

LEFT, RIGHT = 45.0, 550.0


class Amounts:
    def __init__(
        self, random: Random, canvas: Canvas, say: Wording, truth: Json, colon: str
    ) -> None:
        self.random, self.canvas, self.say = random, canvas, say
        self.truth, self.colon = truth, colon
        self.chance = say.chance

    def put(self, y: float) -> float:
        """Set the table and the sums from `y` down, add them to `truth`, and return their end."""
        return self._sums(*self._table(y))

    def _table(self, y: float) -> tuple[float, dict[Decimal, Decimal], bool]:
        """Set the items. Return where they end, their sums by rate, and whether those hold tax."""
        say, random, canvas = self.say, self.random, self.canvas
        rates = random.choices(([say.rates[0]], say.rates, [Decimal(0)]), (65, 12, 23))[0]
        has_tax = bool(rates[0]) and self.chance(0.12)
        shown = (
            [0, 3]
            if self.chance(0.15)
            else random.choice(([0, 1, 2, 3], [0, 1, 2, 3], [0, 2, 1, 3], [1, 0, 2, 3]))
        )
        shown[-1:-1] = [
            c for c, share in ((5, 0.12), (4, 0.3)) if 1 in shown and self.chance(share)
        ]
        shown += [6] if rates[0] and not has_tax and self.chance(0.1) else []
        headings, signed = say.word("columns").split(","), self.chance(0.5)
        rows, sums, truth = (
            [headings] if self.chance(0.95) else [],
            dict.fromkeys(rates, Decimal()),
            [],
        )
        for _ in range(random.choice((1, 1, 1, 2, 2, 3, 4, 6))):
            count = random.choice((1, 1, 1, 2, 3, 12)) if 1 in shown else 1
            price = Decimal(random.randrange(2, 900) * random.choice((100, 100, 37, 499))).scaleb(
                -2
            )
            rate, off, name = (
                random.choice(rates),
                random.choice((0, 10)) * (5 in shown),
                say.goods(),
            )
            amount = cents(count * price * (100 - off) / 100)
            sums[rate] += amount
            money = [
                say.money(v, sign=signed) for v in (price, amount, cents(amount * (1 + rate / 100)))
            ]
            rows.append([name[:30], str(count), *money[:2], f"{rate}%", f"{off}%", money[2]])
            counted = {"quantity": str(count), "unit_price": str(price)} if 1 in shown else {}
            truth.append({"description": name[:30], "line_total": str(amount), **counted})
        widths = {c: max(canvas.width(row[c]) for row in rows) + 14 for c in shown}
        widths[0] = max(widths[0], RIGHT - LEFT - sum(widths.values()) + widths[0])
        padding = random.uniform(0, 8)
        for row in rows:
            x = LEFT
            for c in shown:
                at, x = (x + widths[c] - 14, x + widths[c]) if c else (x, x + widths[c])
                canvas.put(Line(row[c], bold=row is headings), at, y, "right" if c else "left")
            y += canvas.size * canvas.spacing + padding
        self.truth["line_items"] = truth
        return y + random.uniform(4, 30), {rate: s for rate, s in sums.items() if s}, has_tax

    def _sums(self, y: float, sums: dict[Decimal, Decimal], has_tax: bool) -> float:
        say, truth, lines = self.say, self.truth, list[tuple[str, Decimal]]()
        first, items = next(iter(sums)), sum(sums.values(), Decimal())
        for key, share, extra in (
            ("discount", 0.08, -cents(items / 10)),
            ("extras", 0.1, Decimal("7.90")),
        ):
            if len(sums) == 1 and self.chance(share):
                lines.append((say.word(key), extra if self.chance(0.7) else abs(extra)))
                sums[first] += extra
        base, is_adjusted = sum(sums.values(), Decimal()), bool(lines)
        taxes = {r: cents(s * r / (100 + r * has_tax)) for r, s in sums.items()}
        tax = sum(taxes.values(), Decimal())
        total = base if has_tax else base + tax
        del truth["net_amount"], truth["tax_amount"]
        if is_adjusted or (not has_tax and self.chance(0.93 if tax else 0.55)):
            lines.insert(0, (say.word("net"), items))
            truth |= {} if has_tax or (is_adjusted and tax) else {"net_amount": str(base)}
        taxed = [
            (say.word("contained" if has_tax else "tax").format(r), t) for r, t in taxes.items()
        ]
        if tax or self.chance(0.4):
            truth["tax_amount"] = str(tax)
        else:
            taxed = []
        if tax and not has_tax and self.chance(0.07):
            outlay = Decimal(self.random.randrange(500, 90000)).scaleb(-2)
            taxed += [(say.word("before_outlay"), total)] if self.chance(0.5) else []
            taxed.append((say.word("outlay"), outlay))
            total += outlay
            truth |= {"net_amount": str(base + outlay)} if "net_amount" in truth else {}
        total += Decimal(self.random.randrange(1, 30)) if self.chance(0.02) else 0
        if total and self.chance(0.985):
            grand, truth["total_amount"] = [(say.word("total"), total)], str(total)
            lines += [*grand, *taxed] if has_tax else [*taxed, *grand]
            if self.chance(0.8 if self.truth["document_type"] == "receipt" else 0.12):
                paid = total if self.chance(0.6) else cents(total / 3)
                lines += [(say.word("paid"), paid * self.random.choice((1, -1)))]
                lines += (
                    [(say.word("balance"), total - paid)]
                    if paid < total or self.chance(0.7)
                    else []
                )
            elif self.chance(0.12):
                lines.append((say.word("balance"), total))
        else:
            # The sums go on on a page that is missing.
            lines += taxed
            truth["total_amount"] = None if tax and not has_tax else str(total)
        if truth["total_amount"] and tax and lines[-1][1] == total and self.chance(0.06):
            earlier = Decimal(self.random.randrange(100, 90000)).scaleb(-2)
            lines += [("Previous balance", earlier), (say.word("balance"), total + earlier)]
        if self.chance(0.08):
            lines.append(
                (say.word("other_amounts"), Decimal(self.random.randrange(100, 900000)).scaleb(-2))
            )
        return self._set_sums(lines, y, total)

    def _set_sums(self, sums: list[tuple[str, Decimal]], y: float, total: Decimal) -> float:
        say, canvas, bold, signed = self.say, self.canvas, self.chance(0.6), self.chance(0.7)
        lines = [
            Line(
                text + self.colon,
                say.money(v, sign=signed or v == total),
                bold=bold and (v == total or self.chance(0.3)),
            )
            for text, v in sums
        ]
        if self.chance(0.06):
            other = "USD" if say.currency == "EUR" else "EUR"
            lines.append(Line(f"1 {other} = 0.9134 {say.currency}"))
        if len(lines) < 5 and self.chance(0.08):
            for index, line in enumerate(reversed(lines)):
                canvas.block([Line(line.text), Line(line.value)], RIGHT - 125 * index, y, "right")
            return y + 3 * canvas.size
        return canvas.block(lines, RIGHT - 14, y, "right")
