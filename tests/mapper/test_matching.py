import pytest

from alfred_shared.contracts.fields import Field, stated
from tests.mapper.sketch import Raw, asked, mapped, raw, read, schema


@pytest.mark.parametrize(
    ("sketch", "body"),
    [
        (
            {"supplier*": "text", "number*": "text", "date*": "date", "gross*": "number"},
            {"supplier": "Kranich GmbH", "number": "RE-7", "date": "2025-03-01", "gross": 154.7},
        ),
        (
            {"rechnungsnr": "text", "faelligAm": "date", "betragNetto": "number", "mwst": "number"},
            {"rechnungsnr": "RE-7", "faelligAm": "2025-03-15", "betragNetto": 130, "mwst": 24.7},
        ),
        (
            {"amount": "number|Total before VAT", "description": "text|The voucher number"},
            {"amount": 130, "description": "RE-7"},
        ),
        (
            {"number": "text", "vendorNumber": "text", "vendorInvoiceNumber": "text"},
            {"vendorInvoiceNumber": "RE-7"},
        ),
        (
            {"data*": {"attributes*": {"issuer": "text", "totals": {"tax": "number"}}}},
            {"data": {"attributes": {"issuer": "Kranich GmbH", "totals": {"tax": 24.7}}}},
        ),
        (
            {
                "total": {"amountCents": "integer", "currency": "text"},
                "tip": {"amountCents": "integer", "currency": "text"},
            },
            {"total": {"amountCents": 15470, "currency": "EUR"}},
        ),
        (
            {"name": "text", "ref": "text", "invoice_date": "date", "memo": "text"},
            {"ref": "RE-7", "invoice_date": "2025-03-01", "memo": "Kranich GmbH RE-7"},
        ),
        (
            {"recipient*": "text", "iban*": "text", "reference": "text"},
            {"recipient": "Kranich GmbH", "iban": "DE89370400440532013000", "reference": "RE-7"},
        ),
        (
            {"type": ("salesinvoice", "purchaseinvoice", "purchasecreditnote")},
            {"type": "purchaseinvoice"},
        ),
    ],
)
def test_an_invoice_fills_a_schema_by_meaning(sketch, body):
    result = mapped(sketch, read())
    assert (result.body, result.valid) == (body, True)


@pytest.mark.parametrize(
    "sketch",
    [
        {"supplierId*": "text"},
        {"supplier*": "integer"},
        {"invoiceId*": "text"},
        {"accountCode*": "text"},
        {"taxCode*": "text"},
        {"paymentDate*": "date"},
        {"discountAmount*": "number"},
    ],
)
def test_an_id_an_account_or_another_fact_is_never_made_up(sketch):
    result = mapped(sketch, read())
    assert (result.body, result.valid, len(result.missing)) == ({}, False, 1)


@pytest.mark.parametrize(
    ("purpose", "name"),
    [("createBill", "Kranich GmbH"), ("Create a sales invoice", "Weide AG"), ("", "Kranich GmbH")],
)
def test_the_operation_says_who_the_other_party_is(purpose, name):
    result = mapped({"contact*": {"name*": "text"}}, read(), purpose=purpose)
    assert result.body == {"contact": {"name": name}}


def test_the_buyer_never_stands_in_for_a_missing_seller():
    result = mapped({"contact*": {"name*": "text"}}, read(seller_name=None))
    assert result.missing == ("/contact/name",)


def test_two_fields_that_fit_alike_are_a_question():
    fields = raw({"supplier": "Kranich GmbH", "customer": "Weide AG"})
    assert asked(mapped({"contactName": "text"}, fields)) == {"/contactName": "ambiguous"}


def test_a_field_that_fits_two_places_alike_fills_neither():
    result = mapped(
        {"billing*": {"city*": "text"}, "shipping*": {"city*": "text"}}, raw({"city": "Ulm"})
    )
    assert result.missing == ("/billing/city", "/shipping/city")


def test_a_person_beats_the_request_which_beats_the_document():
    sketch = {"totalAmount": "number"}
    fields = read() | {"amount": stated(150, "request")}
    assert mapped(sketch, fields).body == {"totalAmount": 150}
    fields |= {"total_amount": stated("1.250", "person")}
    assert mapped(sketch, fields, locale="de-DE").body == {"totalAmount": 1.25}


def test_nested_data_lands_by_its_path_and_the_rest_is_listed():
    data = {"project": {"id": 4, "colour": "red"}, "meta": {"a": [1]}, "accountCode": "400"}
    sketch = {
        "project": {"id": "integer"},
        "meta": "object",
        "lines": [{"amount": "number", "accountCode": "text"}],
    }
    result = mapped(sketch, read() | {k: stated(v, "request") for k, v in data.items()})
    lines = [{"amount": amount, "accountCode": "400"} for amount in (100, 30)]
    assert result.body == {"project": {"id": 4}, "meta": {"a": [1]}, "lines": lines}
    assert [each.name for each in result.unplaced] == ["project.colour"]


