"""Invoices and their relatives in random arrangements, with the values that mislead a reader."""

from datetime import date, timedelta
from random import Random

from evals.command import Json
from evals.documents import FIELDS
from evals.training.canvas import Align, Canvas, Line, Sample
from evals.training.letter_amounts import LEFT, RIGHT, Amounts
from evals.training.wording import Firm, Wording

FOOTER = 765.0
_ARRANGEMENTS = {
    # Bands from the top, each with its left, centre and right blocks, and how common that is.
    "issuer,,title+meta / addressee,,ship_to": 18,
    "issuer,,title / addressee,,meta": 12,
    "title+meta,, / issuer,,addressee": 10,
    "title,,issuer / addressee,,meta": 7,
    "logo,,title+meta / issuer,,addressee": 6,
    "issuer,, / ,,addressee / title+meta,,": 8,
    ",,issuer / addressee,, / title+meta,,": 7,
    ",,logo / sender+addressee,,meta / title,,": 10,
    ",,issuer / sender+addressee,,meta / title,,": 5,
    ",issuer, / ,title, / addressee,,meta": 6,
    "logo,,title / addressee,ship_to,meta": 5,
    ",,title+meta / addressee,,": 3,
    "addressee,, / title+meta,,": 3,
    "title+meta,, / addressee,,issuer": 2,
    "issuer,,addressee / title+meta,,": 2,
    "title,, / issuer,, / addressee,, / meta,,": 2,
}
_KINDS = {
    "invoice": 78, "credit_note": 6, "receipt": 5, "quote": 3, "delivery_note": 3, "pro_forma": 2,
    "reminder": 3,
}  # fmt: skip
_MORE_FIELDS = [
    {"name": name, "type": "date" if name.endswith("date") else "text"}
    for name in (
        "document_type", "order_number", "customer_number", "delivery_date", "buyer_vat_id",
        "seller_email", "buyer_email", "payment_terms",
    )
]  # fmt: skip


def letter(seed: int) -> Sample:
    return _Letter(Random(f"letter {seed}")).sample()


