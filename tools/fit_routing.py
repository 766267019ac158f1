"""Fit the weights of local routing: `python -m tools.fit_routing CORPUS...`.

A corpus is a folder with `specs/` and `cases.jsonl`, one case a line:

    {"spec": "shop.json", "intent": "Call off order 7", "gold": ["POST /orders/{id}/cancel"],
     "mode": "any"}

With the mode `any`, each gold operation will do; with `all`, the intent takes all of them; with
`none`, the API cannot do it. The same corpora and lexicon always give the same weights.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alfred_operator.catalog import load_spec
from alfred_operator.planning.allowed_operations import AllowedOperations
from alfred_operator.routing.features import WEIGHTS_FILE, Features
from alfred_operator.routing.intents import parse_intent
from alfred_operator.routing.operation_terms import view_of
from alfred_operator.routing.ranking import Ranker
from alfred_shared.config.profiles import Profile
from alfred_shared.errors import AlfredError

Array = NDArray[np.float64]

NAMES = (*Features._fields, "any_operation")
FIXED = {"recipe": 2.0, "deprecated": -1.2}
"""A corpus has no recipes, and too few deprecated operations to learn from."""
SHRINKAGE = 0.15
SEVERAL_CALLS = 0.5
"""What a case of the mode `all` counts: its gold does not say which call is the main one."""
ROUNDS = 30
LONGEST_STEP = 1.0
"""Far from the answer, a full Newton step overshoots."""


@dataclass(frozen=True)
class Example:
    features: Array
    """A row for each operation examined, and a last one of zeros for "nothing fits"."""
    right: NDArray[np.bool_]
    weight: float


@cache
def ranker_for(spec: Path) -> Ranker:
    allowed_operations = AllowedOperations(Profile(spec=str(spec)), load_spec(str(spec)))
    return Ranker([view_of(operation) for operation in allowed_operations.index().operations])


def examples_in(corpus: Path) -> Iterator[Example]:
    for line in filter(str.strip, (corpus / "cases.jsonl").read_text("utf-8-sig").split("\n")):
        case = json.loads(line)
        ranker = ranker_for(corpus / "specs" / case["spec"])
        task = ranker.with_id_hints(parse_intent(case["intent"])[0])
        hits = ranker.rank(task, lambda _: True)
        operations = [hit.view.operation for hit in hits]
        right = [f"{each.method} {each.path}" in case["gold"] for each in operations]
        rows = [*([*hit.features, 1.0] for hit in hits), [0.0] * len(NAMES)]
        weight = SEVERAL_CALLS if case["mode"] == "all" else 1.0
        yield Example(np.array(rows, dtype=float), np.array([*right, not any(right)]), weight)


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Return the weights of a softmax regression with a ridge penalty, by Newton's method."""
    weights = np.array([FIXED.get(name, 0.0) for name in NAMES])
    free = np.array([name not in FIXED for name in NAMES])
    penalty = np.array([*(SHRINKAGE for _ in Features._fields), SHRINKAGE / 100])
    for _ in range(ROUNDS):
        slope, curvature = penalty * weights, np.diag(penalty)
        for example in examples:
            rows, scores = example.features, example.features @ weights
            probabilities = _softmax(scores)
            expected = probabilities @ rows
            wanted = _softmax(scores[example.right]) @ rows[example.right]
            slope += example.weight * (expected - wanted)
            curvature += example.weight * (
                (rows.T * probabilities) @ rows - np.outer(expected, expected)
            )
        step = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
        weights[free] -= step / max(1.0, np.abs(step).max() / LONGEST_STEP)
    return {name: round(float(weight), 2) for name, weight in zip(NAMES, weights, strict=True)}


def _softmax(scores: Array) -> Array:
    odds: Array = np.exp(scores - scores.max())
    return odds / float(odds.sum())


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", type=Path, nargs="+", metavar="CORPUS")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE, help="default: the router's")
    arguments = parser.parse_args(argv)
    try:
        examples = [example for corpus in arguments.corpora for example in examples_in(corpus)]
    except (OSError, ValueError, KeyError, AlfredError) as error:
        parser.error(f"cannot read the corpus: {error}")
    if not examples:
        parser.error("the corpus has no cases")
    arguments.output.write_text(json.dumps(fit(examples), indent=2) + "\n")
    print(f"Fitted to {len(examples)} intents, and written to {arguments.output}")


if __name__ == "__main__":
    main()
