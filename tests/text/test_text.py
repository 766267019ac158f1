import random
from collections import Counter

import pytest

from alfred_operator.routing.tokens import tagged_tokens
from alfred_shared.text.normalise import compact, fold, plain, words_of
from alfred_shared.text.terms import terms_in_order
from alfred_shared.text.tokens import tokenise
from alfred_shared.text.vocabulary import vocabulary

PIECES = [*"aZßÄé7 -./,#@_\"'„“€%+:İ½ﬁ\u0308\n", "EUR", "2025", "May", "x.pdf", "http://", "12"]


def random_texts():
    rng = random.Random(1)
    return ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(2000)]


def test_the_folding_behind_stored_keys_stays_as_it_is():
    assert plain("Größe & Café S.A. ﬁx Mu\u0308ller_2") == "groesse cafe sa fix mueller 2"
    assert compact("RE-2024/01") == "re202401"


def test_folding_can_keep_offsets():
    assert fold("Größe Café", keep_offsets=True) == "grose cafe"
    assert all(len(fold(text, keep_offsets=True)) == len(text) for text in random_texts())


def test_names_split_into_words():
    assert words_of("listURLs_byVATId2Größe") == ["list", "urls", "by", "vat", "id", "groesse"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("Rechnungsdatum", "invoice date"), ("Bankdaten", "bank details"), ("Kundennr", "kunde nr")],
)
def test_a_compound_has_the_terms_of_its_parts(name, words):
    assert terms_in_order(name) == terms_in_order(words)


def test_a_short_word_does_not_begin_a_compound():
    assert "number" not in terms_in_order("nonprofit")


def test_a_spelling_has_one_meaning_in_field_names():
    entries = [entry for entry in vocabulary() if entry.terms not in (None, "*")]
    meanings = {(compact(each), entry.terms) for entry in entries for each in entry.exact_spellings}
    assert max(Counter(spelling for spelling, _ in meanings).values()) == 1


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("„Tisch 4“", "quote"),
        ("o'neil@example.com", "email"),
        ("3 March 2025", "date"),
        ("2025-03-01", "date"),
        ("INV-2025-03-01", "id"),
        ("2025/17", "id"),
        ("2000 EUR", "amount"),
        ("CAD 1'200.50", "amount"),
        ("25.50", "decimal"),
        ("+49 30 123456", "phone"),
    ],
)
def test_a_value_is_one_token_with_its_offsets(text, kind):
    assert list(tokenise(f"Use {text}."))[1] == (kind, text, 4, 4 + len(text))


def test_every_letter_and_digit_is_in_exactly_one_token():
    for text in random_texts():
        covered = [i for token in tokenise(text) for i in range(token.start, token.end)]
        assert covered == sorted(set(covered)), text
        assert {i for i, letter in enumerate(text) if letter.isalnum()} <= set(covered), text


def test_routing_keeps_the_offsets_of_words_and_phrases():
    intent = "Cancel  purchase order PO-7"
    spans = [token.span for token in tagged_tokens(intent)[0]]
    assert [intent[start:end] for start, end in spans] == ["Cancel", "purchase order", "PO-7"]
