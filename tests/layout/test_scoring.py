"""Probabilities from features, the fitting of their weights, and the report that explains them."""

from math import exp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_extractor import explain
from alfred_extractor.layout.scoring import Guess, choose, rank, to_field, weights
from evals import fit_reader
from evals.training.letters import letter
from evals.training.slips import form, receipt
from examples.invoices import make_invoice, text_pdf
from tests.layout.sketch import read_one

FEATURES = st.lists(st.sampled_from(sorted(weights()["invoice_number"])), max_size=40)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcd"), FEATURES), max_size=8))
def test_each_value_gets_one_probability_and_together_they_stay_within_one(described):
    ranked = rank("invoice_number", [Guess(value, features, ()) for value, features in described])
    probabilities = [guess.probability for guess in ranked]
    assert sorted(guess.value for guess in ranked) == sorted({value for value, _ in described})
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) <= 1 + 1e-9


def test_two_equal_guesses_share_the_probability():
    guess = choose("invoice_number", [Guess(value, ["invoice_number"], ()) for value in "ab"])
    assert (to_field(guess).confidence, to_field(guess).status) == (0.5, "uncertain")


def test_a_veto_holds_against_any_probability():
    field = to_field(Guess("1", (), (), "The sums disagree.", probability=1.0))
    assert (field.status, field.note) == ("uncertain", "The sums disagree.")


def test_fitting_finds_how_often_a_feature_is_right_against_its_prior():
    examples = [fit_reader.Example("f", [[["seen"]]], [at % 5 > 0], 1.0) for at in range(1000)]
    fitted = fit_reader.fit(examples, {"seen": -2.0, "unseen": 4.0})
    assert 1 / (1 + exp(-fitted["seen"])) == pytest.approx(0.8, abs=0.01)
    assert fitted["unseen"] == 4.0


def test_calibration_softens_weights_that_fail_on_another_layout():
    sure = [fit_reader.Example("made up", [[["seen"]]], [True], 0.25)] * 400
    mixed = [fit_reader.Example("real", [[["seen"]]], [at > 0], 1.0) for at in range(8)]
    assert fit_reader.temperature([*sure, *mixed], {}) > 1.5
    assert fit_reader.temperature([*sure, *mixed[1:]], {}) == 1


def test_the_shipped_weights_have_every_feature_of_the_priors():
    for scorer, prior in fit_reader.priors().items():
        assert set(prior) <= set(weights()[scorer]), "run python -m evals.fit_reader"


def test_probabilities_hold_on_pages_that_were_not_fitted_on():
    samples = [make(-seed) for make in (letter, receipt, form) for seed in range(1, 30)]
    expected = right = 0.0
    for sample in samples:
        for scorer, example in fit_reader.examples_in(sample, 1.0):
            values = enumerate(example.values)
            guesses = [Guess(at, set(f) - {"bias"}, ()) for at, same in values for f in same]
            best = rank(scorer, guesses)[0]
            expected, right = expected + best.probability, right + example.right[best.value]
    assert right == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("^Invoice\n\nDUE BY\n\n\nMay 10, 2018", "due_date", "2018-05-10"),
        ("^Roelfi Design - Ebro 6 - Zaragoza\n\nBill to: Acme Ltd", "seller_name", "Roelfi Design"),
        (
            "Netto  10,80\nSteuer   19,00  %     10,80     2,05\nEndbetrag  12,85",
            "tax_amount",
            "2.05",
        ),
    ],
)
def test_values_are_found_far_below_run_on_or_beside_a_loose_percent_sign(text, name, value):
    assert read_one(text, name).value == value


def test_explain_shows_the_candidates_with_their_features(tmp_path, capsys):
    invoice = make_invoice(1)
    (tmp_path / "a.pdf").write_bytes(text_pdf(invoice))
    explain.main([str(tmp_path / "a.pdf"), "total_amount"])
    report = capsys.readouterr().out
    assert f"%  '{invoice.total}'" in report
    assert "adds_up +" in report
    assert f"total_amount = '{invoice.total}' (confident)" in report
