"""Properties whose name, description or object could be taken for something else."""

import pytest

from tests.mapper.sketch import INVOICE, Raw, mapped, raw, read, schema

IBAN = INVOICE["iban"]
ACCOUNT = {"name": "text", "iban": "text"}


def boxed(kind):
    return {"value": kind}


@pytest.mark.parametrize(
    "member",
    [
        {"taxConfig": "text|Possible values are (EX --- Tax Exclusive, INC --- Tax Inclusive)."},
        {"rangeEnd": "text|The last card number, which is inclusive."},
        {"timezone": "text|Used to interpret calendar dates, such as due_date."},
    ],
)
def test_an_aside_or_an_example_gives_a_property_no_meaning(member):
    assert mapped({"number": "text"} | member, read()).body == {"number": "RE-7"}


def test_a_value_in_a_box_is_named_by_the_box():
    line = {"quantity": boxed("number"), "unitCost": boxed("number"), "expenseItem": boxed("text")}
    sketch = {"date": boxed("date"), "supplier": boxed("text"), "lines": [line]}
    assert mapped(sketch, read()).body == {
        "date": {"value": "2025-03-01"},
        "lines": [
            {"quantity": {"value": 2}, "unitCost": {"value": 50}},
            {"quantity": {"value": 3}, "unitCost": {"value": 10}},
        ],
    }


def test_a_quantity_beside_its_unit_is_the_lines():
    line = {"quantity": {"value": "number", "unit": "text"}, "unitPrice": "number"}
    first, _ = mapped({"lines": [line]}, read()).body["lines"]
    assert first == {"quantity": {"value": 2}, "unitPrice": 50}


def test_quantity_times_price_is_the_amount_wherever_the_quantity_goes():
    sketch = {
        "lines": [{"numberOfUnits": "number|Deducted number of units", "unitPrice": "number"}]
    }
    lines = mapped(sketch, read()).body["lines"]
    assert [each["numberOfUnits"] * each["unitPrice"] for each in lines] == [100, 30]


def test_a_bare_amount_beside_a_price_may_be_the_quantity_and_gets_no_money():
    line = {"description": "text", "price": "number", "amount": "number"}
    assert mapped({"lines": [line]}, read()).body["lines"][0] == {
        "description": "Box",
        "price": 100,
    }
    counted = line | {"quantity": "number"}
    assert mapped({"lines": [counted]}, read()).body["lines"][0]["amount"] == 100


@pytest.mark.parametrize(("other", "total"), [("net_amount", 119), ("subtotal", 100)])
def test_a_lines_total_beside_its_net_amount_includes_the_tax(other, total):
    line = {"description": "text", other: "number", "total": "number"}
    first, _ = mapped({"lines": [line]}, read()).body["lines"]
    assert first == {"description": "Box", other: 100, "total": total}


@pytest.mark.parametrize("name", ["percentage", "price_subtotal"])
def test_a_percentage_or_a_subtotal_is_no_unit_price(name):
    line = {"quantity": "number", "lineTotal": "number", name: "number"}
    first, _ = mapped({"lines": [line]}, read()).body["lines"]
    assert first == {"quantity": 2, "lineTotal": 100}


def test_a_product_inside_a_price_takes_no_amount():
    line = {"quantity": "number", "price_data": {"product": "text", "unit_amount": "number"}}
    first, _ = mapped({"lines": [line]}, read()).body["lines"]
    assert first == {"quantity": 2, "price_data": {"unit_amount": 50}}


@pytest.mark.parametrize(
    ("payer", "payee"),
    [
        ("sender", "recipient"),
        ("sender", "counterparty"),
        ("debtor", "creditor"),
        ("payer", "payee"),
    ],
)
def test_a_transfer_goes_to_the_printed_account_and_not_from_it(payer, payee):
    flat = mapped({f"{payer}Iban": "text", f"{payee}Iban": "text"}, read()).body
    assert flat == {f"{payee}Iban": IBAN}
    nested = mapped({payer: ACCOUNT, payee: ACCOUNT}, read()).body
    assert nested == {payer: {"name": "Weide AG"}, payee: {"name": "Kranich GmbH", "iban": IBAN}}


def test_the_sender_of_an_invoice_is_its_seller():
    items = [{"name": "text", "quantity": "number", "price": "number"}]
    body = mapped({"sender": ACCOUNT, "recipient": ACCOUNT, "items": items}, read()).body
    assert body["sender"] == {"name": "Kranich GmbH", "iban": IBAN}
    assert body["recipient"] == {"name": "Weide AG"}


def test_only_a_typed_account_becomes_the_payers():
    assert mapped({"debtorIban": "text"}, read()).body == {}
    assert mapped({"debtorIban": "text"}, raw({"debtorIban": IBAN})).body == {"debtorIban": IBAN}


def test_an_alternative_may_have_alternatives_of_its_own():
    def one_of(*options):
        return Raw({"oneOf": [schema(each) for each in options]})

    sms = one_of({"text*": "text"}, {"template*": "text"})
    sketch = one_of(sms, one_of({"image*": "text"}, {"video*": "text"}))
    result = mapped(sketch, raw({"video": "a.mp4"}))
    assert (result.body, result.valid) == ({"video": "a.mp4"}, True)
