"""Every sentence in the services' source has German, and other people's text stays as it is."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest
from babel import Locale
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_gateway.language.catalogue import FORMATS, entries, translate
from alfred_shared.doctypes import document_types
from alfred_shared.doctypes.trade.layout import layouts

ROOT = Path(__file__).parents[2]
GERMAN, ENGLISH = entries("de"), entries("en")
DE = Locale("de")

NOT_SHOWN = re.compile(
    # What only an administrator, the command line, a producer on Kafka or the LLM reads.
    r"intake/|shared/(auth|bus|config|expressions|telemetry|tools|runtime/(health|asgi))"
    r"|storage/(migrations|postgres)|inbound/(aws_events|events|input_records|requests)"
    r"|operator/(routing|planning/(arguments|chat_prompt|toolbox|turns))|mapper/(jsonl|llm_fallback)"
    r"|extractor/(explain|field_list)|gateway/(accounts|app|assistant|history|language)"
)
WITH_PHRASES = re.compile(r"operator/machine/|reviewer/|mapper/(?!.*/(units|concepts))")
"""Here the parts of sentences are checked too. Elsewhere, most such strings are vocabulary."""
NEVER_MET = {
    "The database holds no release for this command.",
    "No stored decision has this id.",
    "A request_id of the form @USER:ID belongs to a user of the gateway. Use another.",
    "Deal with the attached document.",
    "Invalid arguments. {}",
    "Your answer was cut off. Go on from where it stopped.",
    "{} more have a run each, which the user sees below and confirms there.",
    "This reply was trimmed. Narrow the request to see the rest.",
    "ALFRED_BLOBS must be a folder or s3://bucket/prefix.",
    "A blob's name is a SHA-256 in lower-case hex.",
}
"""The same, by sentence."""


def strings(node):
    """Yields each string and f-string but for docstrings, with `{}` for each value in it."""
    match node:
        case ast.Expr(value=ast.Constant()):
            pass
        case ast.Constant(value=str(text)):
            yield re.sub(r"\{\w+\}", "{}", text)
        case ast.JoinedStr(values=parts):
            yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from strings(child)


def is_sentence(text):
    return re.fullmatch(r"([A-Z]|\{\})[^|\n]* [^|\n]*[.?]", text) and re.search("[a-z]{2}", text)


def is_phrase(text):
    return re.search(r"[A-Za-z]{2} [a-z{]|\} [a-z]{2}", text) and not re.search(r"[|\n\\]", text)


def is_translated(text):
    """A sentence must end a `msgid`. A phrase, or a sentence with a tail, may lie within one."""
    text = re.sub(r"^(\{\}\.? )+(?=[A-Z{])", "", text)
    words = text.removesuffix(".").split("{}")
    pattern = ".*".join(map(re.escape, words))
    if is_sentence(text) and words[0] and words[-1]:
        pattern = rf"(^|[.}}] ){pattern}\.?$"
    longest = max(words, key=len)
    return any(re.search(pattern, msgid) for _, msgid in GERMAN if longest in msgid)


def test_every_sentence_that_a_person_can_meet_has_german():
    lacking = []
    for path in sorted([*ROOT.glob("services/*/alfred_*/**/*.py"), *ROOT.glob("shared/**/*.py")]):
        name = path.relative_to(ROOT).as_posix()
        if NOT_SHOWN.search(name):
            continue
        for text in {each.strip() for each in strings(ast.parse(path.read_text()))} - NEVER_MET:
            is_shown = is_sentence(text) or (WITH_PHRASES.search(name) and is_phrase(text))
            if is_shown and not is_translated(text):
                lacking.append(f"{name}: {text}")
    assert not lacking, "Add these to alfred_gateway/language/de.po:\n" + "\n".join(lacking)


def placeholders(template):
    return {name: kind for _, name, kind, _ in Formatter().parse(template) if name is not None}


def test_both_languages_have_the_same_placeholders_and_each_kind_exists():
    kinds = {"", *FORMATS, *(kind for kind, _ in GERMAN)}
    assert ENGLISH.keys() <= GERMAN.keys()
    for key, german in GERMAN.items():
        offered = placeholders(key[1])
        shown = placeholders(ENGLISH[key]) if key in ENGLISH else dict.fromkeys(offered, "")
        assert german and placeholders(german) == shown, key
        assert shown.keys() <= offered.keys() and set(offered.values()) <= kinds, key


def test_every_document_type_and_field_has_a_german_name():
    for doctype in document_types().values():
        assert {("type", doctype.label), ("accusative_type", doctype.label)} <= GERMAN.keys()
        assert ("bare_type", doctype.label.partition(" ")[2]) in GERMAN
    labels = set()
    layouts(labels.add)
    assert "Invoice number" in labels
    assert {label for label in labels if ("label", label) not in GERMAN} == set()


SUMS = "Net 1000.00 plus tax 190.00 is 1190.00, but the total is -12345.6."
NO_ANSWER = "The model gave no usable answer (it stopped with {!r})."
DATES = "The due date 2026-03-01 is before the invoice date 2026-03-05."


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        (
            "de_DE",
            f"{SUMS} {DATES}",
            "Netto 1.000,00 plus Steuer 190,00 ergibt 1.190,00, der Bruttobetrag lautet aber "
            "-12.345,6. Das Fälligkeitsdatum 01.03.2026 liegt vor dem Rechnungsdatum 05.03.2026.",
        ),
        ("en_US", SUMS, "Net 1,000.00 plus tax 190.00 is 1,190.00, but the total is -12,345.6."),
        ("en_GB", DATES, "The due date 1 Mar 2026 is before the invoice date 5 Mar 2026."),
        ("de", "Quantity in line 2 is missing.", "Menge in Position 2 fehlt."),
        ("en", "/customer_id is required, and nothing supplies it.", "Customer ID is missing."),
        (
            "de",
            "The books already hold number 1000.50 from Bank of Wales for Farmers of 2026-03-05 "
            "for 1190.00 EUR, as record 12345.",
            "Der Beleg Nr. 1000.50 von Bank of Wales for Farmers vom 05.03.2026 über 1.190,00 EUR "
            "steht bereits in der Buchhaltung, als Datensatz 12345.",
        ),
        ("de", "refund_order succeeded (201).", "„Bestellung erstatten“ war erfolgreich."),
        ("de", "deleteWidget was skipped.", "„Widget löschen“ wurde übersprungen."),
        ("de", "frobnicate needs a document.", "„Frobnicate“ braucht einen Beleg."),
        ("en", "Your roles do not permit void_bill.", "Your roles do not permit “Void bill”."),
        (
            "de",
            "Only part of the plan was written (addVendor, POST /bills). The total is negative.",
            "Der Plan wurde nur zum Teil ausgeführt („Lieferant anlegen“, „POST /bills“). "
            "Der Bruttobetrag ist negativ.",
        ),
        ("en", NO_ANSWER.format("stop"), "The model's answer was empty."),
        ("en", NO_ANSWER.format("other"), NO_ANSWER.format("other")),
        ("de", "A sentence of a later release.", "A sentence of a later release."),
    ],
)
def test_a_sentence_is_translated_with_its_amounts_and_dates(locale, text, expected):
    assert translate(text, "text", Locale.parse(locale)) == expected


# What Alfred appends to any cause cannot be told from an API's own last words.
OWN = [msgid for kind, msgid in GERMAN if kind == "text" and not msgid.startswith("{cause")]
QUOTES = [re.sub(r"\{.*?\}", "7", msgid) for msgid in OWN]
FOREIGN = st.lists(
    st.sampled_from(["{total}", "{0.__class__}", "%s", "1234.50", "2026-03-05", ".", ":", "\n"])
    | st.sampled_from(QUOTES)
    | st.text(min_size=1),
    min_size=1,
    max_size=4,
).map(" ".join)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(FOREIGN)
def test_an_apis_or_a_users_words_are_copied(said):
    check_copied(said)


def test_they_are_copied_even_if_they_quote_any_of_alfreds_sentences():
    for said in QUOTES:
        check_copied(said)


def check_copied(said):
    refusal = f"The API answered 422: {said}"
    german = f"Das Zielsystem hat mit Status 422 geantwortet: {said}"
    assert translate(refusal, "text", DE) == german
    assert translate(f"{refusal}. This run wrote nothing.", "feedback", DE) == (
        f"{german}. Dieser Vorgang hat nichts gebucht oder geändert."
    )
    assert translate(f"Rejected by ada: {said}", "text", DE) == f"Abgelehnt von ada: {said}"


def test_a_sentence_that_a_name_makes_ambiguous_stays_in_english():
    text = "The invoice is addressed to A, not B Ltd, not Example GmbH."
    assert translate(text, "text", DE) == text


def test_an_unknown_sentence_between_known_ones_is_not_lost():
    text = "Waiting for approval to send POST /bills. Something new. The total is negative."
    assert "Something new." in translate(text, "feedback", DE)


@pytest.mark.parametrize(
    "text",
    ["The login failed. " * 220, "X" + " (in cents)" * 360 + " is missing."],
    ids=["long", "deep"],
)
def test_a_text_with_too_many_readings_stays_as_it_is(text):
    assert translate(text, "text", DE) == text
