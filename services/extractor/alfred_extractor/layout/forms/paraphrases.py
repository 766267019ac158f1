"""Labels that share words with a field's name or description. They never make a value sure."""

from collections.abc import Iterable, Iterator

from alfred_extractor.layout.forms.mentions import PrintedName
from alfred_extractor.layout.spans import Span
from alfred_shared.concepts import terms_of
from alfred_shared.contracts.fields import WantedField
from alfred_shared.text.morphology import stem

_KINDS = ("name", "number", "date", "amount", "id", "code", "type", "person")
_VAGUE = frozenset(map(stem, (*_KINDS, "what", "where", "did", "how")))


def paraphrases(field: WantedField, labels: Iterable[Span]) -> Iterator[PrintedName]:
    """Yield the labels that hold the whole name, or that the description holds whole."""
    name, described = _stems(field.name), _stems(field.description)
    core, meant = name - _VAGUE, name | described
    for label in labels:
        printed = _stems(label.text)
        own = printed - _VAGUE
        if not own & meant:
            continue
        explained = bool(described) and (own <= meant or 2 * len(printed & meant) > len(printed))
        if explained or (core and core <= own):
            is_near = 2 * len(printed & meant) >= len(printed | meant)
            yield PrintedName(label, "paraphrase" if is_near else "loose_paraphrase")


def _stems(text: str) -> set[str]:
    return set(map(stem, terms_of(text)))
