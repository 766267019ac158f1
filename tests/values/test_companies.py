import re

import pytest

from alfred_shared.text.normalise import fold
from alfred_shared.values.companies import (
    LEGAL_FORM_PATTERN,
    parse_company,
    same_company,
    stored_name_keys,
)


@pytest.mark.parametrize(
    ("name", "core", "form"),
    [
        ("Acme Tools, Incorporated", "acmetools", "inc"),
        ("Acme Pty. Ltd.", "acme", "pty ltd"),
        ("Acme Pty Limited", "acme", "pty ltd"),
        ("Novák, spol. s r. o.", "novak", "sro"),
        ("Müller GmbH & Co. KG", "mueller", "gmbh co kg"),
        ("Huber Ges.m.b.H.", "huber", "gmbh"),
        ("Neu UG (haftungsbeschränkt)", "neu", "ug"),
        ("Nordvik A/S", "nordvik", "as"),
        ("AG Bau", "agbau", ""),
        ("Limited", "limited", ""),
        ("", "", ""),
    ],
)
def test_a_name_splits_into_its_core_and_canonical_form(name, core, form):
    assert parse_company(name) == (core, form)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Acme Tools Inc.", "Acme Tools Incorporated"),
        ("Acme Pty Ltd", "ACME"),
        ("Novak s.r.o.", "Novak"),
        ("Meier & Söhne AG", "Meier und Soehne Aktiengesellschaft"),
        ("Smith and Sons", "Smith & Sons Ltd"),
    ],
)
def test_two_spellings_are_one_company_and_share_a_stored_key(first, second):
    assert same_company(first, second)
    assert set(stored_name_keys(first)) & set(stored_name_keys(second))


@pytest.mark.parametrize("other", ["Acme AG", "Acme GmbH & Co. KG", "Acme Bau GmbH", ""])
def test_another_form_or_core_is_another_company(other):
    assert not same_company("Acme GmbH", other)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("Acme Tools Incorporated", "name:acmetoolsincorporated"),
        ("Acme Pty Ltd", "name:acmepty"),
        ("Meier und Söhne GmbH & Co. KG", "name:meierundsoehne"),
    ],
)
def test_keys_that_earlier_releases_stored_are_still_produced(name, stored):
    assert stored in stored_name_keys(name)


def test_a_form_that_is_also_a_word_needs_its_dots_in_running_text():
    def forms(text):
        return re.findall(LEGAL_FORM_PATTERN, fold(text, keep_offsets=True))

    assert forms("As agreed, ab Werk") == []
    assert forms("Sold by Tatra a.s. and Kedai Sdn. Bhd.") == ["a.s", "sdn. bhd"]
