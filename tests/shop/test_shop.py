import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from examples.shop.app import openapi

INVOICE = {"supplierName": "A", "invoiceNumber": "1", "invoiceDate": "2025-03-01", "amount": 11.9}


@pytest.fixture
def client(shop):
    headers = {"Authorization": f"Bearer {shop.token}"}
    with httpx.Client(base_url=shop.url, headers=headers, trust_env=False) as client:
        yield client


def test_the_committed_spec_is_current(shop):
    """Renew it with `python -m examples.shop --print-spec > examples/shop/openapi.json`."""
    assert json.loads(shop.spec.read_text()) == openapi()


def test_the_shop_does_not_start_without_a_token(shop, monkeypatch):
    monkeypatch.delenv("SHOP_TOKEN")
    command = [sys.executable, "-m", "examples.shop"]
    done = subprocess.run(command, cwd=shop.config.parents[1], capture_output=True, text=True)
    assert done.returncode == 2
    assert "SHOP_TOKEN" in done.stderr


def test_a_wrong_token_writes_nothing(shop, client):
    reply = client.post("/supplier-invoices", json=INVOICE, headers={"Authorization": "Bearer no"})
    assert reply.status_code == 401
    assert shop.rows("supplier_invoices") == []


def test_last_week_always_has_unpaid_orders(client):
    today = datetime.now(UTC).date()
    monday = today - timedelta(today.weekday() + 7)
    week = {"status": "unpaid", "since": str(monday), "until": str(monday + timedelta(6))}
    assert [order["id"] for order in client.get("/orders", params=week).json()] == [
        1005,
        1007,
        1008,
    ]


def test_the_same_invoice_is_booked_twice_if_sent_twice(client):
    for _ in range(2):
        assert client.post("/supplier-invoices", json=INVOICE).status_code == 201
    assert [row["currency"] for row in client.get("/supplier-invoices").json()] == ["EUR", "EUR"]


def test_an_order_is_refunded_up_to_its_total(client):
    revenue = client.get("/stats").json()["revenue"]
    assert client.post("/orders/1001/refunds", json={"amount": 29}).status_code == 201
    assert client.post("/orders/1001/refunds", json={"amount": 101}).status_code == 422
    assert client.post("/orders/1001/refunds").json()["amount"] == 100
    assert client.get("/orders/1001").json()["status"] == "refunded"
    assert client.get("/stats").json()["revenue"] == pytest.approx(revenue - 129)


def test_a_ticket_is_opened_for_a_real_order_and_closed(shop, client):
    assert client.post("/tickets", json={"subject": "x", "orderId": 10**30}).status_code == 404
    ticket = client.post("/tickets", json={"subject": "Unpaid", "orderId": 1008}).json()
    client.patch(f"/tickets/{ticket['id']}", json={"status": "closed"})
    assert shop.rows("tickets")[-1] == ticket | {"status": "closed"}
