"""When the best operation is clear enough to take without asking."""

from collections.abc import Sequence

from alfred_operator.routing.intents import Step
from alfred_operator.routing.lexicon import Term
from alfred_operator.routing.operation_terms import View
from alfred_operator.routing.operations import Operation
from alfred_operator.routing.ranking import Fit

_SURE_OF_READ, _SURE_OF_WRITE = 0.75, 0.8
# Degrees of the measures in `Evidence`.
_SOME, _HALF, _MOST, _NEARLY_ALL = 0.4, 0.55, 0.7, 0.8
_OVER_ONE_NAME = 1.5
_CREATING = frozenset(
    {"book", "register", "generate", "place", "schedule", "start", "report", "upload"}
)
"""Verbs that any creation carries out, unlike "pay" or "send"."""


def choose(steps: Sequence[Step], rankings: Sequence[Sequence[Fit]]) -> Operation | None:
    """None also for several steps, since one call would do only a part of what was asked."""
    if not all(rankings) or len({fits[0].view.operation.id for fits in rankings}) > 1:
        return None
    # "Stop it, then remove it" is two calls, even if one operation comes nearest to both.
    if any(fits[0].evidence.action < _MOST for fits in rankings):
        return None
    step, fits = steps[0], rankings[0]
    best, operation = fits[0], fits[0].view.operation
    chance = sum(fit.chance for fit in fits if _interchangeable(best, fit))
    if chance < (_SURE_OF_WRITE if operation.writes else _SURE_OF_READ):
        return None
    if "read" in best.view.kinds:
        return operation if _answers(step, best) else None
    return operation if _is_plain_order(step, best) and _does_as_told(step, best) else None


def _interchangeable(best: Fit, other: Fit) -> bool:
    """Some APIs create by both PUT and POST, or update by both PUT and PATCH."""
    ours, theirs = best.view, other.view
    return other is best or (
        (theirs.operation.path == ours.operation.path or _is_nested_alias(theirs, ours))
        and theirs.operation.recipe == ours.operation.recipe
        and min(other.evidence.action, best.evidence.action) >= _NEARLY_ALL
    )


def _is_nested_alias(nested: View, view: View) -> bool:
    """As `/customers/{id}/subscriptions/{id}` is of `/subscriptions/{id}`."""
    same = (nested.head, nested.qualifiers, nested.kinds) == (
        view.head,
        view.qualifiers,
        view.kinds,
    )
    return same and nested.item and view.item and bool(nested.parents) and not view.parents


def _answers(step: Step, fit: Fit) -> bool:
    """A read that has no place for Jane does not answer "Jane's latest order"."""
    view, evidence = fit.view, fit.evidence
    if evidence.name_unused and not view.filters_by_name:
        return False
    if not step.reads and evidence.unexplained > _SOME:
        return False
    if step.called and view.needs and not evidence.called_fits:
        return False
    return not view.operation.writes or min(evidence.words, evidence.named) >= _HALF


def _is_plain_order(step: Step, fit: Fit) -> bool:
    """The intent orders a change to this kind of record, and to as many."""
    view, evidence = fit.view, fit.evidence
    other_record = evidence.numbered_misfits > _NEARLY_ALL and view.needs
    deletes_all = "delete" in view.kinds and view.plural and not step.many
    # "Take Ben out of group 4" must not delete the group.
    deletes_container = "delete" in view.kinds and evidence.on_container > _HALF
    # "Restart server 7" must not reach `/servers/7/destroy-with-backups/retry`.
    elsewhere = evidence.unsaid_qualifiers > _OVER_ONE_NAME
    misfits = (other_record, elsewhere, evidence.many_misfits, evidence.changes_new)
    doubtful = deletes_all or deletes_container or any(misfits)
    return step.ordered and evidence.named >= _HALF and evidence.words >= _SOME and not doubtful


def _does_as_told(step: Step, fit: Fit) -> bool:
    kinds, evidence = fit.view.kinds, fit.evidence
    verb = step.verb if step.verb and not step.verb.generic else None
    has_object = all(_has(term, step, fit) for term in step.focus[-1:])
    if verb and "act" in kinds:
        # "Cancel the refund of order 7" must not cancel the order.
        return evidence.verb >= _HALF and has_object
    if "update" in kinds and step.actions.get("update", 0) > _NEARLY_ALL:
        return step.has_id or has_object
    if kinds.get("create", 0) >= _MOST:
        # "Pay this invoice" must not create one.
        if verb and evidence.verb < _HALF and verb.concepts.isdisjoint(_CREATING):
            return False
        # "Request a loan" must not create a payment request.
        if verb and step.indefinite and step.focus[-1].known and not has_object:
            return False
        if evidence.head >= _NEARLY_ALL:
            return not evidence.recreates
    # "Delete the customer's address" must not delete the customer.
    return evidence.focus >= _HALF or (evidence.verb >= _HALF and "delete" not in kinds)


def _has(term: Term, step: Step, fit: Fit) -> bool:
    pairs = zip(step.words, fit.found, strict=True)
    return any(word.term is term and found >= _SOME for word, found in pairs)
