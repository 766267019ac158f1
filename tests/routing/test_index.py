import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.small_apis import SHOP, index_of, indexed, named, operation

INDEX = index_of(SHOP)
GERMAN = index_of("""
GET /kunden Alle Kunden auflisten
POST /kunden Einen Kunden anlegen
DELETE /kunden/{id} Löscht einen Kunden
GET /auftraege/{id} Auftrag abrufen
POST /auftraege/{id}/stornieren Auftrag stornieren
GET /lieferantengruppen
""")
LIBRARY = index_of("""
GET /search/authors Search authors
GET /search/books Search books
GET /authors/{id} Get an author
GET /authors/{id}/images Get an author's images
GET /books/{id}/reviews List a book's reviews
GET /me Get the current user
POST /users/{id}/shelves Create a shelf
""")
FORGE = index_of("""
DELETE /repos/{owner}/{repo} Delete a repository
DELETE /repos/{owner}/{repo}/collaborators/{collaborator} Delete a collaborator
POST /repos/{owner}/{repo}/branches Create a branch
DELETE /repos/{owner}/{repo}/branches/{branch} Delete a branch
POST /repos/{owner}/{repo}/pulls Create a pull request
GET /repos/{owner}/{repo}/pulls List pull requests
POST /repos/{owner}/{repo}/pulls/{id}/decline Decline a pull request
GET /folders/{id} Get a folder
DELETE /folders/{id} Delete a folder
GET /folders/{id}/items List the items in a folder
GET /users/{id}/recordings List recordings
GET /phone/users/{id}/recordings List recordings
POST /servers/{id}/poweroff Power off a server
POST /servers/{id}/shutdown Shutdown a server
PUT /users/{name} Update a user
PATCH /users/{name} Update a user
""")


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Set up Kestrel Ltd as a new client", "POST /customers"),
        ("Show me all our buyers", "GET /customers"),
        ("show customer 17", "GET /customers/{id}"),
        ("Which orders has customer 17 placed?", "GET /customers/{id}/orders"),
        ("Change the email of customer 17 to jo@example.com", "PATCH /customers/{id}"),
        ("Get rid of customer 17", "DELETE /customers/{id}"),
        ("Could you please call off order A-2291?", "POST /orders/{id}/cancel"),
        ("Order 2291 should be cancelled", "POST /orders/{id}/cancel"),
        ("Reimburse order 2291", "POST /orders/{id}/refunds"),
        ("Show PO-5521", "GET /purchase-orders/{id}"),
        ("Download invoice 88 as a PDF", "GET /invoices/{id}/pdf"),
        ("Turn webhook 5 off", "POST /webhooks/{id}/disable"),
        ("Turn webhook 5 on", "POST /webhooks/{id}/enable"),
        ('Open a ticket "Delete customer 17"', "POST /tickets"),
        ("Leg einen Kunden für Frau Yildiz an", "POST /customers"),
        ("Kunden 17 loeschen", "DELETE /customers/{id}"),
        ("Storniere die Bestellung 2291", "POST /orders/{id}/cancel"),
        ("Stell eine Gutschrift über 20,00 € aus", "POST /credit-notes"),
        ("Welche Kundengruppen gibt es?", "GET /customer-groups"),
        ("Verschicke die Rechnung 88", "POST /invoices/{id}/send"),
        ("op3", "PATCH /customers/{id}"),
    ],
)
def test_a_clear_intent_is_selected_in_any_wording(intent, expected):
    assert named(INDEX.route(intent).selected) == expected


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Add a client", "POST /kunden"),
        ("Remove customer 4", "DELETE /kunden/{id}"),
        ("Cancel order 12", "POST /auftraege/{id}/stornieren"),
        ("List the vendor groups", "GET /lieferantengruppen"),
        ("Zeig mir alle Kunden", "GET /kunden"),
    ],
)
def test_a_german_spec_is_routed_from_either_language(intent, expected):
    assert named(GERMAN.route(intent).selected) == expected


@pytest.mark.parametrize(
    "intent",
    [
        "",
        "?!",
        "What will the weather be tomorrow?",
        "Book a flight to Lisbon",
        "Lösche den Zahnarzttermin",
        "Delete the phone number of customer 17",
        "Lösche die Adresse des Kunden 17",
        "Delete the customer's address",
        "Delete order 2291",
        "Pay this invoice",
        "Approve the credit note",
        "Delete all customers",
        "Remove the label from ticket 9",
        "Create a customer and cancel order 2291",
    ],
)
def test_nothing_is_selected_where_no_one_operation_does_it(intent):
    assert INDEX.route(intent).selected is None


