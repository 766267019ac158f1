import pytest

from alfred_shared.contracts.fields import stated
from alfred_shared.text.labels import for_every_line, label_of
from tests.mapper.sketch import Raw, asked, mapped, raw, read


@pytest.mark.parametrize(
    ("pointer", "label"),
    [
        ("/customer_id", "Customer ID"),
        ("/Contact/ID", "Contact ID"),
        ("/lines/1/accountCode", "Account code in line 2"),
        ("/lines/*/name", "Name in every line"),
        ("/seller_name", "Supplier"),
        ("/größe", "Größe"),
        ("/$", "$"),
        ("", "The request"),
    ],
)
def test_a_pointer_has_a_plain_label(pointer, label):
    assert label_of(pointer) == label


def test_a_cells_label_gives_its_columns():
    assert for_every_line(label_of("/lines/0/account")) == label_of("/lines/*/account")


def test_each_missing_value_has_plain_words_and_its_control():
    sketch = {
        "customer_id*": "integer",
        "startsOn*": "date",
        "fee*": "number",
        "deposit*": "integer|In cents",
        "urgent*": "boolean",
        "plan*": ("basic", "pro"),
    }
    assert [(q.message, q.type) for q in mapped(sketch, {}).questions] == [
        ("Customer ID is missing.", "integer"),
        ("Starts on is missing.", "date"),
        ("Fee is missing.", "number"),
        ("Deposit (in cents) is missing.", "integer"),
        ("Urgent is missing.", "boolean"),
        ("Plan is missing.", "choice"),
    ]


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("number", "lots", "Size cannot be 'lots': it is not a number."),
        ("number", "1,250", "Size is given as '1,250', which is unclear: it could be "),
        (Raw(type="integer", maximum=5), 9, "Size cannot be 9: it is more than 5."),
        (Raw(type="array", minItems=2), [1], "Size is not valid: it has fewer than 2 entries."),
    ],
)
def test_a_value_that_does_not_fit_is_named_with_the_cause(kind, value, message):
    (question,) = mapped({"size*": kind}, raw({"size": value})).questions
    assert (question.pointer, question.label) == ("/size", "Size")
    assert question.message.startswith(message)


@pytest.mark.parametrize(
    ("name", "kind", "default", "unread"),
    [
        ("invoiceDate", "string", "2020-01-01", ["invoice_date"]),
        ("invoiceNumber", "string", "n/a", ["invoice_number"]),
        ("supplierName", "string", "Sundry", ["seller_name"]),
        ("vatRate", "number", 19, ["tax_rate", "tax_amount", "net_amount"]),
        ("total", "number", 0, ["total_amount", "tax_rate", "tax_amount", "net_amount"]),
    ],
)
def test_no_default_stands_in_for_a_fact_of_the_document(name, kind, default, unread):
    sketch = {"iban": "text", name: Raw(type=kind, default=default)}
    fields = read(line_items=None, **dict.fromkeys(unread))
    assert asked(mapped(sketch, fields)) == {f"/{name}": "missing"}
    assert mapped(sketch, {"x": stated(5, "request")}).body[name] == default


def test_a_default_that_claims_nothing_of_the_document_is_taken():
    sketch = {"vatAmount": Raw(type="number", default=0), "status": Raw(default="draft")}
    result = mapped(sketch, read(tax_rate=None, tax_amount=None, net_amount=None, line_items=None))
    assert (result.body, asked(result)) == ({"vatAmount": 0, "status": "draft"}, {})
