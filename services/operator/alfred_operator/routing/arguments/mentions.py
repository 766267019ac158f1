"""Finds the possible values in a sentence, each with the words around it that may label it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, takewhile

from alfred_operator.routing.arguments.periods import Period, is_time_unit, period_at
from alfred_operator.routing.arguments.properties import Bound, Property
from alfred_operator.routing.arguments.sentence import IntentWord, Sentence, listed_words
from alfred_shared.text.lexicon import lexicon
from alfred_shared.values import parse_date
from alfred_shared.values.units import unit_named

IsLabel = Callable[[IntentWord], bool]
"""Says whether a word names the operation or one of its properties."""

_LABEL_WORDS, _LINK_WORDS = 3, 4
_LISTABLE = ("id", "number", "name", "word", "quote", "email")
_GROUP = r"[A-Z]{0,4}\d[A-Z\d]{0,20}"
_GROUPS = re.compile(
    rf"(?:\(\d{{2,5}}\) ?|0\d{{1,4}} (?:/ )?)\d+(?:[ -]\d+)*|{_GROUP}(?: {_GROUP}){{2,11}}"
)
"""An area code and more digits, or three groups and more."""
_NEGATIVE = re.compile(r"[-−–](\d+)")
_TIME = re.compile(r"\d\d?:\d\d")
_WITH_UNIT = re.compile(r"[\d.,]+-?([^\W\d_]{2,}|h)")
_TIMES = ("time", "calendar", "months")
_NUMBER_SIGNS = ("no", "nr", "id")


@dataclass(frozen=True, eq=False)
class Mention:
    kind: str
    """A literal's kind, or `number`, `duration`, `measure`, `grouped`, `name`, `reason`, `text` or
    `word`."""
    words: tuple[IntentWord, ...]
    texts: tuple[str, ...]
    """Several for a list such as "clara and bernd"."""
    period: Period | None = None
    label: tuple[IntentWord, ...] = ()
    """The content words before it, the nearest first."""
    links: tuple[IntentWord, ...] = ()
    """The stop words between the label and it, the nearest first."""
    lead: tuple[IntentWord, ...] = ()
    """The stop words before the label."""
    trailer: IntentWord | None = None
    """A content word after it that labels nothing else: "190 € VAT"."""
    is_apart: bool = False
    """Whether a preposition parts it from the label: "orders of 2025" names no order."""
    is_negated: bool = False
    bound: Bound | None = None

    @property
    def excludes(self) -> bool:
        """Whether a range leaves this date out, as "after" does and "on or after" does not."""
        includes = any(word.key in ("or", "oder") for word in self.links)
        return self.follows("excluding") and not includes

    def follows(self, *classes: str) -> bool:
        return any(word.is_in(*classes) for word in self.links)


@dataclass(frozen=True)
class Pair:
    mention: Mention
    property: Property
    score: float
    label: tuple[IntentWord, ...] = ()
    """The words that name the property."""


def literal_mentions(sentence: Sentence, is_label: IsLabel, today: date) -> list[Mention]:
    """Return the values that can be told by their form, or by a word such as "called"."""
    found, index = list[Mention](), 0
    while index < len(sentence.words):
        word = sentence.words[index]
        mention = (
            _dated(sentence, word, today)
            or _free_text(sentence, word, is_label)
            or _grouped(sentence, word)
            or _literal(sentence, word)
            or _name(sentence, word, is_label)
        )
        found += [mention] if mention else []
        index = mention.words[-1].index + 1 if mention else index + 1
    return _in_context(sentence, found, found)


def bare_mentions(
    sentence: Sentence, words: Sequence[IntentWord], literals: Sequence[Mention]
) -> list[Mention]:
    """Return these plain words as possible values: the "bug" of "with the label bug"."""
    found = [Mention("word", (word,), (word.text,)) for word in words]
    return _in_context(sentence, found, literals)


def _dated(sentence: Sentence, word: IntentWord, today: date) -> Mention | None:
    if word.kind == "date":
        day = parse_date(word.text)
        period = Period(day.value, day.value) if day and not day.ambiguous else None
        at = word.index + 1 + (sentence.at(word.index + 1).key in ("at", "um"))
        if (
            period
            and _TIME.fullmatch(sentence.at(at).text)
            and sentence.at(at + 1).key not in ("am", "pm")
        ):
            words = sentence.words[word.index : at + 1 + (sentence.at(at + 1).key == "uhr")]
            return Mention("date", words, (f"{period.first} {sentence.at(at).text}",))
        return Mention("date", (word,), (word.text,), period)
    if found := period_at(sentence, word, today):
        words = sentence.words[word.index : word.index + found[1]]
        return Mention("date", words, (str(found[0].first),), found[0])
    return None


def _grouped(sentence: Sentence, word: IntentWord) -> Mention | None:
    """Return a number that is written in groups, as an IBAN or "(030) 12 45 67" is."""
    found = _GROUPS.match(sentence.text, word.start)
    if found is None:
        return None
    words = (*takewhile(lambda each: each.end <= found.end(), sentence.words[word.index :]),)
    is_plain = all(each.kind in ("id", "time", "break") for each in words)
    fits = len(words) > 1 and is_plain and words[-1].end == found.end()
    return _spanning(sentence, "grouped", words) if fits else None


def _literal(sentence: Sentence, word: IntentWord) -> Mention | None:
    if word.is_in("numerals"):
        number = listed_words("numerals").index(word.key) % 9 + 2
        return Mention("number", (word,), (str(number),))
    if not word.is_literal:
        return None
    if word.kind == "quote":
        return Mention("quote", (word,), (word.text[1 + word.text.startswith(",,") : -1],))
    if (joined := _WITH_UNIT.fullmatch(word.text)) and (named := unit_named(joined[1])):
        kind = "duration" if named.dimension in _TIMES else "measure"
        return Mention(kind, (word,), (word.text.replace("-", " "),))
    if word.kind == "signed":
        return Mention("id" if word.text.startswith("/") else "name", (word,), (word.text,))
    if negative := _NEGATIVE.fullmatch(word.text):
        return Mention("number", (word,), (f"-{negative[1]}",))
    if word.kind != "decimal" and not word.text.isdecimal():
        return Mention(word.kind, (word,), (word.text,))
    unit = sentence.at(word.index + 1)
    if unit.key in ("percent", "prozent"):
        return Mention("percent", (word, unit), (f"{word.text}%",))
    if is_time_unit(unit):
        return Mention("duration", (word, unit), (f"{word.text} {unit.text}",))
    if (named := unit_named(unit.key)) and named.dimension not in _TIMES:
        return Mention("measure", (word, unit), (f"{word.text} {unit.text}",))
    return Mention("number", (word,), (word.text,))


def _free_text(sentence: Sentence, word: IntentWord, is_label: IsLabel) -> Mention | None:
    """Return a reason, or the unquoted text after a colon."""
    before, earlier = sentence.at(word.index - 1), sentence.at(word.index - 2)
    if word.kind not in ("word", "slug") or (word.key == "of" and before.is_in("causes")):
        return None
    causes = before.is_in("causes") or (earlier.key, before.key) in (
        ("because", "of"),
        ("due", "to"),
    )
    if not (causes or (before.key == ":" and (is_label(earlier) or earlier.is_literal))):
        return None
    rest = (word, *sentence.after(word))
    words = (*takewhile(lambda w: w.kind not in ("break", "amount", "percent", "quote"), rest),)
    has_values = any(each.is_literal for each in words)
    if not causes and (has_values or (is_label(word) and "reason" not in earlier.field_terms)):
        return None
    return _spanning(sentence, "reason" if causes else "text", words)


def _name(sentence: Sentence, word: IntentWord, is_label: IsLabel) -> Mention | None:
    before = sentence.at(word.index - 1)
    is_named = before.is_in("namers") or sentence.text[before.end : word.start].strip() == "="
    if not word.terms or word.verb:
        return None
    if not word.text[0].isupper():
        return _spanning(sentence, "name", (word,)) if is_named and not word.is_stop else None
    determiners = lexicon().grammar[sentence.language].determiners
    # The "The" of "rename it to The Office"
    opens = word.key in determiners and before.is_in("namers", "targets", "roles")
    opens &= sentence.at(word.index + 1).text[0].isupper()
    is_first = before.kind == "break" and before.key not in ",:"
    if (word.is_stop and not opens) or (is_first and word.is_known):
        return None
    run = [word, *takewhile(lambda w: bool(w.terms) and w.text[0].isupper(), sentence.after(word))]
    is_firm_name = run[-1].is_stop and before.is_in("sources", "targets", "places")
    if not (is_named or is_firm_name):
        if is_label(word):
            return None
        # Every German noun has a capital, but a name has no article.
        has_article = before.key in determiners
        is_noun = sentence.language == "de" and len(run) == 1 and (has_article or word.is_known)
        if is_noun or not word.index:
            return None
    return _spanning(sentence, "name", (*run,))


def _spanning(sentence: Sentence, kind: str, words: tuple[IntentWord, ...]) -> Mention:
    return Mention(kind, words, (sentence.text[words[0].start : words[-1].end],))


def _in_context(
    sentence: Sentence, found: Sequence[Mention], literals: Sequence[Mention]
) -> list[Mention]:
    inside = {word.index for mention in literals for word in mention.words}
    return [_labelled(sentence, mention, inside) for mention in _listed(sentence, found)]


def _listed(sentence: Sentence, found: Sequence[Mention]) -> Iterator[Mention]:
    """Yield the mentions, with each enumeration of like values as one."""
    last: Mention | None = None
    for mention in found:
        between = sentence.words[last.words[-1].index + 1 : mention.words[0].index] if last else ()
        is_joined = between and all(w.key == "," or w.is_in("joiners") for w in between)
        labels_next = sentence.at(mention.words[-1].index + 1).is_literal
        if last and is_joined and last.kind == mention.kind in _LISTABLE and not labels_next:
            last = replace(last, words=last.words + mention.words, texts=last.texts + mention.texts)
            continue
        yield from filter(None, [last])
        last = mention
    yield from filter(None, [last])


def _labelled(sentence: Sentence, mention: Mention, inside: set[int]) -> Mention:
    def is_link(word: IntentWord) -> bool:
        ends_sign = word.key == "." and sentence.at(word.index - 1).key in _NUMBER_SIGNS
        is_grammar = word.is_stop or word.is_in("above", "below", "starts", "causes", "namers")
        return word.index not in inside and (is_grammar or word.key == ":" or ends_sign)

    def run(
        first: IntentWord, belongs: Callable[[IntentWord], bool], most: int
    ) -> tuple[IntentWord, ...]:
        return (*islice(takewhile(belongs, sentence.before(first)), most),)

    links = run(mention.words[0], is_link, _LINK_WORDS)
    joiner = next((n for n, word in enumerate(links) if word.is_in("joiners")), None)
    links = links if joiner is None else links[: joiner + 1]
    first = (mention.words[0], *links)[-1]
    label = run(first, lambda w: w.is_content and w.index not in inside, _LABEL_WORDS)
    if label and sentence.at(label[-1].index - 1).is_in("ordinals"):
        label = (*label, sentence.at(label[-1].index - 1))  # "First name"
    label = () if joiner is not None else label
    lead = run(label[-1], is_link, _LINK_WORDS) if label else ()
    prepositions = lexicon().grammar[sentence.language].prepositions
    is_apart = any(word.key in prepositions for word in links)
    is_apart &= [word.key for word in links[:1]] != ["id"]  # "The order with the id 7"
    near = links if any(word.verb for word in label) else (*links, *lead)
    negations = [word for word in near if word.is_in("negations")]
    is_negated = any(w.key != "no" or w in lead for w in negations)
    return replace(
        mention,
        label=label,
        links=links,
        lead=lead,
        trailer=_trailer(sentence, mention, inside),
        is_apart=is_apart,
        is_negated=is_negated,
    )


def _trailer(sentence: Sentence, mention: Mention, inside: set[int]) -> IntentWord | None:
    index = mention.words[-1].index + 1
    if sentence.at(index).is_in("roles", "rates"):
        index += 1 + sentence.at(index + 1).is_stop
    word, following = sentence.at(index), sentence.at(index + 1)
    # The "assigned" of "in a/b assigned to kim" labels what follows.
    leads_on = index + 1 in inside or (word.key.endswith("ed") and following.key in ("to", "by"))
    return word if word.is_content and index not in inside and not leads_on else None
