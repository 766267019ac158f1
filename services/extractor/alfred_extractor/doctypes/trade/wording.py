"""What sentences state about tax and payment, be they printed or an e-invoice's notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from alfred_extractor.layout.spans import Span
from alfred_extractor.layout.vocabulary import Cues, fold_letters
from alfred_shared.text.vocabulary import read_table

MAX_SENTENCE = 600
NEGATION_REACH = 6
"""A negation up to this many words before a wording, in its clause, denies it."""

_SENTENCE_END = r"(?<![Gg]gf\.)(?<!vtl\.)(?<!gem\.)(?<!Nr\.)(?<!No\.)(?<=[.!?]) +(?=[A-ZÄÖÜÉ])"
_CLAUSE_END = r"[,;] | [-/|] | (?:oder|or|ou|und|and) "
_PERCENT = r"(\d{1,2}(?:[.,]\d{1,3})?) ?%"
_EARLY = r"skonto|escompte|betalingskorting|(?:cash|early.payment|prompt.payment) discount"
_DISCOUNTS = (
    rf"{_PERCENT} ?(?:d')?(?:{_EARLY})",
    rf"(?:{_EARLY})[^%]{{0,50}}?(?<![\d.,]){_PERCENT}",
    rf"{_PERCENT} (?:discount|korting) (?:if|when|for|bij|indien) (?:paid|payment|beta)",
    r"\b(\d(?:\.\d+)?) ?%? ?/ ?(\d{1,2}),? n(?:et)?[ /]?\d",
)
_DAYS = r"(\d{1,3}) ?(?:kalender|werk)?(?:tage|days|jours|dagen)"
_NUMBER = (
    r"(?:rechnung|invoice|facture|factuur)s?(?: (?:initiale|d'origine))?"
    r"\W*(?:(?:nummer|number|numero|nr|no)\W*)?((?=[\w/-]*\d)\w[\w/-]+\w)(?![\w/-]|[.,]\d)"
)
_REPLACES = (
    r"\b(?:ersetzt|storn|korr|berichtig|ursprung|replac|supersed|cancels|correct|amend|remplace"
    r"|annule|rectif|vervangt|oorspronkelijk|original)\w*?\W*(?:\w+\W+){0,3}?"
)
_PAYEE = r"^(?:zahlungsempfanger|payee|beneficiaire|begunstigde) ?: ?(\w.+)"
_ASSIGNEE = r"\b(?:an die|an|to|aan|a)\s+((?:[A-Z][\w&.-]*,? ?)+)"


@dataclass(frozen=True)
class PrintedSentence:
    text: str
    spans: Sequence[Span] = ()
    """The printed lines of its passage."""

    @cached_property
    def folded(self) -> str:
        return fold_letters(self.text)


class Said(NamedTuple):
    value: str
    sentence: PrintedSentence


@cache
def _cues(group: str) -> Cues:
    return Cues(read_table(__package__, "wording.toml")[group])


def has_sign(sign: str, folded: str) -> bool:
    return _cues("sign").fits(sign, folded)


def sentences_of(text: str, spans: Sequence[Span] = ()) -> list[PrintedSentence]:
    return [PrintedSentence(part[:MAX_SENTENCE], spans) for part in re.split(_SENTENCE_END, text)]


class Wording:
    def __init__(self, sentences: Sequence[PrintedSentence]) -> None:
        self.sentences = sentences
        self._text = "\n".join(sentence.folded for sentence in sentences)

    def asserting(self, group: str, cue: str) -> Iterator[PrintedSentence]:
        """Yield the sentences that state the cue, neither negated nor under a condition."""
        for sentence in self.sentences if cue in self._found(group) else ():
            match = _cues(group)[cue].search(sentence.folded)
            if match and not _is_withdrawn(match, of_tax=group == "category"):
                yield sentence

    def first(self, group: str, *cues: str) -> Said | None:
        """Return the first of these cues, or else of the group's, that a sentence asserts."""
        found = (Said(c, s) for c in cues or self._found(group) for s in self.asserting(group, c))
        return next(found, None)

    def paid(self) -> Iterator[PrintedSentence]:
        """Yield the sentences which say that the whole has been paid."""
        for sentence in self.asserting("payment", "paid"):
            clauses = re.split(_CLAUSE_END, sentence.folded)
            own = next(filter(_cues("payment")["paid"].search, clauses), sentence.folded)
            if not (has_sign("obligation", own) or has_sign("part", own)):
                yield sentence

    def titles(self) -> Iterator[Said]:
        for cue in self._found("title"):
            yield from (Said(cue, sentence) for sentence in self.asserting("title", cue))

    def cash_discount(self) -> dict[str, Said]:
        """Return the first discount for early payment, by concept."""
        for sentence in (s for s in self.sentences if "%" in s.text or "/" in s.text):
            for clause in re.split(_CLAUSE_END, sentence.folded):
                match = next(filter(None, (re.search(p, clause) for p in _DISCOUNTS)), None)
                if match is None or not float(percent := match[1].replace(",", ".")):
                    continue
                found = {"cash_discount_percent": Said(percent, sentence)}
                if days := match.groups()[1:] or re.findall(_DAYS, clause):
                    found["cash_discount_days"] = Said(days[0], sentence)
                return found
        return {}

    def preceding_invoice(self, own: str, *, any_cited: bool) -> Said | None:
        """Return the invoice that this one replaces or, with `any_cited`, only names."""
        pattern = re.compile(_NUMBER if any_cited else _REPLACES + _NUMBER)
        for sentence in self.sentences:
            for match in pattern.finditer(sentence.folded):
                number = sentence.text[match.start(1) : match.end(1)]
                # A credit note's own number may be the invoice's with a prefix.
                printed = re.finditer(re.escape(own), sentence.text)
                is_own = any(each.start() <= match.start(1) < each.end() for each in printed)
                if not is_own and not _is_withdrawn(match, of_tax=False):
                    return Said(number, sentence)
        return None

    def payee(self) -> Said | None:
        """Return the labelled payee, or whom the claim was assigned to: at worst, that sentence."""
        for sentence in self.sentences:
            if match := re.match(_PAYEE, sentence.folded):
                return Said(sentence.text[match.start(1) :].split(",")[0], sentence)
        for sentence in self.sentences if "assigned" in self._found("payment") else ():
            if _cues("payment")["assigned"].search(sentence.folded):
                named = re.search(_ASSIGNEE, sentence.text)
                return Said(named[1].strip(" ,.") if named else sentence.text, sentence)
        return None

    def _found(self, group: str) -> tuple[str, ...]:
        return _cues(group).matching(self._text)


def _is_withdrawn(match: re.Match[str], *, of_tax: bool) -> bool:
    """Return whether the sentence negates the matched words, or puts a condition on them."""
    sentence = match.string
    if has_sign("condition", sentence) or has_sign("denial", sentence[match.end() :]):
        return True
    clause = re.split(rf"{_CLAUSE_END}|[:(]", sentence[: match.start()])[-1]
    before = " ".join(clause.split()[-NEGATION_REACH:])
    if of_tax:
        # In "no VAT under the reverse charge", it is the tax that is negated.
        return has_sign("negation", before) and not has_sign("tax", clause)
    return has_sign("negation", f"{before} {match[0].partition(' ')[2]}")
