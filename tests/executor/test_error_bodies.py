import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_executor.auth.redaction import Redactor
from alfred_executor.transport.classify_response import Expectation, Kind, classify
from alfred_executor.transport.exchange import HttpExchange
from alfred_shared.config.profiles import Success
from examples.invoices import cii_xml, make_invoice

SENT = {"path": {"order_id": 7}, "body": {"error": "disk full", "level": "warn"}}


def kind_of(body, status=200, **expected):
    content = (body if isinstance(body, str) else json.dumps(body)).encode()
    exchange = HttpExchange(sent=True, status=status, content=content)
    return classify(
        exchange, Expectation(**{"write": True, "sent": SENT} | expected), Redactor()
    ).kind


ERRORS = [
    {"error": "Something went wrong"},
    {"objects": None, "error": {"message": "No account", "code": None, "exceptionUUID": "a1"}},
    {"errors": [{"message": "No date"}], "data": None},
    {"errors": {"amount": ["must be positive"]}},
    {"success": False},
    {"Success": "false", "Message": "No", "requestId": "r1"},
    {"ok": False, "error": "not_authed"},
    {"status": "ERROR", "message": "No"},
    {"code": 500, "message": "Oops"},
    {"errcode": 40013, "errmsg": "invalid appid"},
    {"hasErrors": True, "id": None},
    {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "Invalid"}},
    {"Fault": {"Error": [{"Message": "Duplicate"}]}, "time": "12:00"},
    "ERROR: no such account",
    '<?xml version="1.0"?><error><message>No</message></error>',
    "<s:Envelope><s:Body><s:Fault>No</s:Fault></s:Body></s:Envelope>",
]
BESIDE_DATA = [
    {"result": "failed"},
    {"data": {"bill": {"id": 1}}, "errors": [{"message": "No file", "code": 400}]},
    {"order_id": 7, "error": "not refundable"},
    {"response": {"status": "failure"}},
    [{"id": 1}, {"success": False}],
    {"imported": 3, "errors": 2},
]
ORDINARY = [
    {"errors": []},
    {"error": None, "data": {"number": 1}},
    {"error": False, "message": "Created"},
    {"error": {"code": 0, "message": "All is well"}},
    {"errcode": 0, "errmsg": "ok"},
    {"errors": {"amount": []}},
    {"success": True, "errors": ["The mail was not sent"]},
    {"id": 1, "status": "failed", "error": "card declined"},
    {"id": 1, "success": False},
    {"build_id": 12, "status": "error"},
    {"job": {"id": 3, "error": "timeout"}},
    {"error": "disk full", "level": "warn"},
    {"code": 404, "name": "Travel"},
    {"status": 200, "message": "OK"},
    {"error_count": 3, "errorUrl": "https://a.test"},
    [{"id": 1, "error": "x"}],
    "Error report 7 was created",
    "<errors></errors>",
    "OK",
    "",
]


@pytest.mark.parametrize("body", ERRORS, ids=str)
def test_an_error_leaves_a_write_in_doubt_and_fails_a_read(body):
    assert (kind_of(body), kind_of(body, 201)) == (Kind.UNCLEAR, Kind.UNCLEAR)
    assert kind_of(body, write=False) is Kind.REFUSED


@pytest.mark.parametrize("body", BESIDE_DATA, ids=str)
def test_an_error_beside_data_leaves_a_write_in_doubt_but_is_read(body):
    assert (kind_of(body), kind_of(body, write=False)) == (Kind.UNCLEAR, Kind.SUCCEEDED)


@pytest.mark.parametrize("body", ORDINARY, ids=str)
def test_an_ordinary_reply_is_a_success(body):
    assert kind_of(body) is kind_of(body, write=False) is Kind.SUCCEEDED


def test_a_bare_error_with_a_4xx_of_its_own_is_a_refusal():
    assert kind_of({"error": {"status": 422, "message": "No date"}}) is Kind.REFUSED


@pytest.mark.parametrize("page", ["<html><h1>Maintenance</h1>", "\n<!DOCTYPE html><title>Login"])
def test_a_web_page_is_no_proof_of_a_write(page):
    assert kind_of(page) is Kind.UNCLEAR
    assert kind_of(page, 201) is kind_of(page, write=False) is kind_of("<p>a</p>") is Kind.SUCCEEDED


def test_a_success_rule_has_the_last_word():
    assert kind_of({"error": "1"}, success=Success(pointer="/error", equals="1")) is Kind.SUCCEEDED


def test_a_distrusted_refusal_is_in_doubt_unless_the_call_was_not_admitted():
    kinds = [kind_of({}, status, confirm_refusals=True) for status in (400, 401, 429)]
    assert kinds == [Kind.UNCLEAR, Kind.REFUSED, Kind.THROTTLED]


NAMES = st.sampled_from(["error", "errors", "status", "success", "code", "message", "data", "x_id"])
VALUES = st.recursive(
    st.sampled_from([None, False, True, 0, 400, 1.5, "", "error", "500"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=3),
)


@given(st.dictionaries(NAMES, VALUES))
def test_a_record_with_an_id_is_a_success_whatever_else_it_holds(body):
    assert kind_of(body) in (Kind.SUCCEEDED, Kind.UNCLEAR, Kind.REFUSED)
    assert kind_of(body | {"id": 5}) is Kind.SUCCEEDED


async def test_a_run_is_not_booked_by_a_200_that_is_an_error(office, books, api):
    books.trouble["POST", "/bills"] = [api.reply(200, {"error": {"message": "No such account"}})]
    async with office() as o:
        result = await o.start(cii_xml(make_invoice(1)), yes=True)
    assert (result.status, result.error.code) == ("outcome_unknown", "error_in_reply")
    assert "No such account" in result.feedback
