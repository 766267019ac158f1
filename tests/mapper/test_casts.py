from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from alfred_shared.config.profiles import ValueRule
from alfred_shared.contracts.fields import stated
from alfred_shared.contracts.mapping import Pin
from tests.mapper.sketch import Raw, asked, mapped, raw, read, schema

MIDNIGHT = "2024-03-10T00:00:00Z"


@pytest.mark.parametrize(
    ("name", "place", "text", "value"),
    [
        ("amount", "number", "1.234,56 €", 1234.56),
        ("amount", "text", "1.234,56", "1234.56"),
        ("amount", Raw(type="string", pattern=r"^\d+\.\d\d$"), "12,5", "12.50"),
        ("amount", "integer|In cents", "19,99", 1999),
        ("vatRate", Raw(type="number", maximum=1), "19 %", 0.19),
        ("postalCode", "text", "01067", "01067"),
        ("date", "date", "1er février 2024", "2024-02-01"),
        ("date", "moment|As dd.mm.yyyy", "2024-02-01", "01.02.2024"),
        ("paidAt", "integer|Unix time", "2024-03-10T12:00:00Z", 1710072000),
        ("timeMax", "text|Bound (exclusive), as an RFC3339 timestamp", "2024-03-10", MIDNIGHT),
        ("duration", "number|The time spent, in decimal hours", "90 min", 1.5),
        ("daysUntilDue", "integer", "2 weeks", 14),
        ("paid", "boolean", "Ja", True),
        ("country", "text|ISO 3166 alpha-3", "Schweiz", "CHE"),
        ("country", "text", "Schweiz", "Schweiz"),
        ("iban", "text", "DE89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        ("method", ("cash", "bank_transfer"), "Überweisung", "bank_transfer"),
        ("status", Raw(enum=[50, 100], description="50 draft, 100 open"), "offen", 100),
        ("tags", ["text"], "a, b", ["a", "b"]),
    ],
)
def test_a_spelling_is_cast_to_what_the_place_takes(name, place, text, value):
    result = mapped({f"{name}*": place}, raw({name: text}))
    assert (result.body, result.valid) == ({name: value}, True)


@pytest.mark.parametrize(
    ("name", "place", "text", "reason"),
    [
        ("weight", "number", "1.250", "ambiguous"),
        ("duration", "number", "90 min", "ambiguous"),
        ("date", "date", "04/05/2025", "ambiguous"),
        ("date", "moment", "2025-05-04 10:00", "ambiguous"),
        ("date", "text", "31.02.2025", "invalid"),
        ("quantity", "integer", "2,5", "invalid"),
        ("amount", "integer|In cents", "0,125", "invalid"),
        ("amount", "number", "12345678901234567,89", "invalid"),
        ("number", Raw(type="string", maxLength=3), "RE-7", "invalid"),
        ("iban*", "text", "DE88 3704 0044 0532 0130 00", "invalid"),
    ],
)
def test_an_unclear_or_impossible_value_is_a_question(name, place, text, reason):
    bare = name.rstrip("*")
    assert asked(mapped({name: place}, raw({bare: text}))) == {f"/{bare}": reason}


def test_a_row_that_may_be_a_text_is_sent_as_one():
    label = {"oneOf": [{"type": "string"}, {"type": "object", "properties": {"name": {}}}]}
    pins = {"/labels": Pin(value=["bug"], origin="request")}
    result = mapped({"labels": Raw(type="array", items=label)}, {}, pins=pins)
    assert (result.body, result.valid) == ({"labels": ["bug"]}, True)


def test_what_the_extractor_read_is_not_read_again_by_the_locale():
    result = mapped({"total": "number"}, read(total_amount="1.250"), locale="de-DE")
    assert result.body == {"total": 1.25}


def test_minor_units_follow_the_currency_and_are_never_assumed():
    yen = mapped(
        {"amount": "integer|In the smallest unit"}, read(currency="JPY", total_amount="500")
    )
    assert (yen.body, yen.decisions[0].scale) == ({"amount": 500}, 0)
    assert asked(mapped({"amount": "integer"}, read(total_amount="500.00"))) == {
        "/amount": "ambiguous"
    }
    ruled = mapped({"amount": "integer"}, read(), rules={"/amount": ValueRule(unit="minor")})
    assert (ruled.body, ruled.decisions[0].scale) == ({"amount": 15470}, 2)


def test_a_callers_number_under_the_apis_name_is_in_the_apis_unit():
    result = mapped({"amount": "integer|In cents"}, {"amount": stated(500, "request")})
    assert result.body == {"amount": 500}


def test_an_amount_in_another_currency_than_its_place_is_a_question():
    assert asked(mapped({"totalEur": "number"}, read(currency="USD"))) == {"/totalEur": "invalid"}


def test_rules_set_choose_translate_format_and_omit():
    sketch = {
        "bills": [
            {
                "date": "text",
                "iban": "text",
                "note": "text",
                "rows": [{"amount": "number", "tax": "text"}],
            }
        ]
    }
    rules = {
        "/bills/0/date": ValueRule(format="d MMM yyyy"),
        "/bills/0/iban": ValueRule(omit=True),
        "/bills/*/note": ValueRule(field="buyer_name"),
        "/bills/0/undeclared/key": ValueRule(value=7),
        "/bills/0/rows/*/tax": ValueRule(field="tax_rate", table={"19": "FULL"}),
        "/bills/0/rows/1/tax": ValueRule(value="OTHER"),
    }
    result = mapped(sketch, read(tax_rate="19.00"), rules=rules)
    rows = [{"amount": 100, "tax": "FULL"}, {"amount": 30, "tax": "OTHER"}]
    bill = {"date": "1 Mar 2025", "note": "Weide AG", "rows": rows, "undeclared": {"key": 7}}
    assert (result.body, result.valid) == ({"bills": [bill]}, True)
    assert asked(mapped(sketch, read(tax_rate="7"), rules=rules)) == {
        "/bills/0/rows/0/tax": "invalid"
    }


def test_a_rule_can_require_a_value_and_pick_the_table():
    sketch = {"project": Raw(type="string", nullable=True), "rows": [{"text": "text"}]}
    rules = {"/project": ValueRule(required=True), "/rows": ValueRule(field="tasks")}
    result = mapped(sketch, read(tasks=[{"text": "Sweep"}]), rules=rules)
    assert (result.body, result.missing) == ({"rows": [{"text": "Sweep"}]}, ("/project",))


def test_pins_are_cast_and_beat_fields_and_read_only():
    sketch = {
        "total": "number",
        "paid": "boolean",
        "id": Raw(type="integer", readOnly=True),
        "place": {"x*": "integer"},
        "parent": "integer",
    }
    typed = {"/total": "1.250,50", "/paid": "no", "/id": "7", "/place": '{"x": 1}'}
    pins = {pointer: Pin(value=text, origin="person") for pointer, text in typed.items()}
    pins["/parent"] = Pin(value="{{bill/id}}", origin="reply", later=True)
    result = mapped(sketch, read(), pins=pins)
    body = {"total": 1250.5, "paid": False, "id": 7, "place": {"x": 1}, "parent": "{{bill/id}}"}
    assert (result.body, result.valid) == (body, True)


def test_a_party_that_was_looked_up_is_sent_by_its_id_alone():
    sketch = {
        "Contact": {
            "ContactID": "text",
            "Name": "text",
            "BankAccount": "text",
            "On": Raw(default=True),
        },
        "Date": "date",
    }
    result = mapped(sketch, read(), pins={"/Contact/ContactID": Pin(value=9, origin="lookup")})
    assert result.body["Contact"] == {"ContactID": "9"}


def test_a_given_body_is_only_validated():
    sketch = {"a*": "integer", "b*": "text", "c": Raw(default=1)}
    result = mapped(sketch, read(), given=Pin(value={"a": "5"}, origin="request"))
    assert (result.body, asked(result)) == ({"a": "5"}, {"/a": "invalid", "/b": "missing"})


def test_parameters_are_cast_and_take_no_guess_or_default():
    sketch = {"id*": "integer", "q": "text", "date": "date", "page": Raw(default=1)}
    stated_whole = Pin(value={"id": "5", "q": 7}, origin="request")
    assert mapped(sketch, {}, given=stated_whole, required_only=True).body == {"id": 5, "q": "7"}
    assert mapped(sketch, read(id="5"), required_only=True).body == {"id": 5}


NAMES = st.sampled_from(["amount", "date", "name", "currency", "lines", "quantity", "price", "x"])
LEAVES = st.sampled_from(
    [
        "text",
        "date",
        "number",
        "integer",
        "boolean",
        ("a", 1),
        Raw(type="string", maxLength=3),
        Raw(type="number", default="x"),
    ]
)
KEYS = st.builds(str.__add__, NAMES, st.sampled_from(["", "*"]))
SKETCHES = st.dictionaries(
    KEYS,
    st.recursive(
        LEAVES,
        lambda inner: st.dictionaries(KEYS, inner, max_size=3) | st.builds(lambda x: [x], inner),
        max_leaves=5,
    ),
    max_size=4,
)
VALUES = st.recursive(
    st.sampled_from(
        [None, "", "a", "1", "0", "1.250", "-2,5", "1.3.24", "€", "ja", 2, 0.1, 1e300, True]
    ),
    lambda inner: st.dictionaries(NAMES, inner, max_size=3) | st.lists(inner, max_size=2),
    max_leaves=6,
)


@given(SKETCHES, st.dictionaries(NAMES, VALUES))
def test_valid_always_validates_and_invalid_always_asks(sketch, values):
    result = mapped(sketch, raw(values))
    assert result.valid == (not result.questions)
    assert not result.valid or Draft202012Validator(schema(sketch)).is_valid(result.body)


@given(st.integers(-(10**13), 10**13), st.sampled_from(["number", "text", "integer|In cents"]))
def test_an_amount_reaches_the_body_exactly(cents, place):
    amount = Decimal(cents).scaleb(-2)
    (decision,) = mapped({"total": place}, read(total_amount=f"{amount:f}")).decisions
    assert Decimal(str(decision.value)).scaleb(-decision.scale) == amount
