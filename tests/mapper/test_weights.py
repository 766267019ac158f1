import json

import numpy as np

from alfred_mapper.matching.features import Features
from alfred_mapper.matching.scorer import WEIGHTS_FILE
from evals import fit_mapping


def test_each_feature_has_its_weight():
    assert list(json.loads(WEIGHTS_FILE.read_bytes())) == list(Features._fields)


def test_weights_fitted_on_half_the_sketches_rank_the_other_half():
    sketches = list(fit_mapping.invoices())
    weights = np.array(list(fit_mapping.fitted(sketches[:36]).values()))
    fields = [rows for sketch in sketches[36:75] for rows in fit_mapping.rows_of(sketch)]
    first = [
        max(rows, key=lambda r: r[1] @ weights)[2] for rows in fields if any(r[2] for r in rows)
    ]
    assert len(first) > 100 and sum(first) / len(first) > 0.9
