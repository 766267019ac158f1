"""Restarts a step whose profile has changed since it was planned."""

from alfred_operator.machine.transition import Move
from alfred_shared.contracts.base_model import digest

_READ_WHEN_NEEDED = {
    "auth", "auto_approve", "documents", "ignore", "operations", "rate_limit", "timeout"
}  # fmt: skip


def refresh(move: Move) -> None:
    """Discard what was derived from the old profile, and keep what people typed.

    Approvals stay, and count only if the same plan comes out with no new finding.
    """
    step = move.step
    if step.route is None or all(call.name in step.attempts for call in step.route.calls):
        return
    policies = (move.profile.policy(call.endpoint.operation_id) for call in step.route.calls)
    settings = [
        move.profile.model_dump_json(exclude=_READ_WHEN_NEEDED, exclude_defaults=True),
        *(policy.model_dump_json(exclude={"roles"}, exclude_defaults=True) for policy in policies),
    ]
    before, step.profile = step.profile, (move.tenant, digest(settings))
    # A step that is under way and has no digest was stored by release 0.1.0.
    if before == step.profile or (before is None and step.mapped is None):
        return
    step.mapped = step.findings = step.plan_hash = None
    if before is not None:
        move.note("profile_changed")
    if step.attempts:
        return  # What was written used the route and the records as they are.
    same_books = before is None or before[0] == move.tenant
    step.lookups = {
        name: found for name, found in step.lookups.items() if found.by_person and same_books
    }
    if step.tool_call is None:
        typed = {name: f for name, f in (step.fields or {}).items() if f.by_person}
        step.kept_fields = step.kept_fields | typed
        step.operation = f"{step.route.api}:{step.route.name}"
        step.route = step.fields = step.parties_blob = step.profile = None
