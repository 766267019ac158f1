"""What a bookkeeper calls the fields whose own names are not plain enough."""

BUSINESS_NAMES = {
    "seller_name": "supplier",
    "seller_vat_id": "supplier VAT ID",
    "buyer_name": "customer",
    "line_items": "lines",
    "line_total": "amount",
    "line_net": "net amount",
    "line_gross": "gross amount",
    "line_tax": "tax amount",
}
