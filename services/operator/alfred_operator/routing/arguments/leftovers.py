"""Finds the words that neither the operation nor a value uses, and that may matter."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain

from alfred_operator.routing.arguments.periods import month_number
from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import (
    RELATED,
    SAME,
    IntentWord,
    Sentence,
    Usage,
    word_class,
)
from alfred_operator.routing.operation_terms import CREATING, OperationView, SearchTerms
from alfred_shared.text.lexicon import SearchTerm, lexicon
from alfred_shared.text.normalise import words_of

_ACTION_FITS = 0.4
_ABOUT_ANY_RECORD = frozenset({"detail", "data", "list", "number", "current", "search", "summary"})
_PAPERS = frozenset(
    {"invoice", "supplier_invoice", "voucher", "receipt", "document", "pdf", "file", "expense"}
    | {"attachment", "attach", "upload", "accounting", "book", "register", "import", "capture"}
    | {"submit", "incoming", "supplier", "purchase", "payable", "image", "photo", "email", "new"}
    | {"sales_invoice", "search"}
)
"""What people call a document that is to be booked, and booking it."""


@dataclass(frozen=True)
class Surroundings:
    """What else is known of the operation and the request."""

    api_words: Collection[str] = ()
    parts: SearchTerms = ()
    """The names of the operations below its path, such as the `errors` of a batch."""
    books: bool = False
    """Whether it records a supplier's invoice."""
    has_documents: bool = False
    printed: SearchTerms = ()
    """The names of the required properties that the document fills, such as `customer`."""


def take_paper_words(usage: Usage, *, has_documents: bool) -> None:
    """Take the words of an ordinary request to book, in which no API's choice is meant."""
    sentence = usage.sentence
    for word in sentence.words:
        is_paper = (
            word.terms and not word.phrase and all(term.concepts & _PAPERS for term in word.terms)
        )
        if word.phrase and word.phrase.concepts & _PAPERS:
            usage.take(map(sentence.at, word.phrase_indexes))
        elif (
            is_paper
            or (word.verb and word.verb.concepts & _PAPERS)
            or (has_documents and word.is_in("about_documents") and not _negates(usage, word))
        ):
            usage.take([word])
        elif has_documents and month_number(word) and _describes(usage, word):
            year = sentence.at(word.index + 1)
            usage.take([word, year] if year.kind == "time" else [word])


def unused_words(
    usage: Usage,
    view: OperationView,
    properties: Sequence[Property],
    filled: Collection[Property],
    surroundings: Surroundings,
) -> list[IntentWord]:
    """Return the words that are left once the values have taken theirs."""
    sentence, reads = usage.sentence, "read" in view.kinds
    names = (*view.head, *view.qualifiers, *chain(*view.parents), *view.placeholders, *view.verbs)
    labels = tuple(term for each in filled for term in (*each.terms, *each.record_terms))
    labels += surroundings.printed
    with_values = {word.clause for word in sentence.words if not usage.is_free(word)}
    words = [word for word in sentence.words if word.terms and not word.is_firm]
    opening = [term for term in view.description[:1] if term.actions and not reads]
    # The "post" of an id such as `post_rooms` is no booking.
    own = [term for term in view.labels if term.lemma != view.operation.method.lower()]
    for term in dict.fromkeys((*names, *view.title, *opening, *own, *labels)):
        _take_naming(usage, words, term, view)
    asks_about_one = reads and view.item and _asks(sentence)
    replaced = filled if view.kinds.get("update") == 1 else ()
    done = {"rename"} if any(each.words == ("new", "name") for each in filled) else set()
    done |= {"move"} if any(each.part != "path" and each.is_id for each in replaced) else set()
    for word in words:
        is_plain = [term for term in word.terms if _is_plain(term, word, view, filled)]
        usage.take_matching(word, is_plain, 1)
        # One record comes whole, so asking for its status or its address leaves nothing out.
        if asks_about_one and all(word.likeness(t) < SAME for t in surroundings.parts):
            usage.take_matching(word, [term for term in word.terms if term.noun], 1)
        fits = word.verb and _verb_fits(word.verb, view, has_value=word.clause in with_values)
        if fits and not _may_mean_existing(sentence, word, view):
            usage.take([word] if word.kind == "word" else [])
            usage.take(_particles(usage, word))
        if word.verb and word.verb.concepts & done:
            usage.take([word])
        if word.phrase and _is_plain(word.phrase, word, view, filled):
            usage.take(map(sentence.at, word.phrase_indexes))
    by_person = reads and any(p.has_word("person_names") and not p.is_date for p in properties)
    matters = ["mine"] if by_person and "me" not in words_of(view.operation.path) else []
    matters += (
        [] if reads or surroundings.has_documents or surroundings.books else ["wholes", "hedges"]
    )
    telling = {word for word in sentence.words if word.is_in(*matters)}
    telling.update(word for each in properties for word in _spelling(sentence, each))
    return [
        word
        for word in sentence.words
        if (usage.is_free(word) and word.key not in surroundings.api_words)
        or (word.verb and any(_adds_to(word.verb, each) for each in replaced))
        if word.is_literal or word.is_content or word.is_firm or word in telling
        if word.key != "no" or _negates(usage, word)
    ]


def _spelling(sentence: Sentence, target: Property) -> Sequence[IntentWord]:
    """Return the stop words that spell a property's name, as "single use" may."""
    if target.terms or len(target.words) < 2:
        return ()
    runs = (sentence.words[word.index : word.index + len(target.words)] for word in sentence.words)
    return next((run for run in runs if tuple(word.key for word in run) == target.words), ())


