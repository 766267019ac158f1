import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_mapper.convert import split_join
from alfred_operator.planning.schema_fields import wanted_fields
from alfred_shared.contracts.fields import MISSING, stated
from alfred_shared.doctypes.trade.sides import side_asked
from alfred_shared.text.labels import label_of
from tests.mapper.sketch import Raw, asked, mapped, raw, read, schema

ADDRESS = {"street": "text", "zip": "text", "city": "text", "state": "text"}
PERSON = {"firstName": "text", "lastName": "text"}


@pytest.mark.parametrize(
    ("field", "value", "name", "kind", "sent"),
    [
        ("founded", "1999", "founded_year", "integer", 1999),
        ("speed", "Express", "serviceLevel", ("STANDARD", "EXPRESS"), "EXPRESS"),
        ("service_from", "2024-02-01", "periodStart", "date|Start of the service", "2024-02-01"),
        ("Kostenst.", "100", "costCenter", "text", "100"),
        ("invoice_number", "R-1", "invoice_id", "text|Your invoice number", "R-1"),
        ("country", "Sweden", "purchaseCountry", "text|ISO code", "SE"),
        ("po_number", "P-1", "reference", "text|Such as a purchase order number", "P-1"),
        ("Zahlungsziel", "28.03.2024", "dueDate", "date", "2024-03-28"),
        ("MwSt. 19 %", "190,00", "vatTotal", "number", 190),
        ("weight", "1.5 kg", "weight", "integer|In grams", 1500),
        ("duration", "2 hours", "durationMinutes", "integer", 120),
        ("amount", "42.00", "amount", "integer|In milliunits", 42000),
        ("Sprache", "Deutsch", "language", ("de", "en"), "de"),
        ("paid", "unbezahlt", "paid", "boolean", False),
        ("sent", "05.03.2024 10:15 Uhr MEZ", "sent", "moment", "2024-03-05T10:15:00+01:00"),
        ("phone", "+49 (0)30 12-34", "phone", Raw(pattern=r"^\+\d+$"), "+49301234"),
    ],
)
def test_a_field_fills_a_place_that_says_the_same_another_way(field, value, name, kind, sent):
    result = mapped({name: kind}, raw({field: value}))
    assert (result.body, result.valid) == ({name: sent}, True)


@pytest.mark.parametrize(
    ("field", "value", "name"),
    [
        ("deposit_amount", "10.00", "amount"),
        ("shipping_cost", "4.95", "amount"),
        ("project", "Roof", "projectManager"),
        ("email", "a@example.com", "secondEmail"),
        ("customer_name", "Weide AG", "customerId"),
        ("vat_amount", "19.00", "vatCode"),
        ("article_number", "A1", "orderNumber"),
        ("billing_city", "Ulm", "shippingCity"),
        ("our_reference", "Ada", "yourReference"),
        ("payment_date", "2024-03-14", "plannedPaymentDate"),
        ("note", "n/a", "note"),
        ("Artikelname", "Bolt", "partNumber"),
        ("selling_price", "24.90", "purchasePrice"),
        ("selling_price", "24.90", "unitCost"),
        ("is_supplier", "yes", "supplierName"),
        ("order_total", "119.00", "orderCompany"),
        ("email", "a@example.com", "assignee_email"),
        ("bank", "Sparbank", "routing_number"),
        ("Sollkonto", "4930", "creditAccount"),
        ("currency", "EUR", "currency_id"),
        ("Land", "DE", "countryId"),
    ],
)
def test_a_field_stays_out_of_a_place_that_only_shares_a_word(field, value, name):
    assert mapped({name: "text"}, raw({field: value})).body == {}


@pytest.mark.parametrize(
    ("fields", "sketch", "values"),
    [
        ({"Anschrift": "Weg 4, 01067 Dresden"}, ADDRESS, ["Weg 4", "01067", "Dresden"]),
        ({"address": "2 Oak Ave, Erie, CO 80516"}, ADDRESS, ["2 Oak Ave", "80516", "Erie", "CO"]),
        ({"address": "1 High St\nLeeds LS1 4AP"}, ADDRESS, ["1 High St", "LS1 4AP", "Leeds"]),
        ({"address": "Weg 4, 53111 Bonn"}, {"address": "text"}, ["Weg 4, 53111 Bonn"]),
        ({"street": "Weg 4a"}, {"street": "text", "houseNumber": "text"}, ["Weg", "4a"]),
        ({"Straße": "Weg", "Hausnummer": "4"}, ADDRESS, ["Weg 4"]),
        (
            {"Straße": "Weg 4", "PLZ": "53111", "Ort": "Bonn"},
            {"address": "text"},
            ["Weg 4, 53111 Bonn"],
        ),
        ({"customer": "Dr. Ada von Berg"}, PERSON, ["Ada", "von Berg"]),
        ({"name": "Berg, Ada"}, PERSON, ["Ada", "Berg"]),
        ({"Vorname": "Ada", "Name": "Berg"}, PERSON, ["Ada", "Berg"]),
        ({"customer": "Weide AG"}, PERSON, []),
        ({"name": "Ada Maria Berg"}, PERSON, []),
        ({"first_name": "Ada", "last_name": "Berg"}, {"name": "text"}, ["Ada Berg"]),
        ({"weight": "2,5 kg"}, {"weight": "number", "weightUnit": ("g", "kg")}, [2.5, "kg"]),
    ],
)
def test_a_value_is_split_or_joined_only_where_that_is_clear(fields, sketch, values):
    result = mapped(sketch, raw(fields))
    assert list(result.body.values()) == values
    assert bool(result.unplaced) == (not values)


