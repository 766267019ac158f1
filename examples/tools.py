"""Tools in Python. A profile offers them with `tools: tools.py`."""

from datetime import date, timedelta
from decimal import Decimal

from pydantic import BaseModel, Field

from alfred_shared.tools import tool


class Discount(BaseModel):
    amount: Decimal = Field(gt=0, description="The invoice's total")
    invoice_date: date
    percent: Decimal = Field(gt=0, lt=100)
    days: int = Field(ge=0, le=365, description="For how long the discount is offered")


@tool(read_only=True)
def early_payment_discount(terms: Discount) -> dict[str, object]:
    """Work out what to pay, and by when, to earn an invoice's early payment discount."""
    saved = (terms.amount * terms.percent / 100).quantize(Decimal("0.01"), "ROUND_HALF_UP")
    return {"pay": terms.amount - saved, "by": terms.invoice_date + timedelta(terms.days)}
