"""Rules that decide whether the best operation is selected without asking."""

from collections.abc import Sequence

from alfred_operator.catalog import OperationSummary
from alfred_operator.routing.calls import Call
from alfred_operator.routing.intents import Task
from alfred_operator.routing.operation_terms import CREATING, OperationView
from alfred_operator.routing.ranking import Hit
from alfred_shared.text.lexicon import SearchTerm
from alfred_shared.text.morphology import singular

_SURE, _SURE_WITH_GAPS = 0.82, 0.9
"""The probability at which a call is selected. A read with gaps passes the fewest other rules."""
_LIKELY = 0.2
"""The least probability of a selection before its rivals are ruled out."""
# Thresholds for the features.
_SOME, _HALF, _MOST, _NEARLY_ALL = 0.4, 0.55, 0.7, 0.8
_OVER_ONE_NAME = 1.5


def choose(tasks: Sequence[Task], calls: Sequence[Call]) -> OperationSummary | None:
    """Return the operation to call, or None if it is unclear or the tasks need several."""
    if not calls:
        return None
    task = tasks[0]
    standing = [call for call in calls if not any(_rules_out(o, call, task) for o in calls)]
    first = _gentlest(standing or calls)
    best, is_whole = first.hit, first.features.whole
    operation = best.view.operation
    ruled_out = sum(call.hit.probability for call in calls if _rules_out(first, call, task))
    own = sum(call.hit.probability for call in calls if _interchangeable(best, call.hit))
    is_checked = is_whole or "read" not in best.view.kinds
    if own < max(_LIKELY, (_SURE if is_checked else _SURE_WITH_GAPS) * (1 - ruled_out)):
        return None
    # "Stop it, then remove it" is two calls, even if one operation comes nearest to both.
    if not is_whole and (len(tasks) > 1 or best.features.action < _MOST):
        return None
    if "read" in best.view.kinds:
        filters = is_whole and first.features.filters and best.features.unsaid_head < 1
        return operation if filters or _answers(task, first) else None
    if is_whole and first.features.arguments and _may_write(tasks, first):
        return operation
    # "Rename kim/notes" must not reach a branch, just because that operation renames.
    if (
        first.features.arguments
        and first.features.missing_ids
        and best.features.unsaid_head > _MOST
    ):
        return None
    if first.features.unused_verb and first.features.sets + first.features.filters:
        return None
    # "Remove person 3 from cadence 5" and "empty category 14" must not delete those records.
    if (
        first.features.leftover_deleted
        and first.features.unused_values + first.features.unused_verb
    ):
        return None
    is_plain = len(tasks) == 1 and best.features.action >= _MOST and _is_plain_order(task, best)
    return operation if is_plain and _does_as_told(task, best) else None


def _gentlest(calls: Sequence[Call]) -> Call:
    """Return the first call, or its twin with PATCH, since a PUT may erase what it does not say.

    Of `/refund` and `/refunds`, the plural is the usual one.
    """
    first = calls[0]
    fitting = [call for call in calls if call.features.whole >= first.features.whole]
    twins = [call for call in fitting if _interchangeable(first.hit, call.hit)]
    patches = [call for call in twins if call.hit.view.operation.method == "PATCH"]
    spellings = (call for call in twins if _names(call.hit.view) == _names(first.hit.view))
    return patches[0] if patches else max(spellings, key=lambda c: len(c.hit.view.operation.path))


def _rules_out(call: Call, rival: Call, task: Task) -> bool:
    """Return whether a call that takes all that was said leaves this rival no case."""
    ours, theirs = call.features, rival.features
    if not (ours.whole and ours.arguments) or ours.looked_up or call.hit.probability < _LIKELY:
        return False
    if _interchangeable(call.hit, rival.hit):
        return _is_outdated(rival, call)
    reads = "read" in call.hit.view.kinds
    if reads and ours.unsaid > _HALF:
        return False  # Many lists have the same filter.
    if reads and "read" not in rival.hit.view.kinds and _is_remark(task):
        return not call.hit.features.unexplained
    # "Add a group" must not be asked about because the API has `/chat/groups` too.
    is_plainer = ours.unsaid < _SOME and theirs.unsaid - ours.unsaid > _SOME
    is_readier = theirs.whole and theirs.unsaid >= ours.unsaid and not theirs.complete
    if ours.complete and (is_plainer or is_readier) and ours.same_verb >= theirs.same_verb:
        return not (reads and call.hit.features.record_unexplained)
    if reads and not ours.filters:
        return False  # Many reads take the same ids.
    if not theirs.whole:
        # A contact must not stand in for a lead, just because the name fits it.
        is_nearer = rival.hit.features.focus > max(call.hit.features.focus, _HALF)
        is_nearer &= rival.hit.features.unsaid_head < call.hit.features.unsaid_head
        return not is_nearer
    is_outdated = _is_outdated(rival, call)
    # "Stop" must not reach `kill` in an API that has both.
    return ours.same_verb > theirs.same_verb or (is_outdated and ours.same_verb == theirs.same_verb)


def _is_outdated(rival: Call, call: Call) -> bool:
    return rival.hit.view.operation.deprecated and not call.hit.view.operation.deprecated


