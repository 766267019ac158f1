"""What follows from a purchase order's own number and date."""

from alfred_mapper.doctypes.trade.derivations import Header
from alfred_mapper.inputs.input_values import Fact


def _date(header: Header) -> Fact | None:
    return header.stated("order_date")


def _number(header: Header) -> Fact | None:
    return header.stated("order_number")


# A property named only `date` or `documentDate` has the concept `invoice_date`.
DERIVATIONS = {"invoice_date": _date, "reference": _number}
