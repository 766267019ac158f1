"""When the best operation is clear enough to take without asking."""

from collections.abc import Sequence

from alfred_operator.routing.intents import Step
from alfred_operator.routing.operations import Operation
from alfred_operator.routing.ranking import Fit

_SURE_OF_READ, _SURE_OF_WRITE = 0.7, 0.8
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
        clear = chance >= _SURE_OF_READ and best.evidence.action >= _ACTION_FITS
    else:
        clear = chance >= _SURE_OF_WRITE and _write_is_asked_for(step, best)
    return best.view.operation if clear else None


def _interchangeable(best: Fit, other: Fit) -> bool:
    """Some APIs create by both PUT and POST, or update by both PUT and PATCH."""
    return other is best or (
        other.view.operation.path == best.view.operation.path
        and other.view.operation.recipe == best.view.operation.recipe
        and min(other.evidence.action, best.evidence.action) >= 0.9
    )


def _write_is_asked_for(step: Step, fit: Fit) -> bool:
    evidence = fit.evidence
    if not step.ordered or evidence.action < _ACTION_FITS or evidence.named < _NAMED:
        return False
    if "update" in fit.view.kinds and step.actions.get("update", 0) >= 0.9:
        return True
    # "Delete the customer's address" must not delete the customer.
    return evidence.focus >= _NAMED or (evidence.verb >= _NAMED and "delete" not in fit.view.kinds)
