"""When the best operation is clear enough to take without asking."""

from collections.abc import Sequence

from alfred_operator.routing.intents import Step
from alfred_operator.routing.operations import Operation
from alfred_operator.routing.ranking import Fit
from alfred_operator.routing.views import View

_SURE = 0.8
_EXPLAINED = 0.4
_ACTION_FITS = 0.7
_NAMED = 0.55


def choose(steps: Sequence[Step], rankings: Sequence[Sequence[Fit]]) -> Operation | None:
    """None also for several steps, since one call would do only a part of what was asked."""
    if not all(rankings) or len({fits[0].view.operation.id for fits in rankings}) > 1:
        return None
    step, fits = steps[0], rankings[0]
    best = fits[0]
    chance = sum(fit.chance for fit in fits if _interchangeable(best, fit))
    if not best.view.operation.writes or "read" in best.view.kinds:
        clear = chance >= _SURE and best.evidence.action >= _ACTION_FITS
        # "Jane's latest order" is not answered by a read that has no place for Jane.
        clear &= not best.evidence.name_unused or best.view.filters_by_name
    else:
        clear = chance >= _SURE and _write_is_asked_for(step, best)
    return best.view.operation if clear else None


def _interchangeable(best: Fit, other: Fit) -> bool:
    """Some APIs create by both PUT and POST, or update by both PUT and PATCH."""
    return other is best or (
        other.view.operation.path == best.view.operation.path
        and other.view.operation.recipe == best.view.operation.recipe
        and min(other.evidence.action, best.evidence.action) >= 0.8
    )


def _deletes_more(step: Step, view: View) -> bool:
    """One label is to go, and the operation removes them all."""
    return "delete" in view.kinds and view.plural and not step.many


def _has_object(step: Step, fit: Fit) -> bool:
    """ "Cancel the refund of order 7" must not cancel the order."""
    found = dict(zip((word.term for word in step.words), fit.found, strict=True))
    return all(found.get(term, 0.0) >= _EXPLAINED for term in step.focus[-1:])


def _write_is_asked_for(step: Step, fit: Fit) -> bool:
    evidence = fit.evidence
    if not step.ordered or evidence.action < _ACTION_FITS or evidence.named < _NAMED:
        return False
    if evidence.words < _EXPLAINED:
        return False
    if evidence.many_misfits or evidence.changes_new or _deletes_more(step, fit.view):
        return False
    if "act" in fit.view.kinds and step.verb and not step.verb.generic:
        return evidence.verb >= _NAMED and _has_object(step, fit)
    if "create" in fit.view.kinds and evidence.verb < _NAMED and "delete" in step.actions:
        return False
    if "update" in fit.view.kinds and step.actions.get("update", 0) >= 0.9:
        return not evidence.id_lacking or _has_object(step, fit)
    if fit.view.kinds.get("create", 0) >= _ACTION_FITS and evidence.head >= _SURE:
        return not evidence.recreates
    # "Delete the customer's address" must not delete the customer.
    return evidence.focus >= _NAMED or (evidence.verb >= _NAMED and "delete" not in fit.view.kinds)
