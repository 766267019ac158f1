"""Fit the layout reader's weights: `python -m evals.fit_reader`.

The reader reads each sample and records its rankings. Each scorer is a softmax regression, with a
ridge penalty towards `training/priors.toml`. Some features depend on other scorers' choices, so
the samples are read with the priors first and with the weights from that second.
"""

import json
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alfred_extractor.doctypes.trade.tables.line_maths import FACTORS
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.layout.scoring import WEIGHTS_FILE, Ranking, recording, weights
from alfred_shared.contracts.fields import WantedField
from evals.command import Json
from evals.training import samples
from evals.training.canvas import Sample
from evals.values import is_right, right_rows

Array = NDArray[np.float64]
Weights = dict[str, float]

PRIORS = Path(__file__).parent / "training" / "priors.toml"
STRENGTHS = {"weak_": 1.0, "": 2.0, "strong_": 4.0, "decisive_": 7.0}
SHRINKAGE = 1.0
MADE_UP_WEIGHT = 0.25
"""What a made-up page counts beside a third party's layout or a drawing."""
FOLDS, STEPS, ROUNDS = 4, 12, 2
TEMPERATURES = (1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0)
_PARTIES = {"issuer_": "seller_", "addressee_": "buyer_"}


@dataclass(frozen=True)
class Example:
    family: str
    values: list[list[Sequence[str]]]
    """For each value, the features of each of its printings."""
    right: list[bool]
    weight: float


def priors() -> dict[str, Weights]:
    levels = {f"{name}for": size for name, size in STRENGTHS.items()}
    levels |= {f"{name}against": -size for name, size in STRENGTHS.items()}
    return {
        scorer: {name: levels[level] for level, names in groups.items() for name in names.split()}
        for scorer, groups in tomllib.loads(PRIORS.read_text("utf-8")).items()
    }


def examples_in(sample: Sample, weight: float) -> Iterator[tuple[str, Example]]:
    """Yield the scorer and the example of each ranking whose answer the sample's labels give."""
    with recording() as rankings:
        read_fields(sample.pages, [WantedField.model_validate(field) for field in sample.fields])
    for ranking in {(each.scorer, each.subject): each for each in rankings}.values():
        if (right := _judge(ranking, sample)) is not None:
            values = [[guess.features for guess in same] for same in ranking.printings]
            yield ranking.scorer, Example(sample.family, values, right, weight)


def _judge(ranking: Ranking, sample: Sample) -> list[bool] | None:
    """Return which values are right, or None if the sample has no label for them."""
    if ranking.scorer == "columns":
        return _judge_columns(ranking, sample.truth.get("line_items") or [])
    name = ranking.subject
    for part, party in _PARTIES.items():
        name = name.replace(part, party)
    field = next((field for field in sample.fields if field["name"] == name), None)
    if field is None or name not in sample.truth:
        return None
    label, values = sample.truth[name], [same[0].value for same in ranking.printings]
    if field["type"] != "table":
        return [is_right(field["type"], label, value) for value in values]
    rows = label or []
    return [right_rows(field["fields"], rows, v) == len(rows) == len(v) for v in values]


def _judge_columns(ranking: Ranking, rows: list[Json]) -> list[bool] | None:
    """Return which choices of columns give a labelled row. None if no choice does."""
    right = [
        any(all(is_right("number", row.get(n), cells[n]) for n in FACTORS) for row in rows)
        for cells in (same[0].value for same in ranking.printings)
    ]
    return right if any(right) else None


