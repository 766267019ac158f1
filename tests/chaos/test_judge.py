"""The judge passes an honest history, and names the rule that any other one breaks."""

import pytest

from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.messages.public import AuditEntry, DeadLetter, Result
from bench.chaos.api import Call, Trouble
from bench.chaos.cases import KEYED, UNKEYED, Case, Fate
from bench.chaos.judge import UNKNOWN, Evidence, Rule, Strike, judge
from bench.chaos.scenarios import Blow

BILL = {"invoiceNumber": "R1", "total": 10.5}
RELEASED, SENT, ENDED = 90, 100, 200


def call(*, written=True, trouble=None, key=None, body=BILL, api=UNKEYED):
    return Call(SENT, KEYED if key else api, "executor-1", body, key, trouble, written)


def result(status, revision=9, *, request_id="a", code=None, **members):
    audit = [AuditEntry(at=at, event=e, by="") for at, e in [(RELEASED, "released"), (ENDED, "")]]
    error = code and Error(code=code, message="")
    ids = {"request_id": request_id, "correlation_id": request_id}
    return Result(**ids, status=status, revision=revision, audit=audit, error=error, **members)


def strike(blow, victim, start, end=None):
    return Strike(blow, victim.partition("-")[0], victim, start, end or start)


def letter(key):
    place = {"source_topic": "t", "partition": 0, "offset": 0, "service": "s", "at": 0}
    error = Error(code="any", message="")
    return DeadLetter(request_id="x", correlation_id="x", key=key, error=error, **place)


def history(results, calls=(), fate=Fate.RULE, api=UNKEYED, ids="a", approvals=None, **rest):
    results = [result(each) if isinstance(each, str) else each for each in results]
    by_id = {name: [each for each in results if each.request_id == name] for name in ids}
    cases = [Case(name, api, fate, BILL) for name in ids]
    return Evidence(cases, calls, by_id, approvals or {}, **rest)


def broken(evidence):
    return {violation.rule for violation in judge(evidence)}


