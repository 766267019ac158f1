"""Labels that share words with a field's name or description. They never make a value sure."""

from collections.abc import Iterable, Iterator

from alfred_extractor.layout.forms.mentions import Mention
from alfred_extractor.layout.spans import Span
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.fields import WantedField
from alfred_shared.text.morphology import stem

LEAST, MOST = 0.5, 0.8
_KINDS = frozenset(map(stem, ("name", "number", "date", "amount")))
_VAGUE = _KINDS | set(map(stem, ("id", "code", "type", "person", "what", "where", "did", "how")))


def paraphrases(field: WantedField, labels: Iterable[Span]) -> Iterator[Mention]:
    """A label fits if it holds the whole name, or if the description holds the whole label."""
    name, described = _stems(field.name), _stems(field.description)
    core, meant = name - _VAGUE, name | described
    for label in labels:
        printed = _stems(label.text)
        own = printed - _VAGUE
        if not own & meant or _is_other_kind(printed, meant, field):
            continue
        explained = bool(described) and (own <= meant or 2 * len(printed & meant) > len(printed))
        if explained or (core and core <= own):
            share = len(printed & meant) / len(printed | meant)
            yield Mention(label, LEAST + (MOST - LEAST) * share)


def _is_other_kind(printed: set[str], meant: set[str], field: WantedField) -> bool:
    """An "Order date" is no order number, nor an "Account name" an account number."""
    wanted = meant & _KINDS | ({stem("date")} if field.type == "date" else set())
    return bool(printed & _KINDS and wanted and not printed & wanted)


def _stems(text: str) -> set[str]:
    return set(map(stem, terms_of(text)))