@pytest.mark.parametrize(
    "intent",
    [
        "Do not delete customer 17",
        "Don't cancel order 2291",
        "Never refund order 2291",
        "Lösche den Kunden 17 nicht",
        "Who cancelled order 2291?",
        "Should I cancel order 2291?",
        "Can I delete customer 17?",
        "How do I delete customer 17?",
        "Wurde die Bestellung 2291 storniert?",
        "Soll ich die Bestellung 2291 stornieren?",
        "Order 2291 was cancelled",
        "Cancel order 2291?",
        "Kunde 17 löschen?",
        "I might cancel order 2291",
        "We could cancel order 2291",
        "Customer 17 will be deleted",
        "Ich wollte den Kunden 17 löschen",
        "Die Bestellung 2291 wurde abgebrochen",
        "Ich habe die Bestellung 2291 abgebrochen",
        "Order 2291 must not be cancelled",
        "Cancelled orders",
        "Stornierte Bestellungen",
        "Cancel order 2291 if it has not shipped",
        "Undo the refund of order 2291",
        "Cancel the refund of order 2291",
        "customer 17",
    ],
)
def test_a_write_needs_a_plain_order(intent):
    selected = INDEX.route(intent).selected
    assert selected is None or not selected.write


@pytest.mark.parametrize(
    ("intent", "needed"),
    [
        ("Show the reviews of Middlemarch", {"GET /search/books", "GET /books/{id}/reviews"}),
        ("A photo of the author George Eliot", {"GET /search/authors", "GET /authors/{id}/images"}),
        ("Create a shelf", {"GET /me", "POST /users/{id}/shelves"}),
    ],
)
def test_the_read_that_yields_a_needed_id_is_a_candidate(intent, needed):
    assert needed <= {named(match.operation) for match in LIBRARY.route(intent, 3).candidates}


@pytest.mark.parametrize(
    ("intent", "expected"),
    [
        ("Drop the branch old-cart in a/b", "DELETE /repos/{owner}/{repo}/branches/{branch}"),
        ("Lehne Pull Request 4 in a/b ab", "POST /repos/{owner}/{repo}/pulls/{id}/decline"),
        ("Recordings of user 7", "GET /users/{id}/recordings"),
        ("Aufnahmen des Benutzers 7", "GET /users/{id}/recordings"),
        ("Shut down server 7", "POST /servers/{id}/shutdown"),
        ("Update the user kim", "PATCH /users/{name}"),
        ("Add the user kim", None),
        ("Delete everything in folder 7", None),
        ("Remove everyone from a/b", None),
        ("Remove user 7 from cadence 58", None),
        ("Empty folder 7", None),
    ],
)
def test_operations_that_look_alike_are_told_apart(intent, expected):
    assert named(FORGE.route(intent).selected) == expected


@pytest.mark.parametrize(
    "intent", ["Remove kim from a/b", "Remove user kim from a/b", "Entferne Bernd aus a/b"]
)
def test_removing_someone_from_a_record_does_not_offer_to_delete_it_first(intent):
    routing = FORGE.route(intent)
    assert (routing.selected, routing.candidates[0].operation.summary) == (
        None,
        "Delete a collaborator",
    )


def test_a_current_operation_is_preferred_to_a_deprecated_one():
    old = operation("old", "GET", "/v1/orders", "List orders", deprecated=True)
    new = operation("new", "GET", "/v2/orders", "List orders")
    assert indexed([old, new]).route("List orders").candidates[0].operation == new


def test_a_python_tool_is_found_by_its_name():
    tools = [
        operation("search_orders", "CALL", "/search_orders", write=False),
        operation("refund_order", "CALL", "/refund_order", write=True),
        operation("create_ticket", "CALL", "/create_ticket", write=True),
    ]
    assert indexed(tools).route("Refund order 7").selected == tools[1]
    assert indexed(tools).route("Open a support ticket").selected == tools[2]


def test_the_api_that_fits_scores_higher_than_one_that_does_not():
    intent = "List the reviews of book 7"
    fitting, other = (index.route(intent).candidates for index in (LIBRARY, INDEX))
    assert all(match.score < fitting[0].score / 2 for match in other)


WORDS = re.findall(r"\S+", SHOP + 'und nicht Lösche an , and " it 7 be werden bitte by s')
INTENTS = st.text() | st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


@given(INTENTS, st.sets(st.integers(0, 22)), st.booleans())
def test_any_text_gets_ranked_candidates_from_what_is_allowed(intent, numbers, has_documents):
    allowed = {f"op{number}" for number in numbers}
    found = INDEX.route(intent, 5, allowed=allowed.__contains__, has_documents=has_documents)
    scores = [match.score for match in found.candidates]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) <= 5
    assert all(0 <= score <= 1 for score in scores)
    assert {match.operation.id for match in found.candidates} <= allowed
    assert found.selected is None or found.selected == found.candidates[0].operation


@given(st.sampled_from(["GET", "POST", "PUT", "DELETE"]), INTENTS, INTENTS, INTENTS)
def test_any_operation_can_be_indexed_and_found_by_its_id(method, path, summary, description):
    odd = operation("x1", method, path, summary, description)
    index = indexed([odd])
    assert index.route("x1").selected == odd
    assert len(index.route(summary, has_documents=True).candidates) <= 1
