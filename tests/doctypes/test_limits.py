"""An approval limit sees the most that a call may book."""

import json

import pytest
import yaml

from alfred_shared.contracts.fields import stated
from alfred_shared.contracts.mapping import MappingDecision, Pin
from alfred_shared.doctypes.trade.sent import most_booked
from tests.mapper.sketch import mapped

COLUMNS = ("quantity", "unitPrice", "grossPrice", "discount", "discountAmount", "amount")
BILL = {"total": "number", "lines": [dict.fromkeys(COLUMNS, "number") | {"sku": "text"}]}


@pytest.mark.parametrize("explicit", [False, True])
@pytest.mark.parametrize(
    ("lines", "amount"),
    [
        ([{"quantity": 1, "grossPrice": 50000}], 50000),
        ([{"quantity": 2, "unitPrice": 25000}], 50000),
        ([{"quantity": 2, "unitPrice": 25000, "amount": 10}], 50000),
        ([{"quantity": 2, "unitPrice": 500, "discount": 10}], 900),
        ([{"quantity": 1, "unitPrice": 10, "discountAmount": -50000}], 50010),
        ([{"quantity": 1, "unitPrice": 10}, {"quantity": 900, "sku": "A-1"}], None),
    ],
)
def test_lines_count_however_the_body_was_given(lines, amount, explicit):
    body = {"total": 10, "lines": lines}
    if explicit:
        result = mapped(BILL, {}, given=Pin(value=body, origin="request"))
    else:
        result = mapped(BILL, {name: stated(value, "request") for name, value in body.items()})
    assert most_booked(result.decisions, None, has_document=False) == amount


def test_a_body_without_a_total_counts_with_its_tax():
    given = {"net": stated(900, "request"), "taxAmount": stated(171, "request")}
    result = mapped({"net": "number", "taxAmount": "number"}, given)
    assert most_booked(result.decisions, None, has_document=False) == 1071


@pytest.mark.parametrize(
    ("body", "amount"),
    [
        ({"total": 10, "lines": [{"unitPrice": 900, "taxRate": 19}]}, 1071),
        ({"total": 10, "lines": [{"unitPrice": 900, "amount": 10, "taxRate": 19}]}, 1071),
        ({"taxRate": 19, "lines": [{"unitPrice": 900}]}, 1071),
        ({"total": 10, "net": 900, "taxAmount": 171}, 1071),
        ({"net": 900, "taxRate": 19}, 1071),
        ({"total": 900, "taxAmount": 100, "lines": [{"grossPrice": 900, "taxRate": 19}]}, 900),
        ({"total": 900, "taxAmount": 100, "taxRate": 12.5}, 900),
    ],
)
def test_without_a_document_net_amounts_count_with_their_tax(body, amount):
    columns = dict.fromkeys((*COLUMNS, "taxRate"), "number")
    schema = {name: [columns] if name == "lines" else "number" for name in body}
    result = mapped(schema, {}, given=Pin(value=body, origin="request"))
    assert most_booked(result.decisions, None, has_document=False) == amount


@pytest.mark.parametrize(
    ("value", "amount"),
    [
        ("1e9", 10**9),
        ("50000,00", 50000),
        *((unclear, None) for unclear in ("50,000", "1.000,00", "1e999999999", "NaN", "many")),
    ],
)
def test_an_amount_that_is_not_plain_is_read_or_unknown(value, amount):
    given = {"source": "request", "rule": "given", "confidence": 1}
    decisions = [
        MappingDecision(pointer="/net", value=10, concept="net_amount", **given),
        MappingDecision(pointer="/total", value=value, concept="total_amount", **given),
    ]
    assert most_booked(decisions, None, has_document=False) == amount


def test_no_rule_approves_a_call_whose_lines_are_over_its_limit(run_alfred, shop, monkeypatch):
    config = yaml.safe_load(shop.config.read_text())
    rule = {"name": "small", "operations": ["create_supplier_invoice"], "max_amount": 1000}
    config["apis"]["shop"] |= {"spec": str(shop.spec), "auto_approve": [rule | {"currency": "EUR"}]}
    path = shop.database.with_name("alfred.yaml")
    path.write_text(yaml.safe_dump(config))
    monkeypatch.setenv("ALFRED_CONFIG", str(path))

    def status(price):
        body = {"supplierName": "A", "invoiceNumber": str(price), "invoiceDate": "2025-03-14"}
        body |= {
            "amount": 10,
            "currency": "EUR",
            "lines": [{"description": "x", "unitPrice": price}],
        }
        args = json.dumps({"body": body})
        return run_alfred("call", "create_supplier_invoice", "--args", args, "--json").one["status"]

    assert (status(50000), status(10)) == ("needs_approval", "succeeded")
