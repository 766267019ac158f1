"""Till receipts and filled-in forms, most of them scanned."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

from evals.command import Json
from evals.training.canvas import Canvas, Line, Sample
from evals.training.wording import WORDINGS, Wording
from examples.invoices.facts import cents

_RECEIPT_TYPES = {"invoice_date": "date", "total_amount": "number", "tax_amount": "number"}


def receipt(seed: int) -> Sample:
    random = Random(f"receipt {seed}")
    canvas, say = Canvas(random, 240), Wording(random)
    chance, shop, day = say.chance, say.seller, date(2025, 1, 1) + timedelta(random.randrange(365))
    is_registered = shop.name == shop.facts.name and chance(0.7)
    head = [Line(shop.name, scale=random.choice((1, 1, 1.4)))]
    if is_registered and chance(0.3):
        head.insert(0, Line(say.customer().name.split()[0].upper(), scale=random.choice((1, 2))))
    if chance(0.15):
        head.insert(0, Line(say.pick(f"Welcome|Customer copy|{say.person().lower()}")))
    if is_registered and chance(0.4):
        head.append(Line(f"Co. Reg. No. {random.randrange(10**6, 10**8)}"))
    if chance(0.15):
        head.append(Line(say.pick("Central Station|Fresh every day|Airport Terminal")))
    head += map(Line, [*shop.address, *["Tel: 0113 496 0101"] * chance(0.7), ""])
    number = say.code()
    head += [Line(say.word("receipt"))] * chance(0.4)
    head.append(Line(f"{say.word(say.pick('number|other_own_number'))}: {number}"))
    stamp = Line(say.pick("||Date: ") + say.day(day) + say.pick("| 14:07| 09:31:55"))
    prices = [Decimal(random.randrange(50, 3000)).scaleb(-2) for _ in range(random.randint(1, 6))]
    exact, rate = sum(prices, Decimal()), say.rates[0]
    tax, total = cents(exact * rate / (100 + rate)), exact
    sums = [(say.goods()[:14], price) for price in prices] + [("Subtotal", exact)] * chance(0.3)
    if chance(0.2) and (total := cents(round(exact * 20) / Decimal(20))) != exact:
        sums += [("Total", exact), ("Rounding", total - exact)]
    sums.append((say.word("total")[:16], total))
    if chance(0.55):
        given = (total // 10 + 1) * 10
        sums += [
            (say.pick("Cash|CASH|Bar|Paid"), given),
            (say.pick("Change|Rückgeld"), given - total),
        ]
    elif chance(0.7):
        sums.append((say.pick("Visa|Card|EC-Karte"), total))
    truth: Json = {
        "seller_name": shop.name,
        "seller_address": " ".join(shop.address) or None,
        "invoice_number": number,
        "invoice_date": str(day),
        "total_amount": str(total),
    }
    if chance(0.6):
        sums.append((say.word("contained").format(rate), tax))
        truth["tax_amount"] = str(tax)
    is_early = chance(0.6)
    y = canvas.block([*head, *[stamp] * is_early], 120, 20, "centre") + 8
    for text, value in sums:
        canvas.put(Line(say.money(value, sign=False)), 225, y, "right")
        y = canvas.put(Line(text), 15, y)
    offer = Line(f"Returns until {say.day(day + timedelta(14))}")
    y = canvas.block([*[stamp] * (not is_early), *[offer] * chance(0.1)], 120, y + 8, "centre")
    canvas.page.height = y + 30
    fields = [{"name": name, "type": _RECEIPT_TYPES.get(name, "text")} for name in truth]
    return Sample("receipts", [canvas.scanned() if chance(0.7) else canvas.page], truth, fields)


def form(seed: int) -> Sample:
    """Return a form with some answers left blank, and some fields wanted that it does not have."""
    random = Random(f"form {seed}")
    canvas, say = Canvas(random), Wording(random)
    chance, is_scan, y = say.chance, say.chance(0.6), 60.0
    every = [
        (kind, name)
        for kind in ("text", "number", "date")
        for name in WORDINGS["forms"][kind].split("|")
    ]
    chosen = random.sample(every, 14)
    style = random.choices(("inline", "beside", "below", "above"), (8, 8, 5, 1))[0]
    colon = ":" if chance({"inline": 0.9, "beside": 0.65, "below": 0.3, "above": 0}[style]) else ""
    capitals, columns, pitch = chance(0.5), random.choice((1, 2)), random.uniform(1.6, 3.2)
    step = 1.3 * canvas.size
    drop = step * random.choice((1, 1, 1.5, 2.1))
    truth: Json = dict.fromkeys(name for _, name in chosen[3:])
    for index, (kind, name) in enumerate(chosen[:12]):
        value = {
            "text": say.person() if chance(0.5) else say.goods()[:24],
            "number": say.code(),
            "date": f"{random.randint(1, 12)}/{random.randint(13, 28)}/98",
        }[kind]
        value = "" if chance(0.05) else value.upper() if chance(0.1) else value
        label = (
            name
            if chance(0.85)
            else say.pick("{} of Applicant|Current {}|{} (if any)").format(name)
        )
        if label == name and chance(0.1):
            label = name.removesuffix(" Number").removesuffix(" Code").removesuffix(" No")
        value = "N/A" if value and chance(0.04) else value
        # Ticks, initials and stamps run into the answers of a scanned form.
        answer = value
        value += say.pick("v| A. C.| OK") if value and is_scan and chance(0.05) else ""
        line = Line(
            (label.upper() if capitals else label) + colon, bold=not is_scan and not capitals
        )
        x = 50 + 270 * (index % columns)
        if style in ("inline", "beside"):
            start = x + canvas.width(line.text) + (3 if style == "inline" else 12)
            start = max(start, x + random.choice((110, 130))) if style == "beside" else start
            canvas.put(Line(value), start, y + random.uniform(-3, 1) * is_scan)
        else:
            canvas.put(
                Line(value), x + random.uniform(0, 12), y + (drop if style == "below" else -step)
            )
        canvas.put(line, x, y)
        if name in truth:
            truth[name] = answer or None
        if index % columns == columns - 1:
            y += pitch * canvas.size + drop * (style in ("below", "above"))
            if chance(0.15):
                y = canvas.put(Line(say.pick(WORDINGS["forms"]["noise"])), 50, y) + 2 * step
    fields = [{"name": name, "type": "text"} for name in truth]
    for field in random.sample(fields, 1):
        # A name that is printed nowhere, with a description that holds the label.
        name = field["name"]
        field |= {"name": "entry", "description": f"The {name} that the applicant has filled in"}
        truth["entry"] = truth.pop(name)
    return Sample("forms", [canvas.scanned() if is_scan else canvas.page], truth, fields)
