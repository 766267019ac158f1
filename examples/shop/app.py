"""The shop's API. It books the same invoice twice if asked to, as many real APIs do."""

import secrets
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from examples.shop import models
from examples.shop.store import Kind, Row, Store


async def _signed_in(
    request: Request, given: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]
) -> Store:
    if not secrets.compare_digest(given.credentials.encode(), request.app.state.token.encode()):
        raise HTTPException(401, "The token is wrong.")
    store: Store = request.app.state.store
    return store


Shop = Annotated[Store, Depends(_signed_in)]

# The handlers are async and never wait, so each runs alone and needs no lock.
router = APIRouter(generate_unique_id_function=lambda route: route.name)


def _found(shop: Store, kind: Kind, number: int) -> Row:
    if (row := shop.get(kind, number)) is None:
        raise HTTPException(404, f"There is no {kind.removesuffix('s')} {number}.")
    return row


def _row(shape: models.Shape) -> Row:
    return shape.model_dump(mode="json", by_alias=True)


@router.get("/orders", response_model=list[models.Order])
async def search_orders(
    shop: Shop,
    status: models.OrderStatus | None = None,
    since: Annotated[date | None, Query(description="The earliest order date")] = None,
    until: Annotated[date | None, Query(description="The latest order date")] = None,
    customer_id: int | None = None,
) -> list[Row]:
    """List customers' orders, filtered by payment status, date or customer."""
    return [
        order
        for order in shop.all("orders")
        if status in (None, order["status"])
        and customer_id in (None, order["customerId"])
        and (since or date.min) <= date.fromisoformat(order["orderDate"]) <= (until or date.max)
    ]


@router.get("/orders/{order_id}", response_model=models.Order)
async def get_order(shop: Shop, order_id: int) -> Row:
    """Show one order."""
    return _found(shop, "orders", order_id)


@router.post("/orders/{order_id}/refunds", response_model=models.Refund, status_code=201)
async def refund_order(shop: Shop, order_id: int, refund: models.NewRefund | None = None) -> Row:
    """Pay back all or part of a paid order."""
    order = _found(shop, "orders", order_id)
    if order["status"] != "paid":
        raise HTTPException(409, f"Order {order_id} is {order['status']}.")
    refunded = sum(row["amount"] for row in shop.all("refunds") if row["orderId"] == order_id)
    left = round(order["total"] - refunded, 2)
    amount = refund.amount if refund and refund.amount else left
    if amount > left:
        raise HTTPException(422, f"Only {left:.2f} is left to refund.")
    if amount == left:
        shop.save("orders", order | {"status": "refunded"})
    reason = refund.reason if refund else None
    return shop.save("refunds", {"orderId": order_id, "amount": amount, "reason": reason})


@router.get("/customers/{customer_id}", response_model=models.Customer)
async def get_customer(shop: Shop, customer_id: int) -> Row:
    """Show one customer's name and contact details."""
    return _found(shop, "customers", customer_id)


@router.post("/tickets", response_model=models.Ticket, status_code=201)
async def create_ticket(shop: Shop, ticket: models.NewTicket) -> Row:
    """Open a support ticket."""
    if ticket.order_id is not None:
        _found(shop, "orders", ticket.order_id)
    return shop.save("tickets", _row(ticket) | {"status": "open"})


@router.patch("/tickets/{ticket_id}", response_model=models.Ticket)
async def update_ticket(shop: Shop, ticket_id: int, change: models.TicketChange) -> Row:
    """Change a support ticket's status, priority or description."""
    ticket = _found(shop, "tickets", ticket_id)
    return shop.save("tickets", ticket | change.model_dump(exclude_none=True))


@router.get("/stats", response_model=models.Stats)
async def get_stats(shop: Shop) -> Row:
    """Show sales statistics: revenue, unpaid orders and open tickets."""
    orders = shop.all("orders")
    unpaid = [order["total"] for order in orders if order["status"] == "unpaid"]
    refunded = sum(refund["amount"] for refund in shop.all("refunds"))
    return {
        "orders": len(orders),
        "revenue": round(sum(order["total"] for order in orders) - sum(unpaid) - refunded, 2),
        "unpaidOrders": len(unpaid),
        "unpaidTotal": round(sum(unpaid), 2),
        "openTickets": sum(ticket["status"] != "closed" for ticket in shop.all("tickets")),
        "supplierInvoices": len(shop.all("supplier_invoices")),
    }


@router.post("/supplier-invoices", response_model=models.SupplierInvoice, status_code=201)
async def create_supplier_invoice(shop: Shop, invoice: models.NewSupplierInvoice) -> Row:
    """Record an invoice received from a supplier."""
    return shop.save("supplier_invoices", _row(invoice))


@router.get("/supplier-invoices", response_model=list[models.SupplierInvoice])
async def list_supplier_invoices(shop: Shop, invoice_number: str | None = None) -> list[Row]:
    """List the recorded supplier invoices."""
    invoices = shop.all("supplier_invoices")
    return [row for row in invoices if invoice_number in (None, row["invoiceNumber"])]


@router.post("/sales-orders", response_model=models.SalesOrder, status_code=201)
async def create_sales_order(shop: Shop, order: models.NewSalesOrder) -> Row:
    """Enter a customer's purchase order as a sales order."""
    return shop.save("sales_orders", _row(order))


def _api() -> FastAPI:
    app = FastAPI(title="Demo shop", version="1.0.0", docs_url=None, redoc_url=None)
    app.include_router(router)
    return app


def create_app(database: Path, token: str) -> FastAPI:
    app = _api()
    app.state.store, app.state.token = Store(database), token
    return app


def openapi() -> dict[str, Any]:
    return _api().openapi()
