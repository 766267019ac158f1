"""Tells the values that an edit sets from those that say what the record has now.

In "move payment 5 of 4 May to category 3", the date is not to be written.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile

from alfred_operator.routing.arguments.mentions import Mention, Pair
from alfred_operator.routing.arguments.properties import Property, payload
from alfred_operator.routing.arguments.sentence import SAME, IntentWord, Sentence, word_class
from alfred_operator.routing.operation_terms import OperationView

MOVING = frozenset({"move", "reschedule"})
_SWITCHING = frozenset({"mark", "enable", "disable"})
_IDENTIFYING = frozenset({"email", "phone", "name", "number"})


def settable(view: OperationView, properties: Sequence[Property]) -> frozenset[Property]:
    """Return what an update can change in the record that its path picks."""
    if view.kinds.get("update") != 1 or all(each.part != "path" for each in properties):
        return frozenset()
    return frozenset(each for each in payload(properties) if not (each.required and each.is_id))


def qualifies_record(sentence: Sentence, mention: Mention, target: Property) -> bool:
    """Return whether the value hangs on the record's id: "user 3 with the email …"."""
    phrase = _phrase(mention)
    opening, before = phrase[-1], sentence.at(phrase[-1].index - 1)
    if before.key == "(":
        return sentence.at(before.index - 1).is_literal and not mention.label
    if not before.is_literal or any(word.is_in("joiners") for word in phrase):
        return False
    if opening.is_in("origins"):
        return not (target.has_word("source_names") or mention.bound == "start")
    verbs = [word.verb for word in sentence.words if word.verb]
    if opening.key in ("in", "im"):
        puts = any(verb.concepts & MOVING or verb.actions.get("create") == 1 for verb in verbs)
        renames = any("rename" in verb.concepts for verb in verbs)
        return not (puts or (renames and target.has_word("title_names")))
    is_plain = all(verb.generic for verb in verbs) or _IDENTIFYING.isdisjoint(target.field_terms)
    return opening.is_in("having") and not is_plain


def describing(
    sentence: Sentence,
    pairs: Sequence[Pair],
    chosen: Sequence[IntentWord],
    targets: Collection[Property],
) -> Iterator[Pair]:
    """Yield the pairs that the rest of the sentence shows not to be set.

    `chosen` are the words that set a choice or a flag, and `targets` is what can be set.
    """
    values = [pair for pair in pairs if pair.property in targets]
    assigned = [pair.mention.words[0] for pair in values if _is_assigned(sentence, pair)]
    assigned += [word for word in chosen if _follows_link(sentence, word)]
    ids = [pair.mention.words[0].index for pair in pairs if pair.property.part == "path"]
    for pair in values:
        mention = pair.mention
        if _is_assigned(sentence, pair) or mention.bound or mention.follows("namers", "causes"):
            continue
        is_unlabelled = not pair.label and len(values) + len(chosen) > 1
        is_object = mention.words[0].index < min(ids, default=0)
        is_former = is_object and _is_corrected(sentence, mention)
        if is_unlabelled or is_former or _is_interposed(sentence, mention, assigned):
            yield pair


def describes_record(sentence: Sentence, words: Sequence[IntentWord], view: OperationView) -> bool:
    """Return whether a choice or a flag is the record's own: "rename the public share 5"."""
    if any(word.verb for word in words):
        return False
    nouns = [*takewhile(lambda word: word.is_content, sentence.after(words[-1]))]
    records = (term for record in view.needs for term in record)
    if nouns and any(nouns[-1].likeness(term) >= SAME for term in records):
        return sentence.at(nouns[-1].index + 1).is_literal
    # In "lock user 3, an admin", the verb has said what changes.
    between = [*takewhile(lambda word: not word.verb, sentence.before(words[0]))]
    verb = sentence.at(words[0].index - len(between) - 1).verb
    is_led = any(_assigns(sentence, w) or w.is_in("sources", "joiners") for w in between)
    is_specific = verb is not None and not (verb.generic or verb.concepts & _SWITCHING)
    is_aside = sentence.at(words[0].index - 1).key == "("
    return any(word.is_literal for word in between) and (is_aside or (is_specific and not is_led))


def former_value(pair: Pair, mentions: Sequence[Mention]) -> Iterator[IntentWord]:
    """Yield the 20 of "from 20 to 25", and its label if the new value has the same."""
    new, opening = pair.mention, _phrase(pair.mention)[-1]
    if new.kind == "date" or pair.property.bound or not opening.is_in("targets"):
        return
    for old in mentions:
        is_before = old.words[-1].index + 1 == opening.index and old.kind == new.kind
        if is_before and any(word.is_in("sources") for word in (*old.links, *old.lead)):
            yield from old.words
            yield from (word for word in old.label if any(word.key == w.key for w in pair.label))


def _phrase(mention: Mention) -> tuple[IntentWord, ...]:
    """Return the value's first word and the words that lead it, the nearest first."""
    label = () if mention.is_apart else (*mention.label, *mention.lead)
    return (mention.words[0], *mention.links, *label)


def _assigns(sentence: Sentence, word: IntentWord) -> bool:
    """Return whether it is a "to" or an "as". The German "an" is, and the English is not."""
    return word.is_in("targets", "roles") and (word.key, sentence.language) != ("an", "en")


def _is_assigned(sentence: Sentence, pair: Pair) -> bool:
    return any(_assigns(sentence, word) for word in _phrase(pair.mention)[1:])


def _follows_link(sentence: Sentence, word: IntentWord) -> bool:
    links = takewhile(lambda each: each.is_stop, sentence.before(word))
    return any(_assigns(sentence, each) for each in links)


def _is_corrected(sentence: Sentence, mention: Mention) -> bool:
    """Return whether it is the 20 of "correct the amount 20 of payment 5"."""
    verbs = (word.verb.lemma for word in sentence.before(mention.words[0]) if word.verb)
    return next(verbs, "") in word_class("correcting")


def _is_interposed(sentence: Sentence, mention: Mention, assigned: Sequence[IntentWord]) -> bool:
    """Return whether the order goes on after it, with no "and" and no new verb, to its value."""
    is_fronted = not any(word.verb for word in sentence.before(mention.words[0]))
    rest = takewhile(
        lambda word: not word.is_in("joiners") and (is_fronted or not word.verb),
        sentence.after(mention.words[-1]),
    )
    return any(word in assigned for word in rest)
