"""Fit the weights of local routing: `python -m tools.fit_routing CORPUS...`.

A corpus is a folder with `specs/` and `cases.jsonl`, one case a line:

    {"spec": "shop.json", "intent": "Call off order 7", "gold": ["POST /orders/{id}/cancel"],
     "mode": "any"}

With the mode `any`, each gold operation will do; with `all`, the intent takes all of them; with
`none`, the API cannot do it. The same corpora and lexicon always give the same weights.
"""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from alfred_operator.catalog import load_spec
from alfred_operator.planning.allowed_operations import AllowedOperations
from alfred_operator.routing.calls import CallFeatures, call_features
from alfred_operator.routing.features import WEIGHTS_FILE, Features
from alfred_operator.routing.intents import parse_intent
from alfred_operator.routing.operation_terms import view_of
from alfred_operator.routing.ranking import Hit, Ranker
from alfred_shared.config.profiles import Profile
from alfred_shared.errors import AlfredError
from tools.softmax import Example, fit_softmax

SEARCH = (*Features._fields, "any_operation")
CALLS = CallFeatures._fields
FIXED = {"recipe": 2.0, "deprecated": -1.2, "deletes_container": -4.0}
"""A corpus has no recipes, and too few cases of the others to learn from."""
SHRINKAGE = 0.4
SEVERAL_CALLS = 0.5
"""What a case of the mode `all` counts: its gold does not say which call is the main one."""


@dataclass(frozen=True)
class Case:
    api: AllowedOperations
    intent: str
    hits: list[Hit]
    gold: list[str]
    weight: float

    def example(self, hits: Sequence[Hit], rows: Sequence[Sequence[float]], width: int) -> Example:
        operations = [hit.view.operation for hit in hits]
        right = [f"{each.method} {each.path}" in self.gold for each in operations]
        features = np.array([*rows, [0.0] * width], dtype=float)
        return Example(features, np.array([*right, not any(right)]), self.weight)

    def for_search(self) -> Example:
        return self.example(self.hits, [[*hit.features, 1.0] for hit in self.hits], len(SEARCH))

    def for_calls(self, search: Mapping[str, float]) -> Example:
        """Return the whole calls of the operations that these search weights rank first."""
        odds = self.for_search().features[:-1] @ np.array(list(search.values()))
        hits = [replace(h, log_odds=float(o)) for h, o in zip(self.hits, odds, strict=True)]
        hits.sort(key=lambda hit: (-hit.log_odds, hit.view.operation.id))
        calls = call_features(hits, lambda name: self.api.reader.bind(self.intent, name, False))
        return self.example([hit for hit, _ in calls], [row for _, row in calls], len(CALLS))


@cache
def loaded(spec: Path) -> tuple[AllowedOperations, Ranker]:
    api = AllowedOperations(Profile(spec=str(spec)), load_spec(str(spec)))
    return api, Ranker([view_of(operation) for operation in api.reader.operations.values()])


def cases_in(corpus: Path) -> Iterator[Case]:
    for line in filter(str.strip, (corpus / "cases.jsonl").read_text("utf-8-sig").split("\n")):
        case = json.loads(line)
        api, ranker = loaded(corpus / "specs" / case["spec"])
        hits = ranker.rank(ranker.with_id_hints(parse_intent(case["intent"])[0]), lambda _: True)
        weight = SEVERAL_CALLS if case["mode"] == "all" else 1.0
        yield Case(api, case["intent"], hits, case["gold"], weight)


def fit(examples: Sequence[Example], names: Sequence[str]) -> dict[str, float]:
    """Return the weights by name. The last name is the constant's."""
    penalty = np.array([*(SHRINKAGE for _ in names[1:]), SHRINKAGE / 100])
    weights = fit_softmax(examples, penalty, np.array([FIXED.get(name, 0.0) for name in names]))
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path, nargs="+", metavar="CORPUS")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE, help="default: the router's")
    arguments = parser.parse_args(argv)
    try:
        cases = [case for corpus in arguments.corpora for case in cases_in(corpus)]
    except (OSError, ValueError, KeyError, AlfredError) as error:
        parser.error(f"cannot read the corpus: {error}")
    if not cases:
        parser.error("the corpus has no cases")
    search = fit([case.for_search() for case in cases], SEARCH)
    calls = fit([case.for_calls(search) for case in cases], CALLS)
    arguments.output.write_text(json.dumps({"search": search, "calls": calls}, indent=2) + "\n")
    print(f"Fitted to {len(cases)} intents, and written to {arguments.output}")


if __name__ == "__main__":
    main()