def test_a_missing_optional_field_is_null_only_where_null_is_allowed():
    sketch = {
        "amount*": "number",
        "vatId": Raw(nullable=True, oneOf=[{"type": "string"}, {"type": "integer"}]),
        "iban": "text",
        "state": Raw(type="string", default="new"),
    }
    fields = read(seller_vat_id=None, iban=None)
    result = mapped(sketch, fields)
    assert result.body == {"amount": 154.7, "vatId": None, "state": "new"}
    assert result.valid and any("/vatId" in warning for warning in result.warnings)
    assert mapped(sketch, fields, purpose="updateBill PATCH").body == {"amount": 154.7}


@pytest.mark.parametrize("currency", ["USD", "$", "Taler", Field(value="USD", status="missing")])
def test_a_default_never_replaces_a_stated_value(currency):
    result = mapped({"cur": Raw(enum=["EUR", "CHF"], default="EUR")}, read(currency=currency))
    assert (result.body, list(asked(result))) == ({}, ["/cur"])


@pytest.mark.parametrize("name", ["currency", "currency*"])
@pytest.mark.parametrize("kind", [Raw(type="string", default="EUR"), Raw(const="EUR")])
def test_a_default_never_stands_in_for_a_documents_unread_currency(name, kind):
    sketch = {"total": "number", name: kind}
    assert asked(mapped(sketch, read(currency=None))) == {"/currency": "missing"}
    assert mapped(sketch, {"total": stated(5, "request")}).body == {"total": 5, "currency": "EUR"}


def test_a_read_only_property_is_neither_sent_nor_missing():
    sketch = {"id*": Raw(type="integer", readOnly=True), "number": "text"}
    result = mapped(sketch, raw({"id": "4", "number": "A"}))
    assert (result.body, result.valid) == ({"number": "A"}, True)


def test_a_subtype_of_a_discriminator_is_filled_deep_in_the_body():
    def subtype(sketch):
        return {"allOf": [{"$ref": "#/$defs/Payment"}, schema(sketch)]}

    mapping = {"card": "#/$defs/Card", "sepa": "#/$defs/Sepa"}
    definitions = {
        "Payment": schema({"kind*": "text"})
        | {"discriminator": {"propertyName": "kind", "mapping": mapping}},
        "Card": subtype({"last4*": "text"}),
        "Sepa": subtype({"iban*": "text"}),
    }
    sketch = Raw(
        schema({"order*": {"payment*": Raw({"$ref": "#/$defs/Payment"})}}), **{"$defs": definitions}
    )
    result = mapped(sketch, raw({"last4": "0042"}))
    assert (result.body, result.valid) == (
        {"order": {"payment": {"kind": "card", "last4": "0042"}}},
        True,
    )
    assert not mapped(sketch, raw({"kind": "sepa", "last4": "0042"})).valid


def test_a_recursive_schema_is_filled_as_deep_as_the_fields_go():
    sketch = {"name*": "text", "parent": Raw({"$ref": "#"}), "children": [Raw({"$ref": "#"})]}
    tree = {
        "name": "a",
        "parent": {"name": "b"},
        "children": [{"name": "c", "children": [{"name": "d"}]}],
    }
    assert mapped(sketch, raw(tree)).body == tree


def test_a_schema_that_requires_itself_ends_in_a_question():
    assert not mapped({"next*": Raw({"$ref": "#"}), "other*": Raw({"$ref": "#"})}, {}).valid


def test_what_follows_from_an_uncertain_value_is_uncertain():
    doubted = Field(value="2025-03-01", confidence=0.6, status="uncertain", stage="layout")
    result = mapped(
        {"date": "date", "dueDate": "date", "total": "number"}, read(invoice_date=doubted)
    )
    notes = [(d.source, d.field, d.concept, d.verbatim, d.uncertain) for d in result.decisions]
    assert notes == [
        ("document", "/invoice_date", "invoice_date", True, True),
        ("derived", "/invoice_date", "due_date", False, True),
        ("document", "/total_amount", "total_amount", True, False),
    ]


PRICED = {"description": "text", "quantity": "number", "unitPrice": "number"}
SAME_LINES = Raw({"$ref": "#/properties/lines"})


@pytest.mark.parametrize(
    "more",
    [
        {"items": [PRICED]},
        {"lines": SAME_LINES},
        {"groupDetail": {"lines": SAME_LINES}},
        {"invoice": Raw({"$ref": "#"})},
    ],
)
def test_a_line_that_may_have_lines_of_its_own_is_filled_as_any_line(more):
    result = mapped({"number": "text", "lines*": [PRICED | more]}, read())
    assert result.valid
    assert result.body["lines"] == [
        {"description": "Box", "quantity": 2, "unitPrice": 50},
        {"description": "Tape", "quantity": 3, "unitPrice": 10},
    ]