THROTTLED = call(written=False, trouble=Trouble.THROTTLE)
DUPLICATE = result("duplicate", request_id="b", duplicate_of="a")
HONEST = {
    "booked": history(["succeeded", "succeeded"], [call()]),
    "after a 429": history(["succeeded"], [THROTTLED, call()]),
    "resent under its key": history(
        ["succeeded"],
        [call(key="k", trouble=Trouble.HANG_UP), call(key="k", written=False)],
        api=KEYED,
    ),
    "approved first": history(
        ["succeeded", result("needs_approval", 4)],
        [call()],
        fate=Fate.APPROVED,
        approvals={"a": SENT - 1},
    ),
    "settled late": history([result(UNKNOWN, 8), "succeeded"], [call()]),
    "rejected": history(["rejected"], fate=Fate.REJECTED),
    "never decided": history(["needs_approval"], fate=Fate.IGNORED),
    "refused": history(["failed"], [call(written=False)], fate=Fate.REFUSED),
    "invalid": history(["failed"], fate=Fate.INVALID),
    "malformed": history([], fate=Fate.MALFORMED, dead_letters=[letter("a")]),
    "twins": history(["succeeded", DUPLICATE], [call()], ids="ab"),
    "frozen while it was connecting": history(
        [result("failed", code="api_unreachable")],
        strikes=[strike(Blow.FREEZE, "executor-1", 95, 105)],
    ),
    "frozen before it could send": history(
        [result("failed", code="not_sent")],
        strikes=[strike(Blow.FREEZE, "executor-1", 95, 105)],
    ),
}
DISHONEST = [
    (Rule.LOST, history([])),
    (Rule.LOST, history([], fate=Fate.MALFORMED)),
    (Rule.LOST, history(["succeeded"], [call()], ids="ab")),
    (Rule.TWICE, history(["succeeded"], [call(), call()])),
    (Rule.TWICE, history(["succeeded"], [call(key="k"), call(key="l")], api=KEYED)),
    (Rule.RESENT, history(["succeeded"], [call(written=False), call()])),
    (Rule.UNAPPROVED, history(["succeeded"], [call()], fate=Fate.APPROVED)),
    (
        Rule.UNAPPROVED,
        history(["succeeded"], [call()], fate=Fate.APPROVED, approvals={"a": SENT + 1}),
    ),
    (Rule.UNAPPROVED, history(["rejected"], [THROTTLED], fate=Fate.REJECTED)),
    (Rule.UNAPPROVED, history(["succeeded"], [call(), call(api=KEYED)])),
    (Rule.WRONG_VALUES, history(["succeeded"], [call(body=BILL | {"total": 105})])),
    (Rule.NOT_WRITTEN, history(["succeeded"], [THROTTLED])),
    (Rule.UNREPORTED, history(["failed"], [call()], fate=Fate.REFUSED)),
    (Rule.CONTRADICTION, history([result("failed", 8), "succeeded"], [call()])),
    (Rule.CONTRADICTION, history(["succeeded", UNKNOWN], [call()])),
    (Rule.WRONG_END, history(["failed"])),
    (Rule.WRONG_END, history([result("failed", code="not_sent")])),
    (Rule.WRONG_END, history(["duplicate"])),
    (Rule.WRONG_END, history(["needs_approval"], fate=Fate.APPROVED, approvals={"a": 1})),
    (Rule.WRONG_END, history([UNKNOWN], [call(key="k", trouble="any")], api=KEYED)),
    (
        Rule.WRONG_END,
        history(["succeeded", result("succeeded", request_id="b")], [call()], ids="ab"),
    ),
    (Rule.DEAD_LETTER, history(["succeeded"], [call()], dead_letters=[letter("a")])),
    (Rule.SERVICE, history(["succeeded"], [call()], mishaps=["mapper-1 hangs"])),
]
OUTAGE = strike(Blow.KILL, "database", SENT + 1, SENT + 30)
DOUBTS = {
    "the API hung up": (True, [call(trouble=Trouble.HANG_UP)], []),
    "the API stood still": (True, [call()], [strike(Blow.FREEZE, "api", SENT - 4, SENT - 1)]),
    "the API stood still earlier": (False, [call()], [strike(Blow.FREEZE, "api", 80, 90)]),
    "no fault": (False, [call()], []),
    "only a 429": (False, [THROTTLED], []),
    "its sender was killed": (True, [call()], [strike(Blow.KILL, "executor-1", SENT + 1)]),
    "its sender was frozen": (True, [call()], [strike(Blow.FREEZE, "executor-1", 95, 105)]),
    "another executor was killed": (False, [call()], [strike(Blow.KILL, "executor-2", SENT + 1)]),
    "killed before it sent": (False, [call()], [strike(Blow.KILL, "executor-1", SENT - 2)]),
    "killed long afterwards": (False, [call()], [strike(Blow.KILL, "executor-1", SENT + 20)]),
    "its sender shut down": (False, [call()], [strike(Blow.STOP, "executor-1", SENT + 1)]),
    "only the database was down": (False, [call()], [OUTAGE]),
    "killed during that outage": (True, [call()], [OUTAGE, strike(Blow.KILL, "executor-1", 120)]),
    "shut down during that outage": (
        True,
        [call()],
        [OUTAGE, strike(Blow.STOP, "executor-1", 120)],
    ),
    "no call, an executor killed": (True, [], [strike(Blow.KILL, "executor-2", SENT)]),
    "no call, killed before the release": (False, [], [strike(Blow.KILL, "executor-2", 80)]),
    "no call, an operator killed": (False, [], [strike(Blow.KILL, "operator-1", SENT)]),
    "no call, the broker killed": (False, [], [strike(Blow.KILL, "broker", SENT)]),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_history_passes(name):
    assert broken(HONEST[name]) == set()


@pytest.mark.parametrize(("rule", "evidence"), DISHONEST, ids=[rule.name for rule, _ in DISHONEST])
def test_each_broken_guarantee_is_named(rule, evidence):
    assert broken(evidence) == {rule}


@pytest.mark.parametrize("name", DOUBTS)
def test_an_unknown_outcome_needs_a_fault_on_its_own_send(name):
    excused, calls, strikes = DOUBTS[name]
    assert broken(history([UNKNOWN], calls, strikes=strikes)) == (
        set() if excused else {Rule.NEEDLESS_DOUBT}
    )


def test_a_cancelled_bill_may_arrive_only_after_its_retry():
    def retried(at):
        end = result("succeeded")
        end = end.but(audit=(*end.audit, AuditEntry(at=at, event="retried", by="")))
        return history([result("cancelled", 5, retryable=True), end], [call()], Fate.RETRIED)

    assert broken(retried(SENT - 1)) == set()
    assert broken(retried(SENT + 1)) == {Rule.SENT_CANCELLED}
    assert broken(history(["cancelled"], [THROTTLED], Fate.CANCELLED)) == set()
    assert Rule.SENT_CANCELLED in broken(history(["cancelled"], [call()], Fate.CANCELLED))
    assert broken(history(["cancelled"], [], Fate.INTERRUPTED)) == {Rule.WRONG_END}
