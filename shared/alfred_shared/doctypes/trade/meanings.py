"""How the concepts of trade documents relate, beyond what their names say."""

TELLING = frozenset({"invoice_number", "total_amount", "tax_amount", "line_items"})
"""A list of fields with one of these is a trade document's, so its vague names are clear."""
BY_BASIS = {
    "total_amount": {"net": "net_amount"},
    "line_total": {"net": "line_net", "gross": "line_gross"},
    "unit_price": {"net": "unit_price_net", "gross": "unit_price_gross"},
}
"""What an amount becomes where its description calls it net or gross."""
PLAIN_COLUMNS = {"line_net": "line_total", "unit_price_net": "unit_price"}


def is_misnamed(named: str | None, terms: frozenset[str], described: str | None) -> bool:
    """Return whether a description corrects a name that is often used for another concept."""
    if named == "tax_amount":
        return described == "vat_id"
    is_external = named == "invoice_number" and terms >= {"external", "document"}
    return is_external and described == "order_number"
