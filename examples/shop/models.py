"""What the shop's API takes and returns."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

OrderStatus = Literal["unpaid", "paid", "refunded"]
Priority = Literal["low", "normal", "high"]
TicketStatus = Literal["open", "pending", "closed"]


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, extra="forbid", allow_inf_nan=False)


class Customer(Shape):
    id: int
    name: str
    email: str
    city: str


class Order(Shape):
    id: int
    customer_id: int
    customer_name: str
    order_date: date
    status: OrderStatus
    total: float
    currency: str


class NewTicket(Shape):
    subject: str = Field(min_length=1, max_length=200)
    description: str | None = None
    order_id: int | None = Field(None, description="The order that the ticket is about")
    priority: Priority = "normal"


class Ticket(NewTicket):
    id: int
    status: TicketStatus


class TicketChange(Shape):
    status: TicketStatus | None = None
    priority: Priority | None = None
    description: str | None = None


class NewRefund(Shape):
    amount: float | None = Field(None, gt=0, description="By default, all that is left to refund")
    reason: str | None = None


class Refund(NewRefund):
    id: int
    order_id: int


class Stats(Shape):
    orders: int
    revenue: float = Field(description="Paid orders less refunds")
    unpaid_orders: int
    unpaid_total: float
    open_tickets: int
    supplier_invoices: int


class InvoiceLine(Shape):
    description: str
    quantity: float | None = None
    unit_price: float | None = Field(None, description="Net price of one unit")
    amount: float | None = Field(None, description="Net amount of the line")


class NewSupplierInvoice(Shape):
    supplier_name: str = Field(min_length=1, description="The company that issued the invoice")
    invoice_number: str = Field(min_length=1)
    invoice_date: date
    due_date: date | None = None
    amount: float = Field(description="Gross total, including VAT")
    net_amount: float | None = Field(None, description="Total before VAT")
    vat_amount: float | None = Field(None, description="Total VAT")
    currency: str = Field("EUR", pattern="^[A-Z]{3}$", description="ISO 4217 code")
    vat_id: str | None = Field(None, description="The supplier's VAT id")
    iban: str | None = Field(None, description="The supplier's bank account")
    lines: list[InvoiceLine] = Field([], description="The invoice's line items")


class SupplierInvoice(NewSupplierInvoice):
    id: int


class NewSalesOrder(Shape):
    customer_name: str = Field(min_length=1, description="The company that placed the order")
    order_number: str = Field(min_length=1, description="The customer's purchase order number")
    order_date: date
    currency: str = Field("EUR", pattern="^[A-Z]{3}$", description="ISO 4217 code")
    lines: list[InvoiceLine] = Field(min_length=1, description="The items ordered")


class SalesOrder(NewSalesOrder):
    id: int
