"""Holds what Alfred reported against what the API did. Pure, and blind to Alfred's database."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from alfred_shared.contracts.messages.public import WAITING, DeadLetter, Result
from bench.chaos.api import Call, Trouble
from bench.chaos.cases import KEYED, Case, Fate
from bench.chaos.scenarios import API, DATABASE, EXECUTOR, LEASE_SECONDS, TIMEOUT_SECONDS, Blow

UNKNOWN = "outcome_unknown"
_STOPPED = (Fate.CANCELLED, Fate.RETRIED, Fate.INTERRUPTED)
_MAY_BE_SENT = (Fate.RULE, Fate.APPROVED, Fate.REFUSED, *_STOPPED)
# From a call's arrival until its outcome must be recorded: the lease, doubled for a busy machine.
_RECORDING_SECONDS = 2 * LEASE_SECONDS
_NOT_SENT = ("not_sent", "api_unreachable", "api_rate_limited")
_ENDS: dict[Fate, tuple[str, ...]] = {
    Fate.RULE: ("succeeded",),
    Fate.APPROVED: ("succeeded",),
    Fate.REJECTED: ("rejected",),
    Fate.IGNORED: WAITING,
    Fate.REFUSED: ("failed",),
    Fate.CANCELLED: ("cancelled", "succeeded"),
    Fate.RETRIED: ("succeeded",),
    Fate.INTERRUPTED: ("succeeded",),
    Fate.INVALID: ("failed",),
}


class Rule(StrEnum):
    LOST = "a request has no result"
    WRONG_END = "a request did not end as it should"
    CONTRADICTION = "a final result was taken back"
    TWICE = "a bill was written twice"
    RESENT = "a write in doubt was sent again without its key"
    UNAPPROVED = "a bill was sent unapproved"
    SENT_CANCELLED = "a bill was sent though its run was cancelled"
    WRONG_VALUES = "a bill was sent with wrong values"
    NOT_WRITTEN = "a request succeeded, but its bill was not written"
    UNREPORTED = "a bill was written, but no result says that it may have been"
    NEEDLESS_DOUBT = "an outcome is unknown, though no fault hit its send"
    DEAD_LETTER = "a good message was dead-lettered"
    SERVICE = "a service did not recover"


class Excuse(StrEnum):
    API = "the API misbehaved on its call"
    SENDER = "its sender was hit just after the call arrived"
    UNSENT = "an executor or the database was hit after its release, and that call never arrived"


@dataclass(frozen=True)
class Violation:
    rule: Rule
    detail: str


@dataclass(frozen=True)
class Strike:
    """A fault as it happened."""

    blow: Blow
    target: str
    victim: str
    start: float
    end: float

    def within(self, start: float, end: float) -> bool:
        return self.start <= end and start <= self.end


@dataclass(frozen=True)
class Evidence:
    cases: Sequence[Case]
    calls: Sequence[Call]
    results: Mapping[str, Sequence[Result]]
    """All that the results topic holds, by request."""
    approvals: Mapping[str, float]
    """When a person began to approve, by request."""
    dead_letters: Sequence[DeadLetter] = ()
    strikes: Sequence[Strike] = ()
    mishaps: Sequence[str] = ()
    """Replicas that ended, hung or stayed behind by themselves."""


@dataclass(frozen=True)
class Booking:
    """One invoice at one API: the requests to book it, and the calls that arrived."""

    cases: list[Case]
    calls: list[Call]

    @property
    def name(self) -> str:
        return " and ".join(case.id for case in self.cases) or self.calls[0].number


def latest(results: Sequence[Result]) -> Result:
    return max(results, key=lambda result: result.revision)


def judge(evidence: Evidence) -> list[Violation]:
    found = [Violation(Rule.SERVICE, mishap) for mishap in evidence.mishaps]
    found += _judge_dead_letters(evidence)
    for booking in bookings(evidence):
        broken = [*_judge_calls(booking, evidence), *_judge_results(booking, evidence)]
        found += (Violation(rule, f"{booking.name}: {detail}") for rule, detail in broken)
    return found


def bookings(evidence: Evidence) -> list[Booking]:
    found: defaultdict[tuple[str, str], Booking] = defaultdict(lambda: Booking([], []))
    for case in evidence.cases:
        found[case.api, case.number].cases.append(case)
    for call in evidence.calls:
        found[call.api, call.number].calls.append(call)
    return list(found.values())


def excuse(result: Result, calls: Sequence[Call], strikes: Sequence[Strike]) -> Excuse | None:
    """The fault that makes an unknown outcome honest, if there is one."""
    # A call that was throttled is known not to have been carried out.
    heard = [call for call in calls if call.trouble is not Trouble.THROTTLE]
    if any(call.trouble for call in heard) or any(_api_stood_still(c, strikes) for c in calls):
        return Excuse.API
    outages = [strike for strike in strikes if strike.target == DATABASE]
    # An orderly shutdown finishes its writes, provided that it can record them.
    hits = [
        strike
        for strike in strikes
        if strike.target == EXECUTOR
        and (
            strike.blow in (Blow.KILL, Blow.FREEZE)
            or (
                strike.blow is Blow.STOP
                and any(o.within(strike.start, strike.end) for o in outages)
            )
        )
    ]
    for call in heard:
        recorded_by = _with_outages(call.at, call.at + _RECORDING_SECONDS, outages)
        if any(hit.victim == call.sender and hit.within(call.at, recorded_by) for hit in hits):
            return Excuse.SENDER
    # Under a key, the calls that arrived may all have followed the one that did not.
    if all(call.key for call in heard) and _since_release(result, [*hits, *outages]):
        return Excuse.UNSENT
    return None


def _api_stood_still(call: Call, strikes: Sequence[Strike]) -> bool:
    """A call that arrives during a standstill is logged after it."""
    around = call.at - TIMEOUT_SECONDS, call.at + TIMEOUT_SECONDS
    return any(strike.target == API and strike.within(*around) for strike in strikes)


def _since_release(result: Result, strikes: Sequence[Strike]) -> bool:
    released = [entry.at for entry in result.audit if entry.event == "released"]
    return bool(released) and any(s.within(released[0], result.audit[-1].at) for s in strikes)


def _suspends_senders(strike: Strike) -> bool:
    return strike.target == DATABASE or (strike.blow, strike.target) == (Blow.FREEZE, EXECUTOR)


def _with_outages(start: float, end: float, outages: Sequence[Strike]) -> float:
    """An outcome lives only in its sender's memory for as long as the database is down."""
    for outage in sorted(outages, key=lambda strike: strike.start):
        if outage.within(start, end):
            end = max(end, outage.end + _RECORDING_SECONDS)
    return end


