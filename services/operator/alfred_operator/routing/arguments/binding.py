"""Binds an intent to one operation: its values, and the words that are left over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain

from alfred_operator.routing.arguments.completeness import needs_values
from alfred_operator.routing.arguments.edits import describing, former_value, settable
from alfred_operator.routing.arguments.evidence import LABELLED
from alfred_operator.routing.arguments.leftovers import Surroundings, take_paper_words, unused_words
from alfred_operator.routing.arguments.mentions import (
    Mention,
    Pair,
    bare_mentions,
    literal_mentions,
)
from alfred_operator.routing.arguments.options import Option, Options
from alfred_operator.routing.arguments.pairing import Pairing
from alfred_operator.routing.arguments.properties import Property
from alfred_operator.routing.arguments.sentence import (
    RELATED,
    SAME,
    IntentWord,
    Usage,
    parse_sentence,
)
from alfred_operator.routing.arguments.vetoes import FIGURES
from alfred_operator.routing.operation_terms import OperationView
from alfred_shared.contracts.base_model import Json
from alfred_shared.text.lexicon import Language
from alfred_shared.values import currency_in, parse_number

MAX_WORDS = 200
"""In a longer intent no value is read, and so its words are asked about."""
_NAMES = ("name", "word", "quote", "email")


@dataclass(frozen=True)
class Argument:
    property: Property
    value: Json
    words: tuple[IntentWord, ...]
    spoken: bool = False
    """Whether it is a number or a date as people write it, in their units."""
    names: tuple[str, ...] = ()
    """Names that stand for the ids that the property takes."""


@dataclass(frozen=True)
class Binding:
    arguments: tuple[Argument, ...]
    language: Language
    words: tuple[IntentWord, ...]
    taken: tuple[IntentWord, ...]
    """The words of the body's and the query's values, and their labels."""
    unused: tuple[IntentWord, ...]
    missing: tuple[Property, ...]
    """The required properties that have no value."""
    amounts: tuple[str, ...] = ()
    """The amounts among the arguments, as written."""
    needs_values: bool = False
    """Whether the call would miss its point without values."""

    def currency(self, locale: str | None) -> str | None:
        """Return the currency of the amounts, if they name one and the same."""
        marks = {currency_in(text, locale) for text in self.amounts} - {()}
        return min(marks)[0] if len(marks) == 1 and len(min(marks)) == 1 else None


def bind(
    intent: str,
    view: OperationView,
    properties: Sequence[Property],
    today: date,
    surroundings: Surroundings,
) -> Binding:
    """Return the arguments that the intent gives.

    With documents, which supply the values, only a value that a word labels is taken.
    """
    sentence, has_documents = parse_sentence(intent), surroundings.has_documents
    usage, pairing = Usage(sentence), Pairing(sentence, view, properties)
    own = (*view.head, *view.qualifiers, *chain(*view.parents), *view.verbs)
    named = {term for each in properties for term in (*each.terms, *each.record_terms)}
    choices = {str(choice).lower() for each in properties for choice in each.choices}

    def is_label(word: IntentWord) -> bool:
        says = (word.likeness(term) >= SAME for term in (*own, *named))
        return word.is_content and (
            word.key in choices or word.key in surroundings.api_words or any(says)
        )

    def paired(mentions: Sequence[Mention], taken: Sequence[Property]) -> list[Pair]:
        pairs = pairing.best(mentions, taken)
        return [p for p in pairs if not has_documents or _is_explicit(p)]

    is_short = len(sentence.words) <= MAX_WORDS
    literals = literal_mentions(sentence, is_label, today) if is_short else []
    pairs = paired(literals, ())
    pairs += [] if has_documents else pairing.split_name(literals, pairs)
    for pair in pairs:
        _take_pair(usage, pair)
    if surroundings.books or has_documents:
        take_paper_words(usage, has_documents=has_documents)
    # The words of a name or a reason without a place must not become flags.
    unplaced = [m for m in literals if m.kind != "reason" and len(m.words) > 1]
    inside = {word for mention in unplaced for word in mention.words}
    rest = [each for each in properties if all(pair.property is not each for pair in pairs)]
    targets = settable(view, properties)
    found = Options(usage, view, rest).read(targets) if is_short else []
    options = [option for option in found if inside.isdisjoint(option.words)]
    for option in options:
        _take_option(usage, option)
    inside = {word for mention in literals for word in mention.words}
    bare = [
        word
        for word in (sentence.words if is_short else ())
        if word.is_content and usage.is_free(word) and not (word.verb or word in inside)
        if not (word.phrase and is_label(word))
        if word.kind == "slug" or all(word.likeness(term) < 1 for term in (*own, *named))
    ]
    taken = [pair.property for pair in pairs] + [option.property for option in options]
    for pair in paired(bare_mentions(sentence, bare, literals), taken):
        if all(usage.is_free(word) for word in pair.mention.words):
            _take_pair(usage, pair)
            pairs.append(pair)
            # The "branch" of "set the default branch to main" is a label, and so no flag.
            options = [o for o in options if o.helpers or not {*o.words} <= {*pair.label}]
    if targets:
        chosen = [word for option in options for word in option.words]
        for pair in [*describing(sentence, pairs, chosen, targets)]:
            pairs.remove(pair)
            usage.release(pair.mention.words)
        usage.take(word for pair in pairs for word in former_value(pair, literals))
    arguments = (*chain.from_iterable(_arguments(p, properties) for p in pairs), *_chosen(options))
    said = [(*p.label, *p.mention.words) for p in pairs if p.property.part != "path"]
    filled = {argument.property for argument in arguments}
    return Binding(
        arguments,
        sentence.language,
        sentence.words,
        taken=(*dict.fromkeys(chain(*said, *(option.words for option in options))),),
        unused=(*unused_words(usage, view, properties, filled, surroundings),),
        missing=tuple(each for each in properties if each.required and each not in filled),
        amounts=tuple(p.mention.texts[0] for p in pairs if p.mention.kind == "amount"),
        needs_values=needs_values(sentence, view, properties),
    )


def _is_explicit(pair: Pair) -> bool:
    return pair.property.part == "path" or (bool(pair.label) and pair.score > LABELLED / 2)


def _take_pair(usage: Usage, pair: Pair) -> None:
    mention, target = pair.mention, pair.property
    usage.take(mention.words)
    usage.take(w for w in mention.links if w.is_in("namers", "causes"))
    if mention.bound:
        usage.take(w for w in mention.links if w.is_in("starts", "ends", "above", "below"))
    if mention.kind == "reason":
        usage.take(word for word in mention.label[:1] if word.key == "due")
    if target.is_named("size_names"):
        usage.take(w for w in (*mention.links, *mention.label[:1]) if w.is_in("newest"))
    for word in pair.label:
        if len(word.terms) == 1 or word.field_terms <= target.field_terms:
            usage.take([word])
        usage.take_matching(word, (*target.terms, *target.record_terms), RELATED)
    if mention.kind == "date" or mention.bound:  # The "updated" of "updated since May"
        usage.take(word for word in mention.label[:1] if any(map(word.names, target.about)))
    # The "first" of "first name", or the "full" of "full name".
    extra = (*mention.label, *mention.lead[:1])
    usage.take(word for word in extra if word.key in target.words and not word.is_in("negations"))


def _take_option(usage: Usage, option: Option) -> None:
    usage.take(option.helpers)
    usage.take(word for word in option.words if len(word.terms) == 1 or len(option.words) > 1)
    for word in option.words:
        usage.take_matching(word, option.terms, SAME)


def _chosen(options: Sequence[Option]) -> Iterator[Argument]:
    for target in dict.fromkeys(option.property for option in options):
        own = [option for option in options if option.property is target]
        values = list(dict.fromkeys(option.value for option in own))
        words = tuple(word for option in own for word in option.words)
        yield Argument(target, _packed(target, values), words)


def _packed(target: Property, values: Sequence[Json]) -> Json:
    if target.shape.is_array:
        return list(values)
    return values[0] if len(values) == 1 else ",".join(values)


def _arguments(pair: Pair, properties: Sequence[Property]) -> Iterator[Argument]:
    mention, target = pair.mention, pair.property
    texts, words = mention.texts, mention.words
    if mention.kind == "date":
        moment = _moment(mention, target)
        if target.is_bare_timestamp and moment.endswith("Z"):
            moment = str(int(datetime.fromisoformat(moment).timestamp()))
        yield Argument(target, moment, words, spoken=True)
    elif mention.kind in FIGURES and not target.is_id:
        is_figure = target.is_numeric or target.is_money
        yield Argument(target, _packed(target, [*map(_figure, texts)]), words, spoken=is_figure)
    elif target.follows and texts[0].count("/") == 1:
        owner, name = texts[0].split("/")
        before = (p for p in properties if (p.call, p.path) == (target.call, (target.follows,)))
        yield from (Argument(each, owner, words) for each in before)
        yield Argument(target, name, words)
    elif target.is_id and mention.kind in _NAMES and not _is_written_as_id(pair):
        yield Argument(target, None, words, names=texts)
    else:
        is_key = target.is_id or target.is_numeric or "number" in target.field_terms
        values = [text.lstrip("#") if is_key else text.lstrip("@") for text in texts]
        yield Argument(target, _packed(target, texts if mention.kind == "quote" else values), words)


def _is_written_as_id(pair: Pair) -> bool:
    """Return whether a word has the form of an id, as `abc_def` has and `Jane` has not."""
    text = pair.mention.texts[0]
    if pair.property.is_numeric:
        return text.isdecimal()
    is_said = pair.property.accepts(text) or any(word.key == "id" for word in pair.mention.links)
    return is_said or bool(re.fullmatch(r"(?=.*[\d_])[\w-]+|[A-Z]{3,}", text))


def _figure(text: str) -> str:
    cents = re.fullmatch(r"(\d+) ?cents?", text, re.IGNORECASE)
    number = parse_number(cents[1]) if cents else None
    return str(number.value * Decimal("0.01")) if number else text


def _moment(mention: Mention, target: Property) -> str:
    """Return the date, or the moment at which the mentioned range begins or ends."""
    if mention.period is None or not (mention.bound and target.bound):
        is_end = mention.period and mention.bound == "end"
        return str(mention.period.last) if mention.period and is_end else mention.texts[0]
    (first, last), day = mention.period, timedelta(1)
    excludes, is_exclusive = mention.excludes, target.has_word("exclusive_names")
    if mention.bound == "start":
        start = last + day if excludes else first
        return f"{start}T00:00:00Z" if target.has_time else str(start - day * is_exclusive)
    end = first - day if excludes else last
    if not target.has_time:
        return str(end + day * is_exclusive)
    return f"{end + day}T00:00:00Z" if is_exclusive else f"{end}T23:59:59Z"