def _is_remark(task: Task) -> bool:
    """Return whether it only names records, as "orders of customer 7" does."""
    return not (task.spoken_verb or task.announces) and task.actions.get("read", 0) >= _MOST


def _may_write(tasks: Sequence[Task], call: Call) -> bool:
    """Return whether a call that uses every word is also asked for, and names what it changes."""
    task, hit, features = tasks[0], call.hit, call.hit.features
    creates = hit.view.kinds.get("create", 0) >= _MOST
    is_ordered = all(each.ordered for each in tasks) or (creates and task.announces)
    # "Delete workspace 3" must not reach `/workspaces/3/removeUser`.
    least = _HALF if "delete" in hit.view.kinds else _MOST
    is_named = min(features.unsaid_head, call.features.unsaid) < least
    picks = bool(call.features.sets and not call.features.missing_values)
    is_within = not _overreaches(task, hit, picks=picks)
    return is_ordered and is_named and features.action >= _SOME and is_within


def _overreaches(task: Task, hit: Hit, *, picks: bool = False) -> bool:
    """Return whether the write changes more than the task names, or something else.

    `picks` says that its body tells which of a list's records are meant.
    """
    view, features = hit.view, hit.features
    deletes_all = "delete" in view.kinds and view.plural and not (task.many or picks)
    # "Take Ben out of group 4" must not delete the group.
    deletes_container = features.deletes_container > _HALF
    # "Restart server 7" must not reach `/servers/7/destroy-with-backups/retry`.
    elsewhere = features.unsaid_qualifiers > _OVER_ONE_NAME
    # "Add the user kim" must not overwrite one.
    is_new = task.actions.get("update", 0) < _SOME or (features.focus > _MOST and not task.has_id)
    creates = task.actions.get("create") == 1 and is_new
    overwrites = creates and view.item and view.kinds.get("update") == 1
    return any((deletes_all, deletes_container, elsewhere, overwrites, features.many_misfits))


def _interchangeable(best: Hit, other: Hit) -> bool:
    """Return whether both do the same, as PUT and PATCH on one path may."""
    ours, theirs = best.view, other.view
    is_twin = _names(theirs) == _names(ours)
    is_alike = theirs.operation.path == ours.operation.path or _is_nested_alias(theirs, ours)
    fits = min(other.features.action, best.features.action) >= _NEARLY_ALL
    is_same_sort = theirs.operation.recipe == ours.operation.recipe
    return other is best or (is_same_sort and (is_twin or (is_alike and fits)))


def _names(view: OperationView) -> list[str]:
    """Return its method and its path without plurals, so that `/refund` equals `/refunds`."""
    return [view.operation.method, *map(singular, view.operation.path.split("/"))]


def _is_nested_alias(nested: OperationView, view: OperationView) -> bool:
    """Return whether `nested` is an alias, as `/customers/{id}/cards/{id}` of `/cards/{id}`."""
    same = (nested.head, nested.qualifiers, nested.kinds) == (
        view.head,
        view.qualifiers,
        view.kinds,
    )
    return same and nested.item and view.item and bool(nested.parents) and not view.parents


def _answers(task: Task, call: Call) -> bool:
    """Return whether a read uses all that was asked, such as the name in "Jane's last order"."""
    view, features = call.hit.view, call.hit.features
    asks_more = call.features.unused_words and not call.features.missing_ids
    if features.plain_record and not call.features.whole and (asks_more or features.many_misfits):
        return False
    if task.ordered and features.wrong_action:
        return False
    if features.name_unused and not view.filters_by_name:
        return False
    if not task.reads and features.unexplained > _SOME:
        return False
    if task.called and view.needs and not features.called_fits:
        return False
    return not view.operation.write or min(features.words, features.named) >= _HALF


def _is_plain_order(task: Task, hit: Hit) -> bool:
    """Return whether the task commands a change to this kind and number of records."""
    view, features = hit.view, hit.features
    other_record = features.numbered_misfits > _NEARLY_ALL and view.needs
    doubtful = other_record or features.changes_new or _overreaches(task, hit)
    return task.ordered and features.named >= _HALF and features.words >= _SOME and not doubtful


def _does_as_told(task: Task, hit: Hit) -> bool:
    kinds, features = hit.view.kinds, hit.features
    verb = task.verb if task.verb and not task.verb.generic else None
    has_object = all(_has(term, task, hit) for term in task.focus[-1:])
    if verb and "act" in kinds:
        # "Cancel the refund of order 7" must not cancel the order.
        return features.verb >= _HALF and has_object
    if "update" in kinds and task.actions.get("update", 0) > _NEARLY_ALL:
        return task.has_id or has_object
    if kinds.get("create", 0) >= _MOST:
        # "Pay this invoice" must not create one.
        if verb and features.verb < _HALF and verb.concepts.isdisjoint(CREATING):
            return False
        # "Request a loan" must not create a payment request.
        if verb and task.indefinite and task.focus[-1].known and not has_object:
            return False
        if features.head >= _NEARLY_ALL:
            return not features.recreates
    # "Delete the customer's address" must not delete the customer.
    return features.focus >= _HALF or (features.verb >= _HALF and "delete" not in kinds)


def _has(term: SearchTerm, task: Task, hit: Hit) -> bool:
    pairs = zip(task.words, hit.found, strict=True)
    return any(word.term is term and found >= _SOME for word, found in pairs)