def _judge_dead_letters(evidence: Evidence) -> Iterator[Violation]:
    malformed = {case.id for case in evidence.cases if case.fate is Fate.MALFORMED}
    for letter in evidence.dead_letters:
        if letter.key not in malformed:
            detail = f"{letter.key} on {letter.source_topic}: {letter.error.code}"
            yield Violation(Rule.DEAD_LETTER, detail)
    for name in sorted(malformed - {letter.key for letter in evidence.dead_letters}):
        yield Violation(Rule.LOST, f"{name}: it is malformed, but no dead letter")


def _judge_calls(booking: Booking, evidence: Evidence) -> Iterator[tuple[Rule, str]]:
    if not booking.calls:
        return
    if not booking.cases:
        yield Rule.UNAPPROVED, "nobody asked for it"
        return
    case, first = booking.cases[0], booking.calls[0]
    approved = case.id in evidence.approvals and evidence.approvals[case.id] <= first.at
    if case.fate not in _MAY_BE_SENT or (case.fate is Fate.APPROVED and not approved):
        yield Rule.UNAPPROVED, f"it was to be {case.fate}"
    if wrong := [call.body for call in booking.calls if call.body != case.bill]:
        yield Rule.WRONG_VALUES, f"{wrong[0]} in place of {case.bill}"
    heard = [call for call in booking.calls if call.trouble is not Trouble.THROTTLE]
    if (written := sum(call.written for call in heard)) > 1:
        yield Rule.TWICE, f"{written} times"
    elif len(heard) > 1 and (heard[0].key is None or len({call.key for call in heard}) > 1):
        yield Rule.RESENT, f"{len(heard)} calls"


