"""Scores the evidence in a sentence that a value belongs to a property."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from alfred_operator.routing.arguments.edits import MOVING
from alfred_operator.routing.arguments.mentions import Mention, Pair
from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import SAME, IntentWord, Sentence, term_likeness
from alfred_operator.routing.arguments.vetoes import Vetoes
from alfred_operator.routing.operation_terms import OperationView, SearchTerms, abbreviates
from alfred_shared.schema.leaves import QUALIFIERS
from alfred_shared.text.lexicon import SearchTerm, search_terms
from alfred_shared.text.terms import terms_of

# The kinds of evidence, the strongest first.
LABELLED, _TRAILING, _PREFIXED, _CUED, _PARTLY, _DISTANT, BY_FORM = 4, 3.5, 3, 2.6, 2.2, 2, 1.5
NUDGE = 0.1
"""What a further matching word, or a sign such as "required", adds."""
_PER_UNSAID_PARENT = 0.45
_ID_PREFIX = re.compile(r"([a-z]{2,5})[-_]", re.IGNORECASE)


class Evidence:
    """Scores the pairs for one sentence and one operation."""

    def __init__(self, sentence: Sentence, view: OperationView, properties: Sequence[Property]):
        self._sentence = sentence
        self._view = view
        self._properties = properties
        self.vetoes = Vetoes(sentence, view, properties)
        self._reads = "read" in view.kinds
        self._has_title = any(each.is_named("title_names") for each in properties)
        self._is_own = cache(self._names_own_record)
        self._terms_of = cache(self._all_terms)
        self._verbs = frozenset().union(*(w.verb.concepts for w in sentence.words if w.verb))

    def is_head(self, word: IntentWord) -> bool:
        return any(word.likeness(term) >= SAME for term in self._view.head)

    def pair(self, mention: Mention, target: Property) -> Pair | None:
        """Return the two with their score, or None if nothing speaks for them."""
        found = [self._by_label(mention, target), self._by_trailer(mention, target)]
        if not self._has_other_label(mention, target):
            found += [self._by_distant_label(mention, target), (self._by_form(mention, target), ())]
        found.append(self._by_cue(mention, target))
        score, label = max(found, key=lambda each: each[0])
        if not score or (mention.kind == "word" and not self._may_be_value(mention, target, score)):
            return None
        words = self._sentence.words
        said = [[w for w in words if any(map(w.names, parent))] for parent in target.parents]
        unsaid = sum(not each for each in said)
        is_distinct = len(label) >= len(target.core) > 1  # "Mobile phone" needs no "contact".
        if unsaid and score < _PREFIXED and not (target.required or is_distinct):
            return None
        score += NUDGE * self._signs(mention, target) - _PER_UNSAID_PARENT * unsaid
        # "Notiz" is nearer to `note` than to `memo`.
        concepts = {concept for word in label for term in word.terms for concept in term.concepts}
        score += NUDGE / 3 * ("_".join(target.words) in concepts)
        return Pair(mention, target, score, (*label, *(word for each in said for word in each)))

    def _signs(self, mention: Mention, target: Property) -> float:
        """Return the small signs for and against a pair, which decide between equal evidence."""
        is_code = mention.kind in ("id", "number")
        takes_code = target.is_id or "number" in target.field_terms
        is_exclusive = target.has_word("exclusive_names")
        return (
            2 * target.required
            + (target.part == "path")
            + 2 * (is_code == takes_code)
            + 2 * self._is_cued(mention, target)
            + (is_exclusive == mention.excludes) / 2
            - (target.takes_several and len(mention.texts) == 1) / 2
            - len(target.parents)
            - 4 * target.is_deprecated
        )

    def _names_own_record(self, target: Property) -> bool:
        """Return whether it names the operation's record itself, as `title` or `tag_name` may."""
        head = self._view.head
        own = all(any(_is_part(term, each) for each in head) for term in target.core)
        return own or target.is_named("title_names")

    def _names(self, target: Property) -> Iterator[SearchTerms]:
        """Yield each set of terms that names the property."""
        yield from filter(None, (target.core or target.terms, target.record_terms))
        if len(target.record_terms) > 1:  # As a set phrase: "MR" for `merge_requests`
            yield search_terms(target.record)
        if target.core and not target.parents and self._is_own(target):
            # "The invoice with the number 7"
            yield tuple(term for term in target.terms if term not in target.core)
        names_record = not target.core or target.is_named("title_names")
        is_key = target.is_id or target.is_named("title_names") or "number" in target.field_terms
        is_key |= target.required and target.words == ("key",) and not self._has_title
        if target.part == "path" and not (target.core or target.record_terms):
            yield from ((term,) for term in self._view.title)  # `/t/{id}`, "Get a topic"
        if (
            names_record
            and is_key
            and target.part != "path"
            and not target.parents
            and (target.is_id or not self._view.item)
        ):
            yield self._view.head[-1:]

    def _all_terms(self, target: Property) -> SearchTerms:
        """Return every term that any of the property's names can have."""
        return (*target.terms, *chain(*self._names(target)), *self._view.head[-1:])

    def _naming(
        self, words: Sequence[IntentWord], target: Property
    ) -> tuple[float, tuple[IntentWord, ...]]:
        """Return the share of the property's name that the words say. The first must say some."""
        best: tuple[float, tuple[IntentWord, ...]] = (0.0, ())
        if not words or not any(map(words[0].names, self._terms_of(target))):
            return best
        others = (words[0].field_terms & QUALIFIERS - {"gross"}) - target.field_terms
        if others and target.part != "path" and others - terms_of(target.shape.description[:60]):
            return best
        for name in filter(None, self._names(target)):
            saying = tuple(w for w in words if any(map(w.names, (*name, *target.terms))))
            share = sum(any(w.names(term) for w in saying) for term in name) / len(name)
            if words[0] in saying and share > best[0]:
                best = share, saying
        return best

    def _by_label(self, mention: Mention, target: Property) -> tuple[float, tuple[IntentWord, ...]]:
        label = mention.label
        # The property's very name, which may be a stop word or have none of the lexicon's.
        for word in (*mention.links, *label)[:1]:
            is_spelled = word.compact == "".join(target.words)
            is_spelled |= len(target.field_terms) > 1 and word.field_terms == target.field_terms
            if is_spelled and (not mention.is_apart or mention.kind == "email"):
                return LABELLED + 3 * NUDGE, (word,)
        share, words = self._naming(label, target)
        is_key = (target.is_id or target.part == "path" or self._is_own(target)) and not (
            target.is_date or target.is_money
        )
        sets = mention.follows("roles", "steps") or (mention.follows("targets") and not self._reads)
        names_head = any(map(self.is_head, words[:1]))
        if mention.is_apart and is_key and (not sets or target.part == "path"):
            return 0.0, ()
        # "The description of kim/notes" is not that text.
        is_owner = mention.kind in ("id", "name", "word") and mention.links[:1]
        if is_owner and mention.links[-1].key in ("of", "von") and not names_head:
            return 0.0, ()
        is_typed = target.is_date or target.is_money or target.part == "path"
        if (
            names_head
            and not is_typed
            and (mention.is_apart or (words[0].verb and not target.is_id))
        ):
            return 0.0, ()
        if names_head and self._is_for_title(mention, target):
            return 0.0, ()
        if share == 1:
            said = sum(any(w.names(term) for w in words) for term in target.terms)
            exact = sum(any(w.likeness(term) == 1 for w in words) for term in target.terms)
            return LABELLED - NUDGE * (3 * mention.is_apart - said - exact), words
        if share and mention.kind in target.field_terms and len(target.core) == 2:
            # The value says the rest: "cc" and an address name `ccEmail`.
            return LABELLED * all(mention.kind not in word.field_terms for word in words), words
        # A subscription is no subscription schedule.
        is_parent = "parent" in target.words  # "The folder x" is not the folder above it.
        if share >= 0.5 and not (names_head or is_parent or target.is_id or target.part == "path"):
            return _PARTLY, words
        if not label or mention.is_apart or label[0].verb or is_parent:
            return 0.0, ()
        described = not self.is_head(label[0]) and any(map(label[0].names, target.about[:3]))
        return (_DISTANT, label[:1]) if described else (0.0, ())

    def _is_for_title(self, mention: Mention, target: Property) -> bool:
        """Return whether it names a new record, and the property is no name: a product's `sku`."""
        is_name = mention.kind in ("quote", "name") and self._view.kinds.get("create") == 1
        is_other = target.part != "path" and not target.has_word("title_names", "text_names")
        return is_name and self._has_title and is_other

    def _by_trailer(
        self, mention: Mention, target: Property
    ) -> tuple[float, tuple[IntentWord, ...]]:
        share, words = self._naming([mention.trailer] if mention.trailer else [], target)
        if self._sentence.at(mention.words[-1].index + 1).is_in("rates"):
            is_size = target.is_named("size_names") and "page" in target.words
            return (_TRAILING, words) if is_size and share else (0.0, ())
        counts = mention.kind == "number" and (target.is_id or not target.is_numeric)
        return (_TRAILING, words) if share == 1 and not counts else (0.0, ())

    def _has_other_label(self, mention: Mention, target: Property) -> bool:
        """Return whether a noun before it says what it is: the 3 of "customer 3" is no order."""
        if not mention.label or mention.is_apart or mention.follows("namers", "causes"):
            return False
        nearest = mention.label[0]
        if nearest.verb or mention.kind in ("date", "amount", "email", "url", "phone"):
            return False
        if mention.kind == "number" and target.is_named("size_names"):
            return not nearest.is_in("newest")
        is_path = "/" in mention.texts[0] and bool(target.follows or _is_file_path(mention, target))
        return not (is_path or (self.is_head(nearest) and mention.kind in ("quote", "text")))

    def _by_distant_label(
        self, mention: Mention, target: Property
    ) -> tuple[float, tuple[IntentWord, ...]]:
        """Score "set the deadline of issue 3 to 5 May" and "assign issue 5 to bernd"."""
        if mention.is_apart and not (
            mention.follows("targets", "roles") or "rename" in self._verbs
        ):
            return 0.0, ()
        if (
            "rename" in self._verbs
            and mention.is_apart
            and target.part != "path"
            and (target.is_named("title_names") or target.words == ("new", "name"))
        ):
            verbs = (w for w in self._sentence.words if w.verb and "rename" in w.verb.concepts)
            return _DISTANT, (*verbs,)
        if target.part == "path" or (self._reads and not mention.trailer):
            return 0.0, ()
        if mention.is_apart and self._is_destination(mention, target):
            verbs = (w for w in self._sentence.words if w.verb and w.verb.concepts & MOVING)
            return _DISTANT, (*verbs,)
        at = self._sentence.at
        free = [
            word
            for word in self._sentence.words
            if word.is_content
            and word not in mention.words
            and (word.verb or not at(word.index + 1).is_literal)
            and (word.verb or word.index < mention.words[0].index)
        ]
        name = target.core or target.terms
        saying = tuple(word for word in free if any(map(word.names, name)))
        is_said = name and all(any(word.names(term) for word in saying) for term in name)
        is_own = bool(target.core) and self._is_own(target) and not target.is_named("title_names")
        is_title = mention.kind == "quote" and any(map(self.is_head, mention.label[:1]))
        fits = is_said and (mention.is_apart or not (is_own or is_title))
        return (_DISTANT + NUDGE * (len(name) - 1), saying) if fits else (0.0, ())

    def _is_destination(self, mention: Mention, target: Property) -> bool:
        """Return whether "move it to" can mean only this date."""
        dates = [each for each in self._properties if each.is_date]
        return bool(self._verbs & MOVING) and dates == [target] and mention.follows("targets")

    def _is_cued(self, mention: Mention, target: Property) -> bool:
        near = mention.links if mention.is_apart else (*mention.links, *mention.lead)
        if any(word.is_in("sources") for word in near):
            return target.has_word("source_names")
        return any(word.is_in("targets") for word in near) and target.has_word("target_names")

    def _by_cue(self, mention: Mention, target: Property) -> tuple[float, tuple[IntentWord, ...]]:
        """Score "from" and "to", an id's prefix such as `cus_`, and what is searched for."""
        kind, text = mention.kind, mention.texts[0]
        label = () if mention.is_apart else mention.label[:1]
        if (
            not target.is_date
            and kind not in ("amount", "date")
            and self._is_cued(mention, target)
            and all(any(map(word.names, target.about)) for word in label)
        ):
            return _CUED, label
        if kind in ("name", "word") and self._reads and target.is_named("author_names"):
            is_by = any(word.is_in("agents") for word in mention.links[:1])
            return _PARTLY * (is_by and all(map(self.is_head, mention.label[:1]))), ()
        if "parent" in target.words and target.is_id and not mention.is_apart:
            is_inside = any(word.is_in("insides") for word in mention.lead)
            is_kind = any(self.is_head(w) or any(map(w.names, target.about)) for w in label)
            if is_inside and is_kind:
                moves = (w for w in self._sentence.words if w.verb and "move" in w.verb.concepts)
                return _CUED, (*label, *moves)
        if (
            kind == "id"
            and (prefix := _ID_PREFIX.match(text))
            and not target.is_numeric
            and any(abbreviates(prefix[1].lower(), name) for name in self._names(target))
        ):
            is_key = target.is_id or target.part == "path" or target.core == target.terms
            return _PREFIXED * is_key, ()
        is_sought = kind in ("quote", "name", "word") and target.is_named("search_names")
        classes = ("seeking", "namers", *["having"] * (kind == "quote"))
        if is_sought and self._reads and any(word.is_in(*classes) for word in mention.links[:1]):
            return _CUED * ("search" in self._verbs or not mention.is_apart), ()
        return 0.0, ()

    def _by_form(self, mention: Mention, target: Property) -> float:
        """Score a value that no word labels, by its form alone."""
        kind, terms, is_top = mention.kind, target.field_terms, not target.parents
        if target.follows and kind == "id" and mention.texts[0].count("/") == 1:
            return _PARTLY + NUDGE * mention.follows("places")
        if kind == "email" and target.part == "path" and target.accepts(mention.texts[0]):
            return BY_FORM
        if kind in ("email", "phone", "url", "domain"):
            fits = kind in terms or target.shape.format in (kind, kind.replace("url", "uri"))
            return _PARTLY * (fits and not self._is_directed(mention, target)) + NUDGE * (
                fits and len(target.terms) == 1
            )
        if kind == "date":
            is_plain = self._is_own(target) or terms & {"created", "create"}
            return BY_FORM * bool(is_plain or target.required) + NUDGE * (not target.core)
        if kind == "percent":
            return BY_FORM
        if kind == "reason":
            return _PARTLY * ("reason" in terms)
        if kind == "measure":
            return BY_FORM
        if kind == "duration":
            lasts = terms & {"period", "duration", "hour", "minute"}
            return BY_FORM * bool(lasts and not any(w.key == "in" for w in mention.links))
        if kind == "amount":
            return BY_FORM * self._is_sum(target)
        if kind == "id" and (target.choices or _is_file_path(mention, target)):
            return BY_FORM
        if kind in ("id", "number"):
            return self._code_by_form(mention, target)
        if target.part == "path":
            is_object = not mention.is_apart or mention.follows("places", "sources", "targets")
            return BY_FORM * (
                is_object and not (target.follows or target.is_id) and bool(target.record)
            )
        if self._is_member(mention, target):
            return BY_FORM
        if kind == "word" or target.is_id or not is_top or mention.is_apart:
            return 0.0
        if kind == "name" and not (mention.label or mention.follows("namers")):
            return 0.0
        if self._reads:
            return BY_FORM * (target.is_named("search_names") or target.words == ("name",))
        is_title = target.is_named("title_names") or (
            target.required and target.has_word("title_names")
        )
        if is_title and not self._view.item and self._verbs.isdisjoint({"comment", "reply"}):
            return BY_FORM + NUDGE
        is_text = target.is_named("text_names") and kind != "name" and not self._view.item
        return BY_FORM * (is_text or (target.required and self._is_own(target)))

    def _is_member(self, mention: Mention, target: Property) -> bool:
        """Return whether it is the kim of "add kim to group 4", and the property takes people."""
        is_object = not mention.links and any(word.verb for word in mention.label[:1])
        return is_object and mention.kind != "quote" and target.is_named("member_names")

    def _is_directed(self, mention: Mention, target: Property) -> bool:
        """Return whether it is a sender or a recipient, and the sentence does not say which."""
        return target.has_word("source_names", "target_names") and not self._is_cued(
            mention, target
        )

    def _is_sum(self, target: Property) -> bool:
        is_main = (
            target.required
            or self._is_own(target)
            or len(target.core) == 1 == len(target.terms) - bool(target.bound)
        )
        sums = (p for p in self._properties if p.is_money and p.is_numeric and not p.parents)
        if not target.is_money or target.field_terms & QUALIFIERS - {"unit"}:
            return False
        return is_main or [*sums] == [target]

    def _code_by_form(self, mention: Mention, target: Property) -> float:
        following = self._sentence.at(mention.words[-1].index + 1)
        if mention.kind == "number" and mention.trailer:
            counts = self.is_head(mention.trailer)
            is_first = any(word.is_in("newest") for word in (*mention.links, *mention.label[:1]))
            return _PARTLY * (
                self._reads and target.is_named("size_names") and (counts or is_first)
            )
        if mention.kind == "number" and self._is_sum(target):
            is_sum = {"with", "mit", "for", "over", "ueber", "of"} & {w.key for w in mention.links}
            is_object = not mention.links and any(word.verb for word in mention.label[:1])
            return (BY_FORM - NUDGE) * bool(is_sum or is_object or mention.bound)
        is_share = mention.kind == "number" and following.key in ("of", "von")
        takes_it = target.is_id or (target.part == "path" and mention.kind == "id")
        is_key = takes_it and target.required
        return BY_FORM * (is_key and not is_share and not self._precedes_another(target))

    def _precedes_another(self, target: Property) -> bool:
        return any(other.follows == target.path[-1] for other in self._properties)

    def _may_be_value(self, mention: Mention, target: Property, score: float) -> bool:
        """Return whether a plain word can be this property's value."""
        trailed, labelled = score == _TRAILING, score >= LABELLED
        if not self.vetoes.stands_free(mention, trailed=trailed, labelled=labelled):
            return False
        word, is_led = mention.words[-1], mention.is_apart or mention.follows("roles")
        if not all(each.is_known for each in mention.words) or target.accepts(word.text):
            return True
        if target.part == "path" and not self._reads:
            # "In project shop" and "rename the label bug to" name a record.
            is_renamed = "rename" in self._verbs and self._sentence.at(word.index + 1).key == "to"
            is_place = any(each.is_in("places", "targets") for each in mention.lead[:1])
            return labelled and (is_renamed or is_place)
        if is_led and "rename" in self._verbs:
            return True
        has_lead = bool(mention.lead) and (not self._is_own(target) or target.required)
        has_lead |= any(each.key.endswith("ed") for each in mention.label[:1])  # "Tagged live"
        is_german = self._sentence.language == "de" and word.text[0].islower()
        return score == _CUED or (
            score >= LABELLED - 3 * NUDGE and (has_lead or is_german or is_led)
        )


def _is_file_path(mention: Mention, target: Property) -> bool:
    return mention.texts[0].startswith("/") and target.words == ("path",) and not mention.links


def _is_part(term: SearchTerm, of: SearchTerm) -> bool:
    return term_likeness(term, of) >= SAME or term.lemma in of.lemma.split()
