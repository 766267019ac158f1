import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfred_extractor.intent import read_intent
from alfred_shared.contracts.fields import WantedField

FIELDS = {
    field.name: field
    for field in (
        *(WantedField(name=n) for n in ("subject", "reason", "email", "name", "currency", "sku")),
        *(
            WantedField(name=n, type="number")
            for n in ("order_id", "customerId", "amount", "limit")
        ),
        WantedField(name="id", description="The order's id"),
        WantedField(name="due_date", type="date"),
        WantedField(name="status", choices=("open", "closed", "in_progress")),
        WantedField(name="priority", choices=("low", "high")),
    )
}
SPECIFIC = [field for name, field in FIELDS.items() if name != "id"]


def confident(text, wanted=SPECIFIC):
    fields = read_intent(text, wanted).fields
    return {name: field.value for name, field in fields.items() if field.status == "confident"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Show order 1042", {"order_id": "1042"}),
        ("Show order no. 1042.", {"order_id": "1042"}),
        ("Zeige Bestellung #1042", {"order_id": "1042"}),
        ("Zeige Bestellnummer 7 von Kunde 3", {"order_id": "7", "customerId": "3"}),
        (
            "Refund order 17 with 25.50 because it arrived broken",
            {"order_id": "17", "amount": "25.50", "reason": "it arrived broken"},
        ),
        ("Refund order 17 with 25", {"order_id": "17", "amount": "25"}),
        (
            "Erstatte 1.025,50 € für Bestellung 17 wegen Transportschaden",
            {
                "order_id": "17",
                "amount": "1025.50",
                "currency": "EUR",
                "reason": "Transportschaden",
            },
        ),
        (
            'Create a ticket for customer 3 with subject "Late order 5"',
            {"customerId": "3", "subject": "Late order 5"},
        ),
        (
            "Ticket mit Betreff „Zu spät“ und hoher Priorität, Priorität hoch",
            {"subject": "Zu spät", "priority": "high"},
        ),
        (
            'name="Ada Beispiel" sku=AB-1, limit=5',
            {"name": "Ada Beispiel", "sku": "AB-1", "limit": "5"},
        ),
        (
            "Add a customer named Ada Beispiel, ada@example.com",
            {"name": "Ada Beispiel", "email": "ada@example.com"},
        ),
        ('Ticket für Kunde 3 mit Betreff "Zu spät"', {"customerId": "3", "subject": "Zu spät"}),
        ("List the last 5 open tickets", {"limit": "5", "status": "open"}),
        ("Zeige alle offenen Tickets", {"status": "open"}),
        ("List tickets in progress", {"status": "in_progress"}),
        ("Make it due 3 March 2026", {"due_date": "2026-03-03"}),
        # Nothing here may be guessed.
        ("Open a ticket", {}),
        ("List tickets that are not closed", {}),
        ("List open or closed tickets", {}),
        ("Show orders 17 and 18", {}),
        ("Show invoice 17", {}),
        ("Refund 1.250 for something", {}),
        ("Refund 20.00 or 30.00", {}),
        ("Make it due 04/05/2026", {}),
        ("Ship the order with 3 boxes", {}),
        ("List orders of 2025", {}),
        ("Refund 12.5% of it", {}),
    ],
)
def test_an_intent_gives_only_what_it_says(text, expected):
    assert confident(text) == expected


def test_a_bare_id_goes_to_the_record_that_the_field_is_about():
    assert confident("Cancel order A-17", [FIELDS["id"]]) == {"id": "A-17"}
    assert confident("Cancel the order of customer 3", [FIELDS["id"]]) == {}


@given(st.text(max_size=80))
def test_any_text_gives_a_field_for_each_name(text):
    assert list(read_intent(text, SPECIFIC).fields) == [field.name for field in SPECIFIC]
