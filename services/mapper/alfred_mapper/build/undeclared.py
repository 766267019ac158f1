"""Takes the keys that a schema does not declare out of a body that a caller stated whole.

Most APIs ignore such a key without a word, so a misspelt `amount` would refund everything.
"""

from rapidfuzz.fuzz import ratio

from alfred_mapper.inputs.input_values import Fact
from alfred_mapper.unplaced import as_unplaced
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Candidate
from alfred_shared.contracts.mapping import Unplaced
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.schema import pointers
from alfred_shared.schema.leaves import EVERY_ROW
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact

MAX_DEPTH = 64
_ABOUT_OTHER_KEYS = frozenset({"additionalProperties", "patternProperties"})
_ALTERNATIVES = 3


class DeclaredKeys:
    """Filters a body, and collects in `unplaced` what it leaves out."""

    def __init__(self, pairings: Pairings, answers: dict[str, Json]) -> None:
        self._paired = pairings.fields
        self._answers = answers
        self.unplaced: dict[str, Unplaced] = {}
        self.answered: dict[str, str] = {}
        """The keys whose value a person gave to a property beside them."""

    def of(self, value: Json, shape: SchemaView, path: tuple[str, ...] = ()) -> Json:
        """Return `value` with each undeclared key renamed as it was paired, or else removed."""
        if len(path) > MAX_DEPTH:
            return value
        if isinstance(value, list):
            return [self.of(item, shape.items, (*path, EVERY_ROW)) for item in value]
        if not isinstance(value, dict):
            return value
        views = (shape, *shape.branches)
        is_open = not shape.members or any(
            view.keywords.keys() & _ABOUT_OTHER_KEYS for view in views
        )
        kept = {}
        for key, member in value.items():
            is_declared = is_open or key in shape.members or key in shape.required
            name = key if is_declared else self._paired_with(key, value, shape, path)
            if name is not None:
                inner = shape.members.get(name) or shape.additional or SchemaView()
                kept[name] = self.of(member, inner, (*path, name))
        return kept

    def _paired_with(
        self, key: str, members: dict[str, Json], shape: SchemaView, path: tuple[str, ...]
    ) -> str | None:
        name = ".".join(token for token in (*path, key) if token != EVERY_ROW)
        free = [n for n, member in shape.members.items() if not (n in members or member.read_only)]
        free.sort(key=lambda each: -_likeness(key, each))
        options = {pointers.join([*path, each]): each for each in (*free, key)}
        if paired := options.get(self._paired.get(name, "")):
            return paired
        given = [at for at in options if str(self._answers.get(at, "\0")) == str(members[key])]
        if len(given) == 1:
            self.answered[name] = given[0]
            return options[given[0]]
        candidates = [
            Candidate(value=at, label=shape.members[each].description, score=_likeness(key, each))
            for at, each in list(options.items())[: min(len(free), _ALTERNATIVES)]
        ]
        candidates.append(Candidate(value=pointers.join([*path, key]), label="Send it as it is"))
        unplaced = as_unplaced(name, Fact(members[key], "request"), "the spec has no such property")
        self.unplaced.setdefault(name, unplaced.but(candidates=tuple(candidates)))
        return None


def _likeness(key: str, name: str) -> float:
    return round(ratio(compact(key), compact(name)) / 100, 2)