class _Design:
    """The examples as arrays. Each has a last value without features, for "none of these"."""

    def __init__(self, examples: Sequence[Example], names: Sequence[str]) -> None:
        column = {name: index for index, name in enumerate(names)}
        none: list[Sequence[str]] = [()]
        values = [same for example in examples for same in (*example.values, none)]
        self.printings = np.zeros((sum(map(len, values)), len(names)))
        for row, features in enumerate(each for same in values for each in same):
            for feature in features:
                self.printings[row, column[feature]] += 1
        self.value_of = np.repeat(np.arange(len(values)), list(map(len, values)))
        self.last_printing = np.cumsum(list(map(len, values))) - 1
        sizes = [len(example.values) + 1 for example in examples]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self.example_of = np.repeat(np.arange(len(examples)), sizes)
        self.right = np.array([r for each in examples for r in (*each.right, not any(each.right))])
        self.weight = np.array([example.weight for example in examples])

    def rows(self, vector: Array) -> Array:
        """Return the features of each value's best printing."""
        order = np.lexsort((self.printings @ vector, self.value_of))
        return np.asarray(self.printings[order[self.last_printing]])

    def softmax(self, scores: Array) -> Array:
        odds: Array = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.example_of])
        return odds / np.add.reduceat(odds, self.starts)[self.example_of]

    def loss(self, vector: Array) -> float:
        shares = self.softmax(self.rows(vector) @ vector) * self.right
        return float(-self.weight @ np.log(np.add.reduceat(shares, self.starts)))


def fit(examples: Sequence[Example], prior: Weights) -> Weights:
    """Return one scorer's weights, by Newton's method."""
    names = _names(examples, prior)
    centre = np.array([prior.get(name, 0.0) for name in names])
    vector, design = centre.copy(), _Design(examples, names) if examples else None
    for _ in range(STEPS if design else 0):
        assert design
        rows, weight = design.rows(vector), design.weight[design.example_of]
        shares = design.softmax(rows @ vector)
        wanted = design.softmax(np.where(design.right, rows @ vector, -np.inf))
        means = np.add.reduceat(rows * shares[:, None], design.starts)
        slope = (weight * (shares - wanted)) @ rows + SHRINKAGE * (vector - centre)
        curvature = (rows.T * weight * shares) @ rows - (means.T * design.weight) @ means
        step = np.linalg.solve(curvature + SHRINKAGE * np.eye(len(names)), slope)
        vector -= step / max(1.0, np.abs(step).max())
    return dict(zip(names, map(float, vector), strict=True))


def _names(examples: Iterable[Example], prior: Weights) -> list[str]:
    used = {str(f) for each in examples for same in each.values for some in same for f in some}
    return sorted(used.union(prior))


def temperature(examples: Sequence[Example], prior: Weights) -> float:
    """Return the divisor of the weights that best predicts layouts left out of the fit."""
    families = sorted({example.family for example in examples if example.weight == 1})
    losses = np.zeros(len(TEMPERATURES))
    for fold in range(FOLDS):
        left_out = families[fold::FOLDS]
        if tests := [example for example in examples if example.family in left_out]:
            fitted = fit([each for each in examples if each.family not in left_out], prior)
            names = _names(tests, fitted)
            design, vector = _Design(tests, names), np.array([fitted.get(n, 0.0) for n in names])
            losses += [design.loss(vector / each) for each in TEMPERATURES]
    return TEMPERATURES[int(losses.argmin())]


def refit(weighted: Sequence[tuple[Sample, float]]) -> dict[str, Weights]:
    """Return the weights for samples as the reader reads them now."""
    by_scorer = defaultdict[str, list[Example]](list)
    for sample, weight in weighted:
        for scorer, example in examples_in(sample, weight):
            by_scorer[scorer].append(example)
    result = {}
    for scorer, prior in priors().items():
        examples = by_scorer[scorer]
        divisor, fitted = temperature(examples, prior), fit(examples, prior)
        result[scorer] = {name: round(weight / divisor, 2) for name, weight in fitted.items()}
        print(f"{scorer}: {len(examples)} examples, temperature {divisor}")
    return result


def main() -> None:
    weighted = [(sample, MADE_UP_WEIGHT) for sample in samples.made_up()]
    weighted += [(sample, 1.0) for sample in (*samples.printed(), *samples.drawn())]
    weights().update(priors())
    for _ in range(ROUNDS):
        weights().update(fitted := refit(weighted))
    WEIGHTS_FILE.write_text(json.dumps(fitted, indent=1) + "\n")


if __name__ == "__main__":
    main()
