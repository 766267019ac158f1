"""What a sentence gives an operation, and which of its words are left."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alfred_operator.routing.arguments.binding import bind
from alfred_operator.routing.arguments.leftovers import Surroundings
from alfred_operator.routing.arguments.properties import properties_of
from alfred_operator.routing.operation_terms import view_of
from tests.support.small_apis import operation

TEXT, NUMBER, KEY = {"type": "string"}, {"type": "number"}, {"type": "integer"}
FLAG, DAY = {"type": "boolean"}, {"type": "string", "format": "date"}
MOMENT = {"type": "string", "format": "date-time"}
TEXTS = {"type": "array", "items": TEXT}
CUSTOMERS = {"type": "array", "items": {"type": "object", "properties": {"id": KEY}}}
REPO = {"owner": TEXT, "repo": TEXT}
ISSUE = {"title": TEXT, "assignees": {"type": "array", "items": TEXT}, "dueDate": DAY}
OPERATIONS = {
    "orders": ("GET /orders List orders", {}, {
        "status": {"enum": ["unpaid", "paid", "refunded"]}, "customer_id": KEY,
        "since": DAY, "until": DAY, "min_total": NUMBER, "limit": KEY,
    }),
    "refund": ("POST /orders/{order_id}/refunds Refund an order", {"order_id": KEY}, {
        "amount": NUMBER, "reason": TEXT,
    }),
    "ticket": ("PATCH /tickets/{id} Update a ticket", {"id": KEY}, {
        "status": {"enum": ["open", "pending", "closed"]}, "priority": {"enum": ["low", "high"]},
        "subject": TEXT, "cost": NUMBER,
    }),
    "repo": ("POST /repos Create a repository", {}, {
        "name": TEXT, "private": FLAG, "license": {"enum": ["", "mit"]},
    }),
    "settings": ("PATCH /repos/{owner}/{repo} Edit a repository", REPO, {
        "archived": FLAG, "has_wiki": FLAG,
    }),
    "issue": ("POST /repos/{owner}/{repo}/issues Create an issue", REPO, ISSUE),
    "issues": ("GET /repos/{owner}/{repo}/issues List issues", REPO, {
        "state": {"enum": ["open", "closed", "all"]}, "created_by": TEXT,
        "since": MOMENT, "before": MOMENT,
    }),
    "edit": ("PATCH /repos/{owner}/{repo}/issues/{index} Edit an issue",
         REPO | {"index": KEY}, ISSUE),
    "branch": ("DELETE /repos/{owner}/{repo}/branches/{branch} Delete a branch",
         REPO | {"branch": TEXT}, {}),
    "drop": ("DELETE /repos/{owner}/{repo} Delete a repository", REPO, {}),
    "topic": ("GET /t/{id}.json Get a topic", {"id": KEY}, {}),
    "events": ("GET /users/{userId}/events List events",
         {"userId": TEXT | {"description": 'The id or email of a user, or "me".'}}, {
        "timeMax": TEXT | {"description": "Upper bound, as an RFC3339 timestamp"},
        "created_since": KEY | {"description": "The earliest"}, "author": TEXT, "per_page": KEY,
        "deleted": {"type": "string", "enum": ["true", "false"]},
    }),
    "meeting": ("PATCH /meetings/{id} Update a meeting", {"id": KEY}, {
        "duration": KEY | {"description": "In minutes"}, "start": DAY, "name": TEXT,
        "labels": TEXT | {"description": "Comma-separated"},
        "default_room": TEXT, "allow_update_room": FLAG,
    }),
    "volume": ("POST /projects/{project}/volumes Create a volume", {"project": TEXT}, {
        "name": TEXT, "size": KEY | {"description": "Size in GB"}, "parent_id": KEY,
    }),
    "user": ("POST /users Create a user", {}, {
        "username": TEXT, "first_name": TEXT, "last_name": TEXT,
    }),
    "person": ("PUT /people/{id} Update a person", {"id": KEY}, {
        "do_not_contact": FLAG, "no_reminders": FLAG, "company_name": TEXT, "phone": TEXT,
    }),
    "entry": ("POST /entries Create an entry", {}, {
        "CompanyIDFK": KEY, "CompanyName": TEXT, "Duration": NUMBER,
    }),
    "payment": ("PUT /payments/{id} Update a payment", {"id": KEY}, {
        "amount": NUMBER, "date": DAY, "category_id": KEY, "payee": TEXT, "note": TEXT,
        "memo": TEXT, "is_transfer": FLAG,
    }),
    "account": ("PATCH /accounts/{id} Update an account", {"id": KEY}, {
        "name": TEXT, "email": TEXT, "password": TEXT, "iban": TEXT,
        "role": {"enum": ["guest", "admin"]}, "locked": FLAG, "enabled": FLAG, "single_use": FLAG,
        "tags": TEXTS,
    }),
    "product": ("POST /products Create a product", {}, {"name": TEXT, "sku": TEXT}),
    "folder": ("POST /folders Create a folder", {}, {
        "name": TEXT, "path": TEXT, "parent_folder": TEXT,
    }),
    "address": ("POST /customers/{id}/addresses Add an address", {"id": KEY}, {"city": TEXT}),
    "tags": ("POST /orders/{id}/tags Attach tags to an order", {"id": KEY}, {"tags": TEXTS}),
    "message": ("POST /orders/{id}/send-message Send a message", {"id": KEY}, {"text": TEXT}),
    "leave": ("DELETE /groups/{id}/customers Delete customers from a group", {"id": KEY}, {
        "customers": CUSTOMERS,
    }),
    "join": ("POST /groups/{id}/customers Add customers to a group", {"id": KEY}, {
        "customers": CUSTOMERS,
    }),
    "bulk": ("POST /users/deactivate Deactivate users", {}, {"ids": TEXTS}),
    "bare": ("PUT /materials/{id} Edit a material", {"id": KEY}, {}),
    "search": ("GET /payments List payments", {}, {
        "search": TEXT | {"description": "Matches the payee, or a date in ISO 8601"},
        "include": TEXT, "min_total": NUMBER, "total": NUMBER,
    }),
    "item": ("POST /items/{id} Update an item", {"id": KEY}, {"name": TEXT, "category_id": KEY}),
    "untag": ("DELETE /bills/{id}/tag Delete a tag on a bill", {"id": KEY}, {"tag": TEXT}),
    "bill": ("POST /orders/{id}/invoice Create an invoice", {"id": KEY}, {"template_id": KEY}),
    "service": ("PUT /services/{id} Update a service", {"id": KEY}, {
        "duration": KEY, "duration_min": KEY, "contact": {"properties": {"mobile_phone": TEXT}},
    }),
    "members": ("PUT /groups/{id}/members Add group members", {"id": KEY}, {"usernames": TEXT}),
}  # fmt: skip
IN_QUERY = ("item", "untag", "bill")
AB = {"owner": "a", "repo": "b"}


def bound(name, intent):
    line, path, rest = OPERATIONS[name]
    summary = operation(name, *line.split(maxsplit=2))
    schemas = {
        "path": {"properties": path, "required": list(path)},
        "body" if summary.write and name not in IN_QUERY else "query": {"properties": rest},
    }
    properties = [
        each
        for part, schema in schemas.items()
        for each in properties_of(name, part, schema, summary.path)
    ]
    return bind(intent, view_of(summary), properties, date(2026, 5, 20), Surroundings())


def read(name, intent):
    binding = bound(name, intent)
    values = {each.property.path[-1]: each.names or each.value for each in binding.arguments}
    return values, " ".join(word.text for word in binding.unused)


@pytest.mark.parametrize(
    ("name", "intent", "values"),
    [
        ("refund", "Refund order no. 1004.", {"order_id": "1004"}),
        ("refund", "Erstatte Bestellung #1004 komplett", {"order_id": "1004"}),
        ("refund", "Refund 50 of order 1004", {"order_id": "1004", "amount": "50"}),
        ("refund", "Refund 250 cents on order 4", {"order_id": "4", "amount": "2.50"}),
        ("refund", "Refund order 17 with 25.50 because it did not arrive",
         {"order_id": "17", "amount": "25.50", "reason": "it did not arrive"}),
        ("refund", "Erstatte 1.025,50 € für Bestellung 17 wegen Transportschaden",
         {"order_id": "17", "amount": "1.025,50 €", "reason": "Transportschaden"}),
        ("refund", 'order_id=4, reason="Too late" amount=5',
         {"order_id": "4", "reason": "Too late", "amount": "5"}),
        ("repo", "Erstelle ein privates Repository", {"private": True}),
        ("repo", "Create a public repo called notes", {"private": False, "name": "notes"}),
        ("issue", 'Erstelle das Issue "Drucker" in a/b und weise es bernd zu',
         AB | {"title": "Drucker", "assignees": ["bernd"]}),
        ("edit", "Assign issue 2 in a/b to kim and lee",
         AB | {"index": "2", "assignees": ["kim", "lee"]}),
        ("edit", "Set the due date of issue 2 in a/b to tomorrow",
         AB | {"index": "2", "dueDate": "2026-05-21"}),
        ("ticket", "Close ticket 1", {"id": "1", "status": "closed"}),
        ("ticket", "Reopen ticket 1", {"id": "1", "status": "open"}),
        ("ticket", "Change the priority of ticket 1 from high to low",
         {"id": "1", "priority": "low"}),
        ("ticket", 'Rename ticket 1 to "Late order 5"', {"id": "1", "subject": "Late order 5"}),
        ("settings", "Unarchive a/b", AB | {"archived": False}),
        ("settings", "Schalte das Wiki von a/b aus", AB | {"has_wiki": False}),
        ("orders", "Orders that haven't been paid", {"status": "unpaid"}),
        ("orders", "List the last 5 paid orders of customer 3",
         {"limit": "5", "status": "paid", "customer_id": "3"}),
        ("orders", "Show orders of the customer Hotel Seeblick",
         {"customer_id": ("Hotel Seeblick",)}),
        ("orders", "Orders over 500 €", {"min_total": "500 €"}),
        ("orders", "List orders of 2025", {"since": "2025-01-01", "until": "2025-12-31"}),
        ("orders", "Bestellungen vom letzten Monat",
         {"since": "2026-04-01", "until": "2026-04-30"}),
        ("orders", "Orders before March 2026", {"until": "2026-02-28"}),
        ("orders", "Orders on or after 3 March 2026", {"since": "2026-03-03"}),
        ("refund", "Erstatte die Bestellung mit der ID 4", {"order_id": "4"}),
        ("orders", "Orders after 3 March 2026", {"since": "2026-03-04"}),
        ("orders", "Orders from 1 March 2026 to 9 March 2026",
         {"since": "2026-03-01", "until": "2026-03-09"}),
        ("issues", "Issues in a/b in Q1 2026",
         AB | {"since": "2026-01-01T00:00:00Z", "before": "2026-04-01T00:00:00Z"}),
        ("issues", "List all issues in a/b", AB | {"state": "all"}),
        ("issues", "Issues in a/b that are not closed", AB | {"state": "open"}),
        ("branch", "Delete the branch old-import in a/b", AB | {"branch": "old-import"}),
        ("topic", "Show topic 512", {"id": "512"}),
        ("events", "Events of kim@example.com, 50 per page",
         {"userId": "kim@example.com", "per_page": "50"}),
        ("events", "Events of user 7 until 3 May 2026, including deleted ones",
         {"userId": "7", "timeMax": "2026-05-03T23:59:59Z", "deleted": True}),
        ("events", "List the events by kim for user 7", {"userId": "7", "author": "kim"}),
        ("meeting", "Extend meeting 4 to 90 minutes", {"id": "4", "duration": "90 minutes"}),
        ("meeting", "Verschiebe Meeting 4 auf den 30.04.2027", {"id": "4", "start": "30.04.2027"}),
        ("meeting", "Set the default room of meeting 4 to aurora",
         {"id": "4", "default_room": "aurora"}),
        ("volume", "Create a 100 GB volume called logs in project shop",
         {"size": "100 GB", "name": "logs", "project": "shop"}),
        ("user", "Add the user Jane Doe with username jdoe",
         {"first_name": "Jane", "last_name": "Doe", "username": "jdoe"}),
        ("user", "Lege Benutzer mfalk an, Vorname Mia, Nachname Falk",
         {"first_name": "Mia", "last_name": "Falk", "username": "mfalk"}),
        ("members", "Add kim to group 4", {"id": "4", "usernames": "kim"}),
        ("person", "Mark person 3 as do not contact", {"id": "3", "do_not_contact": True}),
        ("person", "Set no reminders on person 3", {"id": "3", "no_reminders": True}),
        ("entry", "Create an entry for company 312", {"CompanyIDFK": "312"}),
    ],
)  # fmt: skip
def test_every_word_is_used(name, intent, values):
    assert read(name, intent) == (values, "")


@pytest.mark.parametrize(
    ("name", "intent", "values", "unused"),
    [
        ("refund", "Refund 10% of order 1004", {"order_id": "1004"}, "10%"),
        ("refund", "Refund half of order 1004", {"order_id": "1004"}, "half"),
        ("refund", "Teilerstattung für Bestellung 4", {"order_id": "4"}, "Teilerstattung"),
        ("refund", "Refund 20.00 or 30.00 on order 4",
         {"order_id": "4", "amount": "20.00"}, "or 30.00"),
        ("refund", "Refund orders 17 and 18", {}, "17 18"),
        ("refund", "Refund the order of customer 3", {}, "customer 3"),
        ("refund", "Refund order 4 with 3 boxes", {"order_id": "4"}, "3 boxes"),
        ("refund", "Never refund order 4", {"order_id": "4"}, "Never"),
        ("refund", "Refund order 4 and delete it", {"order_id": "4"}, "delete"),
        ("refund", "Refund order 4 tomorrow", {"order_id": "4"}, "tomorrow"),
        ("orders", "Show orders of Hotel Seeblick", {}, "Hotel Seeblick"),
        ("orders", "List paid or refunded orders", {}, "paid refunded"),
        ("orders", "List orders that are not refunded", {}, "not refunded"),
        ("orders", "List orders except for customer 3", {}, "except customer 3"),
        ("orders", "List orders under 20 €", {}, "20 €"),
        ("issues", "List my issues in a/b", AB, "my"),
        ("ticket", "Raise the cost of ticket 1 by 10", {"id": "1"}, "cost 10"),
        ("edit", "Remove the assignee kim from issue 2 in a/b",
         AB | {"index": "2", "assignees": ["kim"]}, "Remove"),
        ("issues", "List issues in a/b with the label bug", AB, "label bug"),
        ("refund", "Refund order 4 by plan B", {"order_id": "4"}, "plan B"),
        ("edit", "Add the assignee kim to issue 2 in a/b",
         AB | {"index": "2", "assignees": ["kim"]}, "Add"),
        ("branch", "Delete the stale branch in a/b", AB, "stale"),
        ("branch", "Delete the branch protection in a/b", AB, "protection"),
        ("drop", "Remove everyone from a/b", AB, "everyone"),
        ("orders", "Show the orders in May", {}, "May"),
        ("events", "Events of user 7 closed by kim", {"userId": "7"}, "closed kim"),
        ("meeting", "Extend meeting 4 by 15 minutes", {"id": "4"}, "15 minutes"),
        ("meeting", "Extend meeting 4 15 minutes", {"id": "4"}, "15 minutes"),
        ("meeting", "Make meeting 4 15 minutes longer", {"id": "4"}, "15 minutes"),
        ("meeting", "Add 15 minutes to meeting 4", {"id": "4", "duration": "15 minutes"}, "Add"),
        ("meeting", "Add the label sales to meeting 4", {"id": "4", "labels": "sales"}, "Add"),
        ("volume", "Create a 2 TB volume in project p1", {"project": "p1"}, "2 TB"),
        ("members", "Add Mia Falk to group 4", {"id": "4"}, "Mia Falk"),
        ("person", "Set reminders on person 3", {"id": "3"}, "reminders"),
        ("person", "Set the company of person 3 to 77", {"id": "3"}, "company 77"),
        ("person", "Update person 3, phone 40 5551234", {"id": "3"}, "phone 40 5551234"),
        ("entry", "Create an entry of 90 minutes", {}, "90 minutes"),
    ],
)  # fmt: skip
def test_nothing_is_guessed(name, intent, values, unused):
    assert read(name, intent) == (values, unused)


@pytest.mark.parametrize(
    ("name", "intent", "written", "unused"),
    [
        ("payment", "Move payment 5 out of category 3", {}, "Move category 3"),
        ("payment", "Update payment 5 in category 3", {}, "category 3"),
        ("payment", "Put payment 5 in category 3", {"category_id": "3"}, ""),
        ("payment", "Move payment 5 from category 3 to category 4", {"category_id": "4"}, ""),
        ("payment", "Ändere den Betrag von Zahlung 5 von 20 auf 25", {"amount": "25"}, ""),
        ("payment", "Move payment 5 for 20 € to category 3", {"category_id": "3"}, "20 €"),
        ("payment", "Mark payment 5 on 4 May 2026 as a transfer",
         {"is_transfer": True}, "4 May 2026"),
        ("payment", "Mark payment 5, payee Alder, as a transfer", {"is_transfer": True}, "Alder"),
        ("payment", "Correct the amount 20 of payment 5", {}, "20"),
        ("payment", "Update payment 5 with amount 20, payee Alder",
         {"amount": "20", "payee": "Alder"}, ""),
        ("item", 'Rename item 5 in category 3 to "Mug"', {"name": "Mug"}, "category 3"),
        ("account", "Change account 5 from admin", {}, "admin"),
        ("account", "Change account 5 from admin to guest", {"role": "guest"}, ""),
        ("account", "Lock account 5, an admin", {"locked": True}, "admin"),
        ("account", "Lock account 5 and make it an admin", {"locked": True, "role": "admin"}, ""),
        ("payment", "Transfer payment 5", {}, "Transfer"),
        ("account", "Lock the admin account 5", {"locked": True}, "admin"),
        ("account", 'Rename the locked account 5 to "Kim"', {"name": "Kim"}, "locked"),
        ("account", "Lock account 5 with email k@a.example", {"locked": True}, "email k@a.example"),
        ("account", "Lock account 5 (k@a.example)", {"locked": True}, "k@a.example"),
        ("account", 'Put the tag "vip" on account 5', {"tags": ["vip"]}, "Put"),
        ("account", 'Set the tags of account 5 to "vip"', {"tags": ["vip"]}, ""),
    ],
)  # fmt: skip
def test_an_update_sets_only_what_is_assigned(name, intent, written, unused):
    assert read(name, intent) == ({"id": "5"} | written, unused)


@pytest.mark.parametrize(
    ("name", "label", "text"),
    [
        ("person", "phone", "030 1234 5678"),
        ("person", "phone", "(030) 1234-567"),
        ("person", "phone", "030 / 123 45 67"),
        ("person", "phone", "+1 (415) 555-0134"),
        ("person", "phone", "33 12 45 67"),
        ("account", "iban", "DE89 3704 0044 0532 0130 00"),
        ("account", "password", "$ecret&99"),
        ("payment", "payee", "O'Brien"),
        ("account", "name", "C&A"),
        ("account", "name", "The Office"),
        ("payment", "amount", "-20"),
    ],
)
def test_a_value_keeps_its_signs_and_groups(name, label, text):
    intent = f"Set the {label} of {name} 5 to {text}"
    assert read(name, intent) == ({"id": "5", label: text}, "")


@pytest.mark.parametrize(
    ("name", "intent"),
    [
        ("payment", "Set the amount of payment 5 to about 20"),
        ("payment", "Set the amount of payment 5 to over 20"),
        ("payment", "Set the amount of payment 5 to +20"),
        ("payment", "Set the amount of payment 5 to 20-"),
        ("payment", "Set the payee of payment 5 to null"),
        ("payment", "Set the payee of payment 5 to uppercase"),
        ("account", "Rename account 5 to To Call"),
        ("account", "Rename account 5 to Leads only"),
        ("product", 'Create a product like "Mug"'),
        ("search", "List payments with total >500"),
        ("search", "Include kim@example.com in the payments"),
        ("refund", "Refund orders 8 9 10"),
    ],
)
def test_a_value_that_may_be_cut_or_inexact_is_not_taken(name, intent):
    values, unused = read(name, intent)
    assert values.keys() <= {"id"}
    assert unused


@pytest.mark.parametrize(
    ("name", "intent", "values", "unused"),
    [
        ("product", "Lege das Produkt „Tasse blau“ an", {"name": "Tasse blau"}, ""),
        ("product", 'Order the product "Mug"', {"name": "Mug"}, "Order"),
        ("folder", "Create the folder /reports/2026", {"path": "/reports/2026"}, ""),
        ("payment", "Setze die Notiz von Zahlung 5 auf „Fehlt“", {"id": "5", "note": "Fehlt"}, ""),
        ("payment", "Set the amount of payment 5 to −20", {"id": "5", "amount": "-20"}, ""),
        ("account", "Disable account 5", {"id": "5", "enabled": False}, ""),
        ("account", "Set locked=false on account 5", {"id": "5", "locked": False}, ""),
        ("account", "Disable single use on account 5", {"id": "5", "enabled": False}, "single use"),
        ("leave", "Delete some customers from group 3", {"id": "3"}, "some"),
        (
            "service",
            "Update service 5 with a duration of 60 minutes",
            {"id": "5"},
            "duration 60 minutes",
        ),
        (
            "service",
            "Set the mobile phone of service 5 to +49 171 5550134",
            {"id": "5", "mobile_phone": "+49 171 5550134"},
            "",
        ),
        ("search", 'Search the payments for "Alder"', {"search": "Alder"}, ""),
    ],
)
def test_a_value_finds_the_property_that_is_meant(name, intent, values, unused):
    assert read(name, intent) == (values, unused)


@pytest.mark.parametrize("quoted", ["„Tasse“", ",,Tasse“", "›Tasse‹", "”Tasse”", "„Tasse„"])
def test_any_german_quotation_marks_give_a_name(quoted):
    assert read("product", f"Lege das Produkt {quoted} an") == ({"name": "Tasse"}, "")


def test_a_method_in_an_operations_id_is_no_verb():
    view = view_of(operation("post_rooms", "POST", "/rooms", "Create a room"))
    binding = bind("Book the room", view, [], date(2026, 5, 20), Surroundings())
    assert [word.text for word in binding.unused] == ["Book"]


def test_a_record_joins_a_list_by_its_id():
    arguments = bound("join", "Add customer 12 to group 3").arguments
    values = {each.property.pointer: each.value for each in arguments}
    assert values == {"/id": "3", "/customers/*/id": "12"}


@pytest.mark.parametrize(
    ("name", "intent", "needs_values"),
    [
        ("leave", "Delete the customers in group 3", True),
        ("product", "Neues Produkt anlegen", True),
        ("address", "Add an address to customer 7", True),
        ("tags", "Tag order 7", True),
        ("message", "Send a message for order 7", True),
        ("bulk", "Deactivate the users", True),
        ("item", "Update item 7", True),
        ("untag", "Remove the tag from bill 7", True),
        ("bill", "Create the invoice for order 7", False),
        ("bare", "Edit material 7", True),
        ("refund", "Refund order 7", False),
        ("refund", "Refund an order", False),
        ("refund", "Issue a refund for order 7", False),
        ("drop", "Delete a/b", False),
        ("orders", "List orders", False),
    ],
)
def test_only_an_act_on_a_record_is_whole_without_values(name, intent, needs_values):
    assert bound(name, intent).needs_values is needs_values


PLAIN = {
    "refund": "refund order 1004",
    "orders": "list the paid orders of customer 3 since 2026-02-01",
    "issue": 'create an issue "Lamp" in a/b and assign it to kim',
    "ticket": "close ticket 1",
    "repo": "erstelle ein privates Repository",
    "issues": "zeig die Issues in a/b",
    "branch": "delete the branch old-import in a/b",
}
IDLE = ["please", "kindly", "now", "just"]
MEANINGFUL = st.one_of(
    st.sampled_from(["not", "without", "half", "second", "unless", "yesterday", "Hotel Seeblick"]),
    st.sampled_from(["12%", "4711", "9,90 €", '"Spare parts"', "kim@example.com", "3 May 2026"]),
    st.from_regex(r"\A[xq][a-z]{5,8}\Z"),
)


@settings(max_examples=600)
@given(
    st.sampled_from(sorted(PLAIN)), st.lists(st.tuples(MEANINGFUL, st.integers(0, 11)), max_size=3)
)
def test_however_a_sentence_is_varied_each_word_is_used_or_left_to_ask_about(name, additions):
    words = [(word, False) for word in PLAIN[name].split()]
    for text, position in additions:
        words.insert(position, (text, True))
    intent = " ".join(word for word, _ in words)
    binding = bound(name, intent)
    counted = [*binding.unused, *(word for each in binding.arguments for word in each.words)]
    for position in (n for n, (_, is_added) in enumerate(words) if is_added):
        start = sum(len(word) + 1 for word, _ in words[:position])
        if not any(word.start <= start < word.end for word in counted):
            # Only a word that changes another's value may vanish, such as the "not" of "not paid".
            without = " ".join(word for n, (word, _) in enumerate(words) if n != position)
            assert read(name, intent) != read(name, without)


@given(
    st.sampled_from(["refund", "orders", "ticket", "branch"]), st.sampled_from(IDLE), st.booleans()
)
def test_politeness_changes_nothing(name, word, in_front):
    intent = f"{word} {PLAIN[name]}" if in_front else f"{PLAIN[name]} {word}, thanks!"
    assert read(name, intent) == (read(name, PLAIN[name])[0], "")


@given(st.sampled_from(sorted(OPERATIONS)), st.text(max_size=80))
def test_any_text_gives_words_of_that_text(name, text):
    assert all(text[word.start : word.end] == word.text for word in bound(name, text).unused)
