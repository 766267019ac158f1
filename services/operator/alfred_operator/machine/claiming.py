"""Takes a step's claim, and keeps its state in line with the step."""

from alfred_operator.machine.claims import Claim, Identity, OwnClaim, State
from alfred_operator.machine.identity import booking_calls, identity_of, summary
from alfred_operator.machine.state import Step
from alfred_operator.machine.transition import Move
from alfred_shared.contracts.mapping import Finding
from alfred_shared.contracts.messages.public import WAITING, Status
from alfred_shared.doctypes.trade.fingerprint import short_hash


def hash_of(identity: Identity) -> str:
    beside = {"order", "new_supplier", "accounts"}
    return short_hash(identity.model_dump(mode="json", exclude=beside, exclude_defaults=True))


def take_claim(move: Move, identity: Identity, state: State = "sending") -> None:
    step, run = move.step, move.run
    name = step.claim.id if step.claim else f"{run.id}#{run.issued}"
    step.claim = OwnClaim(id=name, state=state, identity=hash_of(identity))
    move.taken.append(Claim(name, run.id, state, move.world.now, identity, summary(move)))


def has_begun(step: Step) -> bool:
    """Return whether the step has written, or holds a claim to."""
    return bool(step.wrote() or (step.claim and step.claim.state != "dismissed"))


def hold(step: Step, finding: Finding) -> None:
    """Add a finding about another run's claim, and drop the approvals that lack it."""
    if finding not in (step.findings or ()):
        step.findings = (*(step.findings or ()), finding)
    step.approvals = tuple(each for each in step.approvals if finding in each.findings)


def follow_step(move: Move, status: Status) -> None:
    """Update the claim to match the step's new status."""
    step = move.step
    if step.claim is None:
        # Release 0.1.0 kept no claim for a write that was settled as not written.
        late = step.claims and step.wrote() and move.route.api in move.world.profiles
        if late and (identity := identity_of(move)) and (state := state_of(step, status)):
            take_claim(move, identity, state)
        return
    state = state_of(step, status)
    # A dismissed write stays on record until it turns up, or the step passes the check again.
    if state == step.claim.state or (step.claim.state == "dismissed" and not _written(step)):
        return
    move.restated[step.claim.id] = state
    step.claim = step.claim.but(state=state) if state else None


def state_of(step: Step, status: Status) -> State | None:
    """Return the state of the step's claim, or None if it has certainly booked nothing."""
    names = _booking_names(step)
    written = _written(step)
    # A step that succeeded lacks only calls whose condition does not hold, unless one was skipped.
    skipped = any(
        a.record.status == "skipped" for n, a in step.attempts.items() if _call(n) in names
    )
    # Of a call for each row, more rows may follow.
    by_row = any(name != _call(name) for name in step.attempts if _call(name) in names)
    if written and ((written == names and not by_row) or (status == "succeeded" and not skipped)):
        return "written"
    if not written and any(a.dismissed for name, a in step.attempts.items() if name in names):
        return "dismissed"
    if status == "running":
        return "sending"
    if status in (*WAITING, "outcome_unknown"):
        return "waiting"
    return "partial" if written else None


def _written(step: Step) -> set[str]:
    return _booking_names(step) & {_call(record.name) for record in step.wrote()}


def _call(name: str) -> str:
    """Return the name of a record's call, without the row of a call for each row."""
    return name.partition("/")[0]


def _booking_names(step: Step) -> set[str]:
    """Return no names for a step without a route: a retried one that is being planned anew."""
    return {call.name for call in booking_calls(step.route)} if step.route else set()
