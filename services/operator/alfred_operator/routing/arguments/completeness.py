"""Tells a write that needs values from one that its verb and its ids describe in full."""

from collections.abc import Sequence

from alfred_operator.routing.arguments.properties import Property, payload
from alfred_operator.routing.arguments.sentence import SAME, IntentWord, Sentence
from alfred_operator.routing.operation_terms import OperationView
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.text.lexicon import lexicon


def needs_values(sentence: Sentence, view: OperationView, properties: Sequence[Property]) -> bool:
    """Return whether the call would miss its point without values, though the spec requires none.

    "Refund order 7" is whole, and "add an address to customer 7" is not.
    """
    if "read" in view.kinds:
        return False
    body = [each for each in properties if each.part == "body"]
    if not body:
        return _needs_parameters(sentence, view, properties)
    lists = [each for each in body if each.shape.is_array or EVERY_ROW in each.path]
    if view.kinds.get("delete") == 1:
        return bool(lists) and not view.item
    acts = _acts(sentence, view)
    # "Tag order 7" does not say the `tags`, nor "deactivate the users" the `ids`.
    is_listed = any(w.likeness(t) >= SAME for w in acts for each in lists for t in each.terms)
    return not acts or is_listed or (bool(lists) and not view.needs)


def _needs_parameters(
    sentence: Sentence, view: OperationView, properties: Sequence[Property]
) -> bool:
    """Return the same for a write whose values go in the query, or whose spec omits its body."""
    query = payload(properties)
    verbs = [word.verb for word in sentence.words if word.verb and word.verb.generic]
    if view.kinds.get("update") == 1 and any(verb.actions.get("update") == 1 for verb in verbs):
        return bool(query) or (view.item and len(properties) == 1)
    # The `tag` of "remove the tag from invoice 5", which is no option of the call but its object
    names = (each.core for each in query if each.core and not (each.is_flag or view.item))
    if any(all(any(w.names(term) for w in sentence.words) for term in name) for name in names):
        return True
    from_record = any(word.is_literal for word in sentence.words)  # "The invoice for order 5"
    return bool(query and verbs) and view.kinds.get("create") == 1 and not from_record


def _acts(sentence: Sentence, view: OperationView) -> list[IntentWord]:
    """Return the words that say what is done to a record, and bring in nothing new."""
    if verbs := [word for word in sentence.words if word.verb and not word.verb.generic]:
        return [word for word in verbs if not _brings_in(sentence, word, view)]
    # The "refund" of "issue a refund for order 7"
    own = [verb for verb in view.verbs if not verb.generic]
    return [word for word in sentence.words if any(word.likeness(verb) >= SAME for verb in own)]


def _brings_in(sentence: Sentence, verb: IntentWord, view: OperationView) -> bool:
    """Return whether its object is new, as in "attach a note". "Refund an order" picks a record."""
    article, noun = sentence.at(verb.index + 1), sentence.at(verb.index + 2)
    is_picked = any(noun.likeness(term) >= SAME for record in view.needs for term in record)
    return article.key in lexicon().grammar[sentence.language].indefinites and not is_picked
