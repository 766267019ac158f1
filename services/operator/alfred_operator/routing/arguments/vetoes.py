"""Rules out the properties that a value cannot fill, whatever the words around it say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from alfred_operator.routing.arguments.edits import qualifies_record, settable
from alfred_operator.routing.arguments.mentions import Mention
from alfred_operator.routing.arguments.properties import Bound, Property
from alfred_operator.routing.arguments.sentence import IntentWord, Sentence, word_class
from alfred_operator.routing.operation_terms import OperationView
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.text.lexicon import lexicon
from alfred_shared.values.units import unit_of

_TWO_NAMES = re.compile(r"[a-z][\w.-]*/[a-z][\w.-]*")
FIGURES = ("amount", "number", "percent", "duration", "measure")
_GROUPED = frozenset({"phone", "mobile", "fax", "number", "iban"})


class Vetoes:
    def __init__(self, sentence: Sentence, view: OperationView, properties: Sequence[Property]):
        self._sentence = sentence
        self._view = view
        self._properties = properties
        self._reads = "read" in view.kinds
        self._settable = settable(view, properties)

    def with_bounds(self, mention: Mention) -> Iterator[Mention]:
        """Yield the mention as the ends of a range, where it gives one or both."""
        if mention.is_negated or self._is_inexact(mention):
            return
        if mention.kind in ("amount", "number") and self._reads:
            above, below = mention.follows("above"), mention.follows("below")
            yield replace(mention, bound="start" if above else "end" if below else None)
        elif mention.kind != "date":
            yield mention
        elif bound := self._date_bound(mention):
            yield replace(mention, bound=bound)
        elif period := mention.period:
            takes_day = any(p.is_date and not p.bound for p in self._properties)
            if period.first == period.last and (takes_day or not self._reads):
                yield mention
            # "From 5 May" may be that day, or all days since.
            elif period.first != period.last or all(w.key != "from" for w in mention.links):
                yield from (replace(mention, bound="start"), replace(mention, bound="end"))
        else:
            yield mention

    def _is_inexact(self, mention: Mention) -> bool:
        """Return whether it only stands near the value: "about 20", "to over 20", "like Leads"."""
        if not mention.links:
            return False
        nearest, *others = mention.links
        if mention.kind not in (*FIGURES, "date"):
            return nearest.is_in("likening") and not self._reads
        is_set = not self._reads and any(word.is_in("targets") for word in others[:1])
        return nearest.is_in("roughly") or (is_set and nearest.is_in("above", "below"))

    def _date_bound(self, mention: Mention) -> Bound | None:
        earlier = list(self._sentence.before(mention.words[0]))
        following = self._sentence.at(mention.words[-1].index + 1)
        closes = following.is_in("ends") or following.key in ("to", "on", "onwards", "-")
        if mention.follows("starts") or (mention.follows("sources") and closes):
            return "start"
        prior = earlier[len(mention.links) :][:1]
        continues = any(w.is_literal for w in prior) and any(
            w.key in ("between", "zwischen") or (w.key == "from" and mention.follows("targets"))
            for w in earlier[: len(mention.links) + 5]
        )
        return "end" if mention.follows("ends") or continues else None

    def stands_free(self, mention: Mention, *, trailed: bool, labelled: bool) -> bool:
        """Return whether the grammar lets it be a value, rather than an adjective or a noun.

        The flags say whether the property is named after the word, or before it.
        """
        if mention.kind != "word":
            return True
        determiners = lexicon().grammar[self._sentence.language].determiners
        word, has_article = mention.words[-1], any(w.key in determiners for w in mention.links[:1])
        is_led = mention.is_apart or mention.follows("roles")
        following = self._sentence.at(word.index + 1)
        if following.is_content and self._sentence.language == "en":
            # "In the kontor organization" names one, and "delete the stale branch" does not.
            labels_next = self._sentence.at(word.index + 2).is_literal
            if not ((is_led and trailed) or labels_next or following.key.endswith("ed")):
                return False
        elif has_article or word.key.endswith("ly"):
            return False
        return not (
            following.is_content
            and self._sentence.language == "de"
            and following.text[0].isupper()
            and word.key.endswith(("e", "en", "er", "es"))
            and not labelled
        )

    def _is_difference(self, mention: Mention, target: Property) -> bool:
        """Return whether it is "by 10" or "10 more", which need the present value."""
        if "update" not in self._view.kinds or target.is_id:
            return False
        verbs = (word.verb.lemma for word in self._sentence.words if word.verb)
        changes = not word_class("changing").isdisjoint(verbs) and self._view.needs
        compares = self._sentence.at(mention.words[-1].index + 1).is_in("comparing")
        is_new = mention.follows("targets") or not changes
        return mention.follows("steps") or compares or not is_new

    def _is_part(self, mention: Mention, target: Property) -> bool:
        """Return whether an unquoted name may have more words, as "To Call" and "Leads only" do."""
        first, sentence = mention.words[0], self._sentence
        before = sentence.at(first.index - 1)
        is_inside = sentence.at(before.index - 1).kind != "break"
        if before.is_stop and before.text.istitle() and is_inside and sentence.language == "en":
            return True
        rest = [w for w in sentence.after(mention.words[-1]) if w.kind != "break"]
        dangles = all(w.is_stop for w in rest) and not all(map(_is_courtesy, rest))
        return dangles and sentence.language == "en" and target.has_word("title_names")

    def _names_another(self, mention: Mention, target: Property) -> bool:
        """Return whether its label is a plainer property's name: `duration`, not `duration_min`."""
        said = tuple(word.key for word in mention.label[:1])
        extends = said and said != target.words and said[0] in target.words
        if not extends or target.is_id or target.part == "path" or mention.bound:
            return False
        rest = set(target.words) - {word.key for word in self._sentence.words}
        return bool(rest) and any(p.words == said and p.is_numeric for p in self._properties)

    def _is_cut(self, mention: Mention) -> bool:
        """Return whether more digits follow, as they do after the 040 of "040 555 1234"."""
        following = self._sentence.at(mention.words[-1].index + 1)
        return following.text.isdecimal() and not self._sentence.at(following.index + 1).is_content

    def can_hold(self, target: Property, mention: Mention) -> bool:
        """Return whether the value is of the property's type, and is the same end of a range."""
        kind, text = mention.kind, mention.texts[0]
        if len(mention.texts) > 1 and not target.takes_several:
            return False
        if target in self._settable and qualifies_record(self._sentence, mention, target):
            return False
        if target.is_named("shaping_names") and any(word.verb for word in mention.label[:1]):
            return False  # "Include kim in list 4" is no read.
        if kind in ("name", "word") and not self._reads and self._is_part(mention, target):
            return False
        if kind == "id" and text.startswith("/") and target.is_named("title_names"):
            return False
        if kind == "word" and mention.words[0].is_in("blanks"):
            return False
        if kind == "grouped":
            is_text = not (target.is_numeric or target.takes_several or target.part == "path")
            return is_text and not _GROUPED.isdisjoint({*target.field_terms, *target.words})
        is_said = any("given" in word.field_terms or word.key == "first" for word in mention.label)
        if "given" in target.field_terms and " " in text and not is_said:
            return False  # A whole name is no first name.
        if kind == "name" and " " in text and target.is_named("handle_names"):
            return False
        if target.choices:
            spellings = (str(choice).lower() for choice in target.choices)
            return kind in ("number", "id", "quote") and text.lower() in spellings
        if kind == "date" or target.is_date:
            is_deadline = mention.bound == "end" and bool(target.field_terms & {"due", "expiry"})
            may_differ = not self._reads and (is_deadline or not mention.bound)
            return (
                kind == "date" and target.is_date and (mention.bound == target.bound or may_differ)
            )
        if (mention.bound != target.bound and self._reads) or kind == "time":
            return False
        if kind in FIGURES and target.part != "path" and self._is_difference(mention, target):
            return False
        if kind in FIGURES and self._names_another(mention, target):
            return False
        if kind == "measure":
            unit = unit_of(text)
            return bool(unit and target.unit and unit.dimension == target.unit.dimension)
        if kind == "percent":
            return bool({"percent", "percentage", "rate"} & {*target.field_terms, *target.words})
        if kind == "amount":
            return not target.is_id and (target.is_money or target.is_numeric)
        if kind == "duration":
            is_code = len(mention.words) == 1 and "duration" in target.words  # "3h"
            is_code &= not target.is_numeric
            return not (target.is_id or target.is_money) and bool(target.unit or is_code)
        # The API gives a new record its id, so "contact 902" is one that exists.
        is_new = self._view.kinds.get("create") == 1 and not target.required
        is_member = self._view.parents and target.is_wrapped and EVERY_ROW in target.path
        if target.words == ("id",) and is_new and not is_member:
            return False
        # "Company 312" is an id, which `company_name` would take for a new company.
        if target.words[-1:] == ("name",) and target.part != "path" and kind != "quote":
            return not (target.is_numeric or text.lstrip("#").isdecimal())
        if (
            kind == "number"
            and not target.is_id
            and target.part != "path"
            and self._is_cut(mention)
        ):
            return False
        if kind == "number":
            is_prose = target.is_named("title_names", "text_names") and target.part != "path"
            return not is_prose and (not target.is_id or text.isdecimal())
        if target.is_numeric and kind == "id":
            return text.lstrip("#").isdecimal()
        if target.is_id and kind == "id" and _TWO_NAMES.fullmatch(text):
            return "path" in target.shape.description  # As in "the id or the path of a project"
        # A name for an id is looked up, but a list shows no `index` under that name.
        if target.is_id:
            is_position = target.is_numeric and not {"index", "number"}.isdisjoint(target.words)
            return kind not in ("text", "reason") and not is_position
        return not target.is_numeric


def _is_courtesy(word: IntentWord) -> bool:
    return word.is_in("politeness") or word.key in ("now", "thank", "you", "for", "me", "us")
