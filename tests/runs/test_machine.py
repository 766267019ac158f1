"""The pure machine, under any order of replies, repeats and decisions."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_operator.machine.advance import Decided, Requested, advance
from alfred_operator.machine.recovery import WriteUnderWay
from alfred_operator.machine.result import result_of
from alfred_operator.machine.state import Run
from alfred_operator.machine.transition import Move, World
from alfred_shared.config.access import TOPIC, Actor
from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.calls import Endpoint
from alfred_shared.contracts.decisions import (
    Answer,
    Approve,
    Cancel,
    Reject,
    Resume,
    Retry,
    Settle,
    Skip,
    Start,
)
from alfred_shared.contracts.fields import Document, WantedField, stated
from alfred_shared.contracts.mapping import Mapped, MappingDecision
from alfred_shared.contracts.messages import commands, replies
from alfred_shared.contracts.routes import Route, RouteCall
from alfred_shared.errors import Refused

BOSS = Actor(name="boss", roles=("approver",))
WORLD = World(now=1.0, profiles={"api": Profile(spec="spec.json", operations=["book"])})
ROUTE = Route(
    api="api",
    name="book",
    base_url="http://127.0.0.1:1",
    wanted=(WantedField(name="total_amount", type="number"),),
    calls=tuple(
        RouteCall(
            name=name,
            endpoint=Endpoint(operation_id=name, method="POST", path=f"/{name}"),
            write=True,
            schemas={"body": "0" * 64},
        )
        for name in ("bill", "payment")
    ),
)
START = Start(operation="book", documents=(Document(name="a", sha256="a" * 64, size=1),))


def reply_to(command, outcome="succeeded"):
    ids = command.ids()
    match command:
        case commands.PlanStep():
            return replies.StepPlanned(**ids, route=ROUTE)
        case commands.ExtractFields():
            return replies.FieldsExtracted(**ids, fields={"total_amount": stated("5", "layout")})
        case commands.MapFields():
            total = command.fields["total_amount"].value
            decision = MappingDecision(
                pointer="/total", value=total, source="document", rule="name", confidence=1
            )
            mapped = Mapped(body={"total": total}, valid=True, decisions=(decision,))
            return replies.FieldsMapped(**ids, targets=dict.fromkeys(command.targets, mapped))
        case commands.ReviewWrite():
            return replies.WriteReviewed(**ids)
    return replies.CallFinished(**ids, outcome=outcome)


class Simulation:
    def __init__(self):
        self.run = advance(None, Requested("r", "c", TOPIC, START), WORLD).run
        self.delivered, self.approved = [], set()
        self.sent = {}
        """By command id: the call, and what is known of it."""

    def event(self, action):
        pending = self.run.pending
        match action:
            case "succeeded" | "failed" | "outcome_unknown" if pending:
                return reply_to(pending, action)
            case "crash" if pending:
                return replies.CommandFailed(**pending.ids(), error=Error(code="x", message="x"))
            case int() if self.delivered:
                return self.delivered[action % len(self.delivered)]
            case "approve":
                return Decided(BOSS, Approve(plan_hash=self.run.step.plan_hash or ""))
            case "correct":
                values = {"/@fields/total_amount": self.run.revision}
                return Decided(BOSS, Answer(values=values))
            case Reject() | Resume() | Settle() | Cancel() | Retry() | Skip():
                return Decided(BOSS, action)
        return None

    def act(self, action):
        event, before = self.event(action), self.run.model_dump_json()
        try:
            move = event and self.advance(event)
        except Refused:
            move = None
        assert self.run.model_dump_json() == before
        if isinstance(action, int):
            assert move is None, "a repeated reply changes nothing"
        if move is None:
            return
        self.learn(event)
        self.run = Run.model_validate_json(move.run.model_dump_json())
        if isinstance(command := self.run.pending, commands.ExecuteCall):
            assert self.run.step.plan_hash in self.approved
            assert self.run.step.claim
            assert command.call.endpoint.path not in self.possibly_written()
            self.sent[command.command_id] = [command.call.endpoint.path, "outcome_unknown"]
        if self.run.status == "failed" or None in move.restated.values():
            assert self.possibly_written() == []
        if self.run.status == "succeeded":
            skipped = any(entry.event == "skipped" for entry in self.run.audit)
            assert self.possibly_written() == (["/bill"] if skipped else ["/bill", "/payment"])
        if self.run.status == "cancelled":
            assert "outcome_unknown" not in [outcome for _, outcome in self.sent.values()]
        assert result_of(Move(self.run, WORLD)).status == self.run.status

    def advance(self, event):
        try:
            return advance(self.run, event, WORLD)
        except WriteUnderWay as write:
            outcome = ("failed", "failed", "outcome_unknown")[self.run.revision % 3]
            stopped = reply_to(write.command, outcome).but(error=write.error)
            self.learn(stopped)
            return advance(self.run, event, replace(WORLD, stopped=stopped))

    def learn(self, event):
        match event:
            case Decided(decision=Approve(plan_hash=plan_hash)):
                self.approved.add(plan_hash)
            case Decided(decision=Settle(written=written)):
                list(self.sent.values())[-1][1] = "succeeded" if written else "failed"
            case replies.CallFinished():
                self.sent[event.command_id][1] = event.outcome
        if not isinstance(event, Decided):
            self.delivered.append(event)

    def possibly_written(self):
        return [path for path, outcome in self.sent.values() if outcome != "failed"]

    def reach_approval(self):
        while self.run.status == "running":
            self.act("succeeded")


ACTIONS = st.sampled_from(
    [
        *["succeeded"] * 6,
        *["approve"] * 3,
        *("failed", "outcome_unknown", "crash", "correct", 0, 1, 4, 5),
        *(Reject(), Resume(), Settle(written=True), Settle(written=False)),
        *(Cancel(), Retry(), Retry(), Skip()),
    ]
)


@settings(max_examples=300)
@given(st.lists(ACTIONS, min_size=8, max_size=40))
def test_no_call_is_unapproved_or_doubled_and_failed_means_not_written(actions):
    simulation = Simulation()
    simulation.reach_approval()
    for action in actions:
        simulation.act(action)


def test_a_late_outcome_settles_a_write_in_doubt_and_the_recipe_goes_on():
    simulation = Simulation()
    simulation.reach_approval()
    simulation.act("approve")
    first = simulation.run.pending
    simulation.act("outcome_unknown")
    assert simulation.run.status == "outcome_unknown"
    move = advance(simulation.run, reply_to(first), WORLD)
    assert move.run.pending.call.endpoint.path == "/payment"


def test_a_write_in_doubt_stays_so_when_its_api_is_no_longer_configured():
    simulation = Simulation()
    simulation.reach_approval()
    simulation.act("approve")
    reply = reply_to(simulation.run.pending, "outcome_unknown")
    move = advance(simulation.run, reply, World(now=2.0, profiles={}))
    assert (move.run.status, [*move.restated.values()]) == ("outcome_unknown", ["waiting"])


def test_a_late_success_after_a_dismissal_takes_the_claims_back_and_waits_for_a_person():
    simulation = Simulation()
    simulation.reach_approval()
    simulation.act("approve")
    first = simulation.run.pending
    simulation.act("outcome_unknown")
    simulation.act(Settle(written=False))
    assert advance(simulation.run, reply_to(first, "failed"), WORLD) is None
    move = advance(simulation.run, reply_to(first), WORLD)
    assert (move.run.resumable, move.run.pending) == (True, None)
    assert [*move.restated.values()] == ["waiting"]
    assert advance(move.run, reply_to(first), WORLD) is None
    resumed = advance(move.run, Decided(BOSS, Resume()), WORLD)
    assert resumed.run.pending.call.endpoint.path == "/payment"
