"""Says how much of the quarter was booked untouched, and why the rest stopped."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from bench.month.firm import Outcome
from bench.month.person import reasons
from bench.month.quarter import COPY, Post

GOAL = 0.95


def counted(outcome: Outcome) -> list[Post]:
    """Return the bookable documents of the second and third month."""
    return [each for each in outcome.post if each.is_bookable and each.arrives.month > 1]


def untouched(outcome: Outcome, post: Sequence[Post]) -> int:
    return sum(outcome.first[each.serial].status == "succeeded" for each in post)


def report(outcome: Outcome) -> str:
    return "\n".join(_lines(outcome))


def _lines(outcome: Outcome) -> Iterator[str]:
    post, later = outcome.post, counted(outcome)
    groups: dict[str, Callable[[Post], object]] = {
        "Months 2 and 3": lambda each: True,
        "- text PDFs": lambda each: each.supplier.form == "pdf",
        "- e-invoices": lambda each: each.supplier.form not in ("pdf", "scan"),
        "- scans": lambda each: each.supplier.form == "scan",
        "- credit notes": lambda each: each.kind == "credit_note",
        "- reverse charge": lambda each: each.supplier.says_reverse_charge,
        "- foreign currency": lambda each: each.invoice.currency != "EUR",
        "- held-out layouts": lambda each: (
            each.supplier.layout.held_out and each.supplier.form in ("pdf", "scan")
        ),
    }
    rows = {"Month 1": [each for each in post if each.is_bookable and each not in later]}
    rows |= {name: list(filter(belongs, later)) for name, belongs in groups.items()}
    yield from ("|  | Bookable | Untouched |", "| --- | --- | --- |")
    for name, own in rows.items():
        if own:
            done = untouched(outcome, own)
            yield f"| {name} | {len(own)} | {done} ({done / len(own):.1%}) |"

    yield "\nWhy the others of months 2 and 3 stopped (a document can have several causes):"
    firsts = (outcome.first[each.serial] for each in later)
    causes = Counter(
        why for first in firsts if first.status != "succeeded" for why in reasons(first)
    )
    yield from (f"{count:4}  {why}" for why, count in causes.most_common())

    yield ""
    for name, is_copy in (("Resent copies", True), ("Other documents", False)):
        own = [each for each in post if not each.is_bookable and (each.kind == COPY) == is_copy]
        ends = Counter(outcome.first[each.serial].status for each in own)
        yield f"{name}: {', '.join(f'{count} {status}' for status, count in ends.most_common())}."
    for each in post:
        last = outcome.last[each.serial]
        if each.is_bookable != (last.status == "succeeded"):
            yield f"Mail {each.serial} ({each.kind}) ended {last.status}: {last.feedback}"
    yield f"{len(post)} mails in {outcome.seconds:.0f} s, with {outcome.kills} kills of the intake."
    yield from outcome.faults or ["The ledger matches the truth to the cent."]