def _may_mean_existing(sentence: Sentence, word: IntentWord, view: OperationView) -> bool:
    """Return whether it is the verb of "book the room", and the operation creates a room."""
    is_unclear = word.verb and word.verb.lemma in word_class("opening")
    if not (is_unclear and view.kinds.get("create") == 1):
        return False
    indefinites = lexicon().grammar[sentence.language].indefinites
    nouns = [each for each in sentence.words if each is not word]
    if any(w.key in indefinites or any("new" in t.concepts for t in w.terms) for w in nouns):
        return False
    return any(noun.likeness(term) >= SAME for noun in nouns for term in view.head[-1:])


def _adds_to(verb: SearchTerm, target: Property) -> bool:
    """Return whether the verb asks to keep what an update replaces: a list, a number or a name."""
    if target.takes_several and target.part != "path" and "assign" not in verb.concepts:
        return verb.actions.get("create", 0) > verb.actions.get("update", 0)
    if verb.lemma not in word_class("adding"):
        return False
    is_figure = target.is_numeric and not target.is_id
    is_name = target.part == "body" and target.is_named("title_names")
    return target.takes_several or is_figure or is_name


def _take_naming(
    usage: Usage, words: Sequence[IntentWord], term: SearchTerm, view: OperationView
) -> None:
    """Take the words that say one of the operation's terms.

    A synonym counts only if no other word says it: in "label issue 3 as a bug", "bug" is a value.
    """
    found, is_main = [], term in (*view.head, *view.verbs)
    for word in words:
        # A close word will do for the record or the action, but not for what qualifies it.
        qualifies = not word.verb and usage.sentence.at(word.index + 1).is_content
        is_opposite = _undoes(word) and not (word.verb and "delete" in view.kinds)
        least = RELATED if is_main and not (qualifies or is_opposite) else SAME
        if (strength := word.likeness(term)) >= least:
            found.append((strength, word, least))
    best = max(found, key=lambda each: each[0], default=None)
    for strength, word, least in found:
        is_same = best and (word.terms == best[1].terms or word.index in best[1].phrase_indexes)
        if strength == 1 or is_same or word.verb or (best and best[1].verb):
            usage.take_matching(word, [term], least)


def _asks(sentence: Sentence) -> bool:
    """Return whether it has a question word, or a verb that only reads."""
    questions = lexicon().grammar[sentence.language].questions
    verbs = (word.verb for word in sentence.words if word.verb)
    return sentence.at(0).key in questions or any(verb.actions.get("read") == 1 for verb in verbs)


def _negates(usage: Usage, word: IntentWord) -> bool:
    """Return whether it is a negation, which the "no" of "order no. 7" is not."""
    at = usage.sentence.at
    numbers = at(word.index + 1 + (at(word.index + 1).kind == "break")).is_literal
    return word.is_in("negations") and not (word.key == "no" and numbers)


def _describes(usage: Usage, month: IntentWord) -> bool:
    """Return whether a month says which invoice it is, and not when to book it."""
    before = usage.sentence.at(month.index - 1)
    return before.key in ("for", "fuer", "the", "your") or not before.is_stop


def _undoes(word: IntentWord) -> bool:
    return any(term.lemma.startswith(("un", "ent")) for term in word.meanings)


def _verb_fits(verb: SearchTerm, view: OperationView, *, has_value: bool) -> bool:
    """Return whether the verb asks for no more than this kind of operation."""
    fit = max(verb.actions.get(kind, 0.0) * weight for kind, weight in view.kinds.items())
    if "weak" in verb.actions or "mark" in verb.concepts:
        return True
    if not verb.generic:
        if "read" in view.kinds:
            return verb.actions.get("read") == 1 and not verb.concepts & {"download", "print"}
        return view.kinds.get("create", 0) >= _ACTION_FITS and bool(verb.concepts & CREATING)
    if verb.actions.get("delete") == 1:
        return view.kinds.get("delete") == 1
    if "read" in view.kinds or verb.actions.get("read") == 1:
        return fit >= _ACTION_FITS
    return "delete" not in view.kinds and (fit >= _ACTION_FITS or has_value or "act" in view.kinds)


def _particles(usage: Usage, word: IntentWord) -> list[IntentWord]:
    """Return the other words of a verb such as "get rid of"."""
    lemma = word.verb.lemma if word.verb else ""
    later = (other for other in usage.sentence.after(word) if not other.is_firm)
    return [other for other in later if other.key in lemma.split()]


def _is_plain(
    term: SearchTerm, word: IntentWord, view: OperationView, filled: Collection[Property]
) -> bool:
    """Return whether a term narrows or changes nothing in a call of this kind."""
    if "read" not in view.kinds:
        is_new = "new" in term.concepts and "delete" not in view.kinds
        is_auxiliary = term.generic and not term.noun and not word.verb
        return is_new or "number" in term.concepts or (is_auxiliary and _is_auxiliary(term, view))
    if term.concepts & (_ABOUT_ANY_RECORD | {"count"}) or (term.generic and "read" in term.actions):
        return True
    # "Orders placed in May"
    is_made = term.actions.get("create") == 1 and (term.generic or term.concepts & CREATING)
    return bool(is_made) and any(each.is_date for each in filled)


def _is_auxiliary(term: SearchTerm, view: OperationView) -> bool:
    return term.lemma in lexicon().grammar["en"].light_verbs or _verb_fits(
        term, view, has_value=False
    )