@pytest.mark.parametrize(
    ("field", "value", "place"),
    [
        ("Erstattungsbetrag", "12,50", "/amount"),
        ("payout_amount", "10.00", "/amount"),
        ("refund_reason", "Broken", "/reason"),
        ("supplier_number", "7", "/accountNumber"),
        ("amout", 5, "/amount"),
    ],
)
def test_a_likely_place_is_offered_first_and_not_taken(field, value, place):
    sketch = {"sent": "boolean", "accountNumber": "text|Own number for this contact"}
    result = mapped(sketch | {"amount": "number", "reason": "text"}, raw({field: value}))
    (unplaced,) = result.unplaced
    assert (result.body, unplaced.candidates[0].value) == ({}, place)
    assert label_of(place) in unplaced.why


def test_a_likeness_alone_does_not_begin_an_object_that_it_cannot_complete():
    result = mapped({"tip": {"amount*": "number", "token*": "text"}}, raw({"Trinkgeld": "2,00"}))
    assert (result.body, result.valid, result.unplaced[0].name) == ({}, True, "Trinkgeld")


def test_the_operation_explains_a_word_of_a_fields_name():
    fields = raw({"refund_reason": "Broken", "Erstattungsbetrag": "12,50"})
    result = mapped({"amount": "number", "reason": "text"}, fields, purpose="createRefund")
    assert result.body == {"amount": 12.5, "reason": "Broken"}


@pytest.mark.parametrize("kind", ["text|The currency", "integer|1 for EUR", "text"])
def test_a_printed_code_never_fills_an_id(kind):
    assert mapped({"currency_id": kind, "total": "number"}, read()).body == {"total": 154.7}


def test_an_empty_field_does_not_hold_its_place_against_the_request():
    fields = {"licensePlate": MISSING, "Kennzeichen": stated("UL-A 1", "request")}
    assert mapped({"licensePlate": "text"}, fields).body == {"licensePlate": "UL-A 1"}


def test_a_callers_lines_are_sent_as_given_beside_a_stated_price_basis():
    sketch = {"lineAmountTypes": ("Exclusive", "Inclusive")}
    sketch |= {"lines": [{"quantity": "number", "unitPrice": "number", "taxRate": "number"}]}
    row = {"quantity": "2", "price": "11.90", "tax_rate": "19"}
    body = mapped(sketch, raw({"line_amount_types": "Inclusive", "lines": [row]})).body
    assert (body["lineAmountTypes"], body["lines"][0]["unitPrice"]) == ("Inclusive", 11.9)


def test_a_value_that_two_enumerations_list_fills_neither():
    sketch = {"inbound": ("SLOW", "EXPRESS"), "onward": ("SLOW", "EXPRESS")}
    assert mapped(sketch, raw({"speed": "Express"})).body == {}


def test_purchase_and_sales_prices_are_kept_apart():
    sketch = {"name": "text", "description": "text"}
    sketch |= {side: {"unitPrice": "number"} for side in ("purchaseDetails", "salesDetails")}
    fields = {"Bezeichnung": "Lamp", "Beschreibung": "Red", "VK": "24,90", "EK": "12,50"}
    assert mapped(sketch, raw(fields)).body == {
        "name": "Lamp",
        "description": "Red",
        "purchaseDetails": {"unitPrice": 12.5},
        "salesDetails": {"unitPrice": 24.9},
    }


def test_a_unit_that_the_api_does_not_take_is_a_question():
    result = mapped({"weight": "number", "weightUnit": ("g", "kg")}, raw({"weight": "3 lb"}))
    assert list(asked(result)) == ["/weightUnit"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(["address", "street", "name", "period"]), st.text("Ab 12,-\n.", max_size=30))
def test_a_part_holds_nothing_that_the_whole_does_not(term, text):
    for part in split_join.split(frozenset({term}), text).values():
        assert all(word.strip(",") in text for word in part.split())


@pytest.mark.parametrize(
    ("intent", "name"),
    [
        ("Book this sales invoice", "Weide AG"),
        ("Ausgangsrechnung buchen", "Weide AG"),
        ("Book this invoice for our client project", "Kranich GmbH"),
    ],
)
def test_the_intent_settles_an_operation_that_serves_both_sides(intent, name):
    purpose = "Creates sales invoices or purchase bills"
    side = side_asked(purpose, intent)
    assert mapped({"contactName": "text"}, read(), purpose=purpose, side=side).body == {
        "contactName": name
    }


def test_the_intent_never_overrules_the_operation():
    assert side_asked("createBill", "Book this sales invoice") == "purchase"


def test_what_an_invoice_does_not_print_follows_from_it_where_it_is_required():
    sketch = {"title*": "text", "postingDate*": "date", "from*": "text", "sum*": "number"}
    assert list(mapped(sketch, read()).body.values()) == [
        "Kranich GmbH RE-7",
        "2025-03-01",
        "Kranich GmbH",
        154.7,
    ]


@pytest.mark.parametrize("from_document", [True, False])
def test_a_constant_is_not_looked_for(from_document):
    sketch = {"objectName*": "text", "rows*": [{"objectName*": "text", "colour*": "text"}]}
    (table,) = wanted_fields([schema(sketch)], from_document=from_document)
    assert [column.name for column in table.fields] == ["colour"]
