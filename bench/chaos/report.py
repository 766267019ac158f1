"""What happened in a run, in counts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from alfred.compose import PIPELINE
from bench.chaos.judge import UNKNOWN, Evidence, Violation, bookings, excuse, latest

_EXAMPLES = 5


def report(evidence: Evidence, violations: Sequence[Violation]) -> str:
    cases, calls, results = evidence.cases, evidence.calls, evidence.results
    ends = {name: latest(history) for name, history in results.items()}
    unknown = [
        excuse(ends[case.id], booking.calls, evidence.strikes) or "no cause"
        for booking in bookings(evidence)
        for case in booking.cases
        if case.id in ends and ends[case.id].status == UNKNOWN
    ]
    settled = sum(
        ends[name].status != UNKNOWN and any(result.status == UNKNOWN for result in history)
        for name, history in results.items()
    )
    faults = (
        f"{strike.blow} {'a replica' if strike.target in PIPELINE else strike.target}"
        for strike in evidence.strikes
    )
    lines = [
        *_table(f"Requests ({sum(c.repeated for c in cases)} sent twice)", (c.fate for c in cases)),
        *_table("Faults", faults),
        *_table(
            f"Calls at the API ({sum(call.written for call in calls)} wrote a bill)",
            (call.trouble or "no trouble" for call in calls),
        ),
        *_table("Results", (f"{c.api}: {ends[c.id].status}" for c in cases if c.id in ends)),
        *_table(f"Unknown outcomes ({settled} more were settled by a late outcome)", unknown),
        *_table("Cancellations", _cancellations(evidence)),
        *_table("Dead letters", (letter.error.code for letter in evidence.dead_letters)),
        *_table("Violations", (violation.rule for violation in violations)),
    ]
    for rule in dict.fromkeys(violation.rule for violation in violations):
        examples = [violation for violation in violations if violation.rule is rule][:_EXAMPLES]
        lines += (f"{rule}: {violation.detail}" for violation in examples)
    return "\n".join(lines)


def _cancellations(evidence: Evidence) -> Iterator[str]:
    """Yield when each cancellation that took effect came, and how its run ended."""
    for history in evidence.results.values():
        end = latest(history)
        events = [entry.event for entry in end.audit]
        if "withdrawn" in events:
            released = "released" in events[: events.index("withdrawn")]
            yield f"{'after' if released else 'before'} the release, in the end {end.status}"


def _table(title: str, items: Iterable[str]) -> list[str]:
    counts = Counter(items)
    rows = (f"{count:>7}  {item}" for item, count in sorted(counts.items()))
    return [f"{title}: {counts.total()}", *rows]