class _Letter:
    def __init__(self, random: Random) -> None:
        self.random, self.canvas, self.say = random, Canvas(random), Wording(random)
        self.chance = self.say.chance
        self.seller, self.buyer = self.say.seller, self.say.customer()
        self.kind = random.choices(list(_KINDS), list(_KINDS.values()))[0]
        self.issued = date(2025, 1, 1) + timedelta(random.randrange(365))
        self.due = self.issued + timedelta(random.choice((0, 7, 10, 14, 14, 30, 30, 30, 23, 45)))
        self.colon = ":" if self.chance(0.6) else ""
        self.truth: Json = dict.fromkeys(field["name"] for field in (*FIELDS, *_MORE_FIELDS))
        self.truth |= {"document_type": self.kind, "currency": self.say.currency}
        self.plan = random.choices(list(_ARRANGEMENTS), list(_ARRANGEMENTS.values()))[0]
        self.in_title = self.chance(0.3)
        is_hosted = self.plan.startswith("logo") and "issuer" in self.plan and self.chance(0.25)
        self.host = self.say.customer() if is_hosted else self.seller
        """The firm in the logo and the footer, which is a marketplace if it is not the seller."""

    def sample(self) -> Sample:
        y = self.random.uniform(25, 70)
        for band in self.plan.split(" / "):
            y = self._band(band.split(","), y) + self.random.uniform(14, 45)
        if self.chance(0.2):
            y = self.canvas.put(Line(self.say.word("slogan"), bold=True), LEFT, y) + 12
        y = Amounts(self.random, self.canvas, self.say, self.truth, self.colon).put(y)
        self._closing(y + 15)
        self._footer()
        if self.kind not in ("invoice", "receipt", "credit_note"):
            del self.truth["invoice_number"]
        page = self.canvas.scanned() if self.chance(0.15) else self.canvas.page
        return Sample("letters", [page], self.truth, [*FIELDS, *_MORE_FIELDS])

    def _band(self, slots: list[str], top: float) -> float:
        right: tuple[float, Align] = (RIGHT, "right") if self.chance(0.5) else (385, "left")
        centre: tuple[float, Align] = (220, "left") if slots[0] else (297, "centre")
        sides: list[tuple[float, Align]] = [(LEFT, "left"), centre, right]
        ends = [top]
        for slot, (x, align) in zip(slots, sides, strict=True):
            y = top + self.random.choice((0, 0, 0, 5, 14))
            for name in filter(None, slot.split("+")):
                if name == "meta":
                    y = self._meta(x, y, align, wide=not any(slots[1:]))
                else:
                    y = self.canvas.block(getattr(self, f"_{name}")(), x, y, align) + 6
            ends.append(y)
        return max(ends)

    def _labelled(self, key: str) -> Line:
        return Line(self.say.word(key) + self.colon, bold=self.chance(0.5))

    def _logo(self) -> list[Line]:
        if self.chance(0.4):
            return []
        is_named = "issuer" in self.plan or "sender" in self.plan
        name = self.host.name.split()[0] if is_named and self.chance(0.5) else self.host.name
        self.truth["seller_name"] = self.seller.name
        slogan = [Line(self.say.word("slogan"))] if self.chance(0.3) else []
        return [Line(name, scale=self.random.uniform(1.1, 2), bold=True), *slogan]

    def _sender(self) -> list[Line]:
        self.truth["seller_name"] = self.seller.name
        joint = self.say.pick(" · | - |, | • ")
        return [
            Line(joint.join([self.seller.name, *self.seller.address[:2]]), scale=0.75),
            Line(""),
        ]

    def _issuer(self) -> list[Line]:
        self.truth["seller_name"] = self.seller.name
        side_by_side = "issuer,,addressee" in self.plan or "addressee,,issuer" in self.plan
        share = 0.9 if "addressee,,issuer" in self.plan else 0.45 if side_by_side else 0.04
        is_hosted = self.host is not self.seller
        label = "sold_by" if is_hosted else "issuer"
        lines = [self._labelled(label)] if is_hosted or self.chance(share) else []
        scale = self.random.uniform(1.2, 1.8) if not lines and self.chance(0.35) else 1
        lines.append(Line(self.seller.name, scale=scale, bold=self.chance(0.6)))
        if self.chance(0.12):
            lines.append(Line(self.say.person() if self.chance(0.5) else self.say.word("slogan")))
        return lines + self._details(self.seller, "seller", 0.5)

    def _addressee(self) -> list[Line]:
        say, share = (
            self.say,
            0.03 if "sender" in self.plan else 0.7 if self.say.language == "en" else 0.35,
        )
        lines = [self._labelled("addressee")] if self.chance(share) else []
        if self.chance(0.015):
            return lines
        self.truth["buyer_name"] = self.buyer.name
        names = [Line(self.buyer.name, bold=self.chance(0.3))]
        if self.chance(0.3) and self.buyer.name == self.buyer.facts.name:
            other = (say.person(), f"{say.word('contact')} {say.person()}", say.word("department"))
            at = self.random.randrange(3)
            names.insert(int(at == 2 or self.chance(0.6)), Line(other[at]))
        if lines and self.colon and self.chance(0.15):
            lines, names = [Line(f"{lines[0].text} {names[0].text}")], names[1:]
        return lines + names + self._details(self.buyer, "buyer", 0.15)

    def _ship_to(self) -> list[Line]:
        firm = self.buyer if self.chance(0.6) and self.truth["buyer_name"] else self.say.customer()
        lines = [self._labelled("ship_to"), Line(firm.name), *map(Line, firm.address)]
        return lines if self.chance(0.35) else []

    def _details(self, firm: Firm, party: str, share: float) -> list[Line]:
        lines = list(firm.address)
        if self.chance(share):
            lines.append(
                self.say.pick("Tel: |Phone |") + f"+44 113 496 {self.random.randrange(1000, 9999)}"
            )
        if self.chance(share):
            self.truth[f"{party}_email"] = (
                f"info@{firm.domain if self.chance(0.7) else 'mail.example'}"
            )
            lines.append(self.truth[f"{party}_email"])
        if self.chance(0.6 * share + 0.1):
            lines += self._vat_id(firm, party, "vat_id")
        return list(map(Line, lines))

    def _vat_id(self, firm: Firm, party: str, key: str) -> list[str]:
        if not (number := firm.facts.vat_id):
            return []
        if not self.truth[f"{party}_vat_id"]:
            national = f"{self.random.randrange(10**8, 10**9)}"
            forms = (number, number[:2] + national, national)
            self.truth[f"{party}_vat_id"] = self.random.choices(forms, (8, 1, 1))[0]
        return [f"{self.say.word(key)}: {self.truth[f'{party}_vat_id']}"]

    def _title(self) -> list[Line]:
        text = self.say.word(self.kind)
        if self.in_title:
            self.truth["invoice_number"] = self.say.code()
            text += self.say.pick(" | #| No. | Nr. |: ") + self.truth["invoice_number"]
            if self.chance(0.15):
                self.truth["invoice_date"] = str(self.issued)
                text += self.say.pick(" vom | / | - | du ") + self.say.day(self.issued)
        elif self.kind == "invoice" and self.chance(0.06):
            return []
        return [
            Line(text, scale=self.random.choice((1, 1.1, 1.4, 1.8, 2.2)), bold=self.chance(0.7))
        ]

    def _facts(self) -> list[tuple[str, str]]:
        """Return the labels and values of the letterhead, roughly in their usual order."""
        say, truth, facts = self.say, self.truth, []

        def add(share: float, key: str, value: str | date, field: str = "") -> None:
            if self.chance(share):
                label = say.word(key) + self.colon if key else ""
                facts.append((label, say.day(value) if isinstance(value, date) else value))
                truth.update({field: str(value)} if field else {})

        def earlier() -> date:
            return self.issued - timedelta(self.random.randrange(25))

        if not self.in_title:
            keys = ("number", "other_own_number", "")
            key = self.random.choices(keys, (65 * (self.kind == "invoice"), 30, 4))[0]
            add(0.98, key, say.code(), "invoice_number")
        if self.kind in ("credit_note", "reminder"):
            add(0.7, "cites", say.code())
        is_paid = self.kind == "receipt" and self.chance(0.5)
        if not truth["invoice_date"]:
            key = "paid_date" if is_paid else "issued" if self.chance(0.85) else ""
            add(0.99, key, self.issued, "invoice_date")
            if not key and truth["invoice_date"] and self.chance(0.6):
                facts[-1] = ("", self.seller.facts.town + say.pick(", |, |, den | ") + facts[-1][1])
        own = len(facts)
        add(0 if is_paid else 0.45, "due", self.due, "due_date")
        add(0.3, "customer_number", say.code(), "customer_number")
        add(0.25, "order_number", say.code(), "order_number")
        add(0.3, "other_numbers", say.code())
        add(0.2, "delivery_date", earlier(), "delivery_date")
        add(0.15, "other_dates", earlier() + timedelta(self.random.choice((0, 0, 40))))
        add(0.12, "period", f"{say.day(earlier() - timedelta(30))} - {say.day(earlier())}")
        for firm, party, key in (
            (self.buyer, "buyer", "buyer_vat_id"),
            (self.seller, "seller", "vat_id"),
        ):
            for line in self._vat_id(firm, party, key) if self.chance(0.08) else ():
                label, _, number = line.partition(": ")
                facts.append((label + self.colon, number))
        keep = own if self.chance(0.7) else 0
        return facts[:keep] + self.random.sample(facts[keep:], len(facts) - keep)

    def _meta(self, x: float, y: float, align: Align, *, wide: bool) -> float:
        facts, canvas = self._facts(), self.canvas
        style = self.random.choices(("inline", "columns", "stacked", "strip"), (4, 5, 1, 4 * wide))[
            0
        ]
        if style == "strip" and len(facts) < 6:
            drop = canvas.size * self.random.choice((1.3, 1.6, 2.2, 4))
            for label, value in facts:
                canvas.put(Line(label, bold=True), x, y)
                canvas.put(Line(value), x, y + drop)
                x += max(canvas.width(label), canvas.width(value)) + 22
            return y + drop + canvas.size
        if style == "stacked":
            lines = [Line(text) for fact in facts for text in fact if text]
        elif style == "inline":
            lines = [Line(f"{label} {value}".strip()) for label, value in facts]
        else:
            lines = [Line(label, value) if label else Line(value) for label, value in facts]
        return canvas.block(lines, x, y, align)

    def _closing(self, y: float) -> None:
        say, lines = self.say, []
        if self.chance(0.25):
            lines.append(
                say.word("mention").format(
                    say.day(self.issued + timedelta(self.random.randint(-20, 6)))
                )
            )
        if self.chance(0.25):
            self.truth["due_date"] = str(self.due)
            lines.append(say.word("deadline").format(say.day(self.due)))
        if self.chance(0.3):
            lines.append(say.word("terms"))
            self.truth["payment_terms"] = lines[-1].split(": ")[-1]
        else:
            del self.truth["payment_terms"]
        if (iban := self.seller.facts.iban) and self.chance(0.7):
            self.truth["iban"] = iban if self.chance(0.95) else iban[:-4] + "0000"
            lines.append(f"IBAN: {self.truth['iban']}")
            if self.chance(0.2):
                lines.append(f"Account holder: {self.seller.name}")
                self.truth["seller_name"] = self.seller.name
        if self.chance(0.12 if self.truth["seller_name"] else 0.5):
            signed = self.seller.name if self.chance(0.6) else say.person()
            if signed == self.seller.name:
                self.truth["seller_name"] = signed
            lines += ["", say.word("closing"), signed]
        self.canvas.block(list(map(Line, lines)), LEFT, y)

    def _footer(self) -> None:
        host, canvas = self.host, self.canvas
        if self.chance(0.1):
            canvas.put(
                Line(
                    self.say.pick(
                        "Powered by Billo|Made with Billo|Billo Software Ltd|Page 1 of 1|Page 1|1/1"
                    ),
                    scale=0.8,
                ),
                297,
                820,
                "centre",
            )
        if host is self.seller:
            if not self.chance(0.35 if self.truth["seller_name"] else 0.85):
                return
            self.truth["seller_name"] = host.name
            ids = self._vat_id(host, "seller", "vat_id")
        else:
            ids = [f"{self.say.word('vat_id')}: {host.facts.vat_id}"] if host.facts.vat_id else []
        first, second = [host.name, *host.address], [f"www.{host.domain}", *ids]
        if self.chance(0.5):
            lines = [
                Line(self.say.pick(" · |, | - ").join(part), scale=0.8) for part in (first, second)
            ]
            canvas.block(lines, 297, FOOTER, "centre")
        else:
            third = [self.say.pick("Sparkasse Nord|Harbour Bank plc|Commerzbank AG")]
            for x, column in ((LEFT, first), (230, second), (420, third)):
                canvas.block([Line(text, scale=0.8) for text in column], x, FOOTER)
