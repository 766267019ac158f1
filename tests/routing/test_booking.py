import pytest

from tests.support.small_apis import index_of, indexed, named, operation, operations

INTENTS = [
    "Record this supplier invoice",
    "book this invoice",
    "Book Invoice",
    "BOOK THIS INVOICE",
    "Please enter the attached bill",
    "Can you book this invoice for me?",
    "Post this vendor invoice to accounting",
    "Create a bill from this PDF",
    "Add this invoice",
    "Process this invoice",
    "File this invoice from Acme Paper Ltd",
    "Import the incoming invoice",
    "Capture this invoice",
    "book this",
    "Book invoice 4711",
    "Record invoice",
    "Rechnung buchen",
    "rechnung buchen",
    "Eingangsrechnung erfassen",
    "Bitte diese Lieferantenrechnung verbuchen",
    "Buche die Rechnung der Druckerei Albers",
    "Leg diese Rechnung an",
    "Trag die Rechnung bitte ein",
    "Beleg buchen",
]
NAMES = [
    *("/bills", "/payables", "/purchase-invoices", "/vendor-invoices", "/supplierInvoices"),
    *("/vouchers", "/expenses", "/invoices", "/eingangsrechnungen", "/belege", "/rechnungen"),
    *("/api/v2/ap/invoices", "/accounts-payable/invoices", "/purchaseinvoices", "/bill/create"),
    *("/companies/{companyId}/bills", "/incoming_invoices.json", "/kreditoren/rechnungen"),
    *("/purchases", "/buchungen", "/v1/payables/documents", "/creditor-invoices", "/receipts"),
]
NEIGHBOURS = """
GET /suppliers List suppliers
POST /suppliers Create a supplier
POST /payments Record a payment of a supplier invoice
POST /purchase-orders Create a purchase order
POST /invoice-templates Create an invoice template
POST /credit-notes Record a supplier credit note
"""


def api_with(path, summary=""):
    return index_of(
        f"{NEIGHBOURS}GET {path}\nPOST {path} {summary}\nGET {path}/{{id}}\nPUT {path}/{{id}}\n"
        f"DELETE {path}/{{id}}\nPOST {path}/{{id}}/payments\nPOST {path}/{{id}}/approve"
    )


def selected(index, intent, **options):
    return named(index.route(intent, has_documents=True, **options).selected)


@pytest.mark.parametrize("path", NAMES)
def test_an_invoice_is_booked_whatever_the_api_calls_the_place(path):
    index = api_with(path)
    assert {intent: selected(index, intent) for intent in INTENTS} == dict.fromkeys(
        INTENTS, f"POST {path}"
    )


@pytest.mark.parametrize(
    "summary",
    [
        "Record a supplier invoice",
        "Register an incoming invoice",
        "Book a bill",
        "Post a payable",
        "Capture a vendor bill for approval",
        "Eingangsrechnung anlegen",
        "Legt eine neue Lieferantenrechnung an",
        "Receive an invoice from a supplier",
        "Supplier invoice intake",
    ],
)
def test_a_summary_tells_where_the_path_does_not(summary):
    assert selected(api_with("/entries", summary), "book this invoice") == "POST /entries"


def test_a_body_tells_where_nothing_else_does():
    body = ("vendorName", "invoiceNumber", "grossAmount")
    index = indexed(
        [*operations(NEIGHBOURS), operation("x", "POST", "/fi/apx", body_properties=body)]
    )
    assert selected(index, "Rechnung buchen") == "POST /fi/apx"


@pytest.mark.parametrize("sales", ["/invoices", "/sales-invoices", "/ausgangsrechnungen"])
@pytest.mark.parametrize("path", ["/bills", "/expenses", "/vouchers", "/purchase/invoices"])
def test_the_suppliers_side_is_preferred_to_sales(path, sales):
    index = index_of(f"POST {sales}\nPOST {path}")
    assert {selected(index, intent) for intent in INTENTS} == {f"POST {path}"}


def test_a_suppliers_invoice_does_not_go_where_the_body_takes_only_a_customer():
    index = indexed([operation("x", "POST", "/invoices", body_properties=("customerId", "total"))])
    assert selected(index, "Record this supplier invoice") is None
    assert selected(index, "Record this invoice") == "POST /invoices"


def test_a_sale_goes_to_the_sales_side():
    index = index_of("POST /bills Create a bill\nPOST /invoices Create a sales invoice")
    assert selected(index, "Record this sales invoice") == "POST /invoices"
    assert selected(index, "Ausgangsrechnung erfassen") == "POST /invoices"


@pytest.mark.parametrize(
    "api",
    [
        "POST /invoices Create a sales invoice",
        "POST /vouchers Create a gift voucher",
        "POST /bookings Create a booking",
        "POST /invoice-items Create an invoice item",
        "POST /invoice/newcategory Create an invoice category",
        "POST /costaccounts Insert a cost account",
        "POST /domains/purchase Purchase a domain",
        "POST /products/cost",
        "POST /bills\nPOST /vendor-invoices",
        "POST /invoices/{id}/book Book an invoice",
        NEIGHBOURS,
    ],
)
def test_a_supplier_invoice_is_not_booked_into_a_doubtful_place(api):
    assert selected(index_of(api), "Record this supplier invoice") is None


@pytest.mark.parametrize(
    "intent",
    [
        "Don't book this invoice",
        "Rechnung nicht buchen",
        "Did we book this invoice?",
        "Pay this bill",
    ],
)
def test_only_an_order_to_book_books(intent):
    assert selected(api_with("/bills"), intent) != "POST /bills"


def test_a_forbidden_place_is_neither_selected_nor_listed():
    routing = index_of("POST /bills\nGET /bills").route(
        "book this bill", has_documents=True, allowed=lambda name: name != "op0"
    )
    assert routing.selected is None
    assert "op0" not in [match.operation.id for match in routing.candidates]


def test_a_recipe_is_preferred_to_its_bare_operation():
    recipe = operation("book_bill", "POST", "/bills", "Book a bill and attach it", recipe=True)
    index = indexed([*operations("POST /bills Create a bill"), recipe])
    for intent in ("book this invoice", "Book this invoice and attach the PDF"):
        assert index.route(intent, has_documents=True).selected == recipe


def test_an_invoice_that_is_to_be_issued_does_not_go_to_the_suppliers_side():
    assert (
        selected(index_of("POST /bills\nPOST /sales-invoices"), "Issue an invoice") != "POST /bills"
    )
    assert selected(api_with("/bills"), "Create an invoice from this PDF") == "POST /bills"


def test_a_receipt_goes_to_a_place_of_its_own_where_there_is_one():
    assert selected(index_of("POST /bills\nPOST /receipts"), "Add this receipt") == "POST /receipts"
