import json

import pytest

from alfred_operator.routing.features import WEIGHTS_FILE
from tools import fit_routing

PATHS = {
    "/orders": {"get": {"summary": "List orders"}, "post": {"summary": "Create an order"}},
    "/orders/{id}": {"get": {"summary": "Get an order"}, "delete": {"summary": "Delete an order"}},
}
CASES = [
    ("Show all orders", ["GET /orders"]),
    ("Show order 7", ["GET /orders/{id}"]),
    ("Lösche die Bestellung 7", ["DELETE /orders/{id}"]),
    ("Add an order", ["POST /orders"]),
    ("Translate order 7 into French", []),
]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs" / "shop.json").write_text(json.dumps({"openapi": "3.0.3", "paths": PATHS}))
    cases = [
        {"spec": "shop.json", "intent": intent, "gold": gold, "mode": "any" if gold else "none"}
        for intent, gold in CASES
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return tmp_path


def test_the_shipped_weights_cover_every_measure():
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    assert tuple(weights["search"]) == fit_routing.SEARCH
    assert tuple(weights["calls"]) == fit_routing.CALLS


def test_fitted_weights_prefer_the_gold_of_every_case(corpus):
    output = corpus / "weights.json"
    fit_routing.main([str(corpus), "--output", str(output)])
    fitted = json.loads(output.read_bytes())
    weights = list(fitted["calls"].values())
    examples = [case.for_calls(fitted["search"]) for case in fit_routing.cases_in(corpus)]
    assert [each.right[(each.features @ weights).argmax()] for each in examples] == [True] * 5


@pytest.mark.parametrize("cases", ["", "{", '{"spec": "absent.json"}'])
def test_a_broken_corpus_writes_no_weights(corpus, cases):
    (corpus / "cases.jsonl").write_text(cases)
    with pytest.raises(SystemExit):
        fit_routing.main([str(corpus), "--output", str(corpus / "weights.json")])
    assert not (corpus / "weights.json").exists()
