"""Tells a write that needs values from one that its verb and its ids describe in full."""

from collections.abc import Sequence

from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import SAME, IntentWord, Sentence
from alfred_operator.routing.operation_terms import OperationView
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.text.lexicon import lexicon


def needs_values(sentence: Sentence, view: OperationView, properties: Sequence[Property]) -> bool:
    """Return whether the call would miss its point with an empty body, though the spec allows one.

    "Refund order 7" is whole, and "add an address to customer 7" is not.
    """
    if "read" in view.kinds:
        return False
    body = [each for each in properties if each.part == "body"]
    verbs = [word.verb for word in sentence.words if word.verb]
    if not body:  # The spec may have forgotten to describe it.
        edits = any(verb.generic and verb.actions.get("update") == 1 for verb in verbs)
        return edits and view.item and len(properties) == 1 and view.kinds.get("update") == 1
    lists = [each for each in body if each.shape.is_array or EVERY_ROW in each.path]
    if view.kinds.get("delete") == 1:
        return bool(lists) and not view.item
    acts = _acts(sentence, view)
    # "Tag order 7" does not say the `tags`, nor "deactivate the users" the `ids`.
    is_listed = any(w.likeness(t) >= SAME for w in acts for each in lists for t in each.terms)
    return not acts or is_listed or (bool(lists) and not view.needs)


def _acts(sentence: Sentence, view: OperationView) -> list[IntentWord]:
    """Return the words that say what is done to a record, and bring in nothing new."""
    if verbs := [word for word in sentence.words if word.verb and not word.verb.generic]:
        indefinites = lexicon().grammar[sentence.language].indefinites
        return [word for word in verbs if sentence.at(word.index + 1).key not in indefinites]
    # The "refund" of "issue a refund for order 7"
    own = [verb for verb in view.verbs if not verb.generic]
    return [word for word in sentence.words if any(word.likeness(verb) >= SAME for verb in own)]