def _judge_results(booking: Booking, evidence: Evidence) -> Iterator[tuple[Rule, str]]:
    cases = [case for case in booking.cases if case.fate is not Fate.MALFORMED]
    if not cases:
        return
    histories = [evidence.results.get(case.id, ()) for case in cases]
    if not all(histories):
        yield Rule.LOST, "nothing on the results topic"
        return
    for history in histories:
        if not _is_consistent(history):
            yield Rule.CONTRADICTION, str(sorted({(r.revision, r.status) for r in history}))
        if len(histories) == 1 and (sent := _sent_while_cancelled(history, booking.calls)):
            yield Rule.SENT_CANCELLED, f"{sent} calls"
    ends = [latest(history) for history in histories]
    # Of twins, one stands for the invoice, and the other must name it or have failed before it.
    end, *twins = sorted(ends, key=lambda r: (r.status == "duplicate", r.status == "failed"))
    for failed in (twin for twin in twins if twin.status == "failed"):
        yield from _judge_end(cases[0], failed, (), evidence.strikes)
    twins = [twin for twin in twins if twin.status != "failed"]
    if any((twin.status, twin.duplicate_of) != ("duplicate", end.request_id) for twin in twins):
        yield Rule.WRONG_END, f"twins ended {[result.status for result in ends]}"
    yield from _judge_end(cases[0], end, booking.calls, evidence.strikes)


def _retries(result: Result) -> list[float]:
    return [entry.at for entry in result.audit if entry.event == "retried"]


def _sent_while_cancelled(history: Sequence[Result], calls: Sequence[Call]) -> int:
    """Count the calls, 429s aside, that arrived before the last cancellation was retried."""
    if not (cancelled := [result for result in history if result.status == "cancelled"]):
        return 0
    later = _retries(latest(history))[len(_retries(latest(cancelled))) :]
    until = min(later, default=math.inf)
    return sum(call.at < until and call.trouble is not Trouble.THROTTLE for call in calls)


def _is_consistent(history: Sequence[Result]) -> bool:
    last = latest(history)
    return all(
        result.status == last.status
        or (result.revision < last.revision and result.status in (*WAITING, UNKNOWN))
        or (len(_retries(result)) < len(_retries(last)) and result.retryable)
        for result in history
    )


def _judge_end(
    case: Case, end: Result, calls: Sequence[Call], strikes: Sequence[Strike]
) -> Iterator[tuple[Rule, str]]:
    said = f"{end.status} ({end.error.code})" if end.error else end.status
    written = any(call.written for call in calls)
    if end.status == "succeeded" and not written:
        yield Rule.NOT_WRITTEN, f"{len(calls)} calls arrived"
    if written and end.status not in ("succeeded", UNKNOWN):
        yield Rule.UNREPORTED, said
    # A key settles every doubt, unless the API refuses: that says nothing of the earlier call.
    # A cancellation ends the resends.
    unsettled = case.fate is Fate.REFUSED or (end.error and end.error.code == "cancelled")
    may_doubt = case.fate in _MAY_BE_SENT and (case.api != KEYED or unsettled)
    # A sender that lost its claim while it could not go on may still report that it did not write.
    unsent = end.status == "failed" and end.error is not None and end.error.code in _NOT_SENT
    if unsent and may_doubt:
        if not _since_release(end, [s for s in strikes if _suspends_senders(s)]):
            yield Rule.WRONG_END, f"{said}, though no sender was held up"
    elif end.status == UNKNOWN and may_doubt:
        if not excuse(end, calls, strikes):
            yield Rule.NEEDLESS_DOUBT, said
    elif end.status not in _ENDS[case.fate]:
        yield Rule.WRONG_END, f"{said}, though it was to be {case.fate} at the {case.api} API"
