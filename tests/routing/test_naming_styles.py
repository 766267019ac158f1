import pytest

from alfred_operator.routing.paths import segments_of
from tests.support.small_apis import index_of, indexed, named, operation

CALLS = indexed(
    operation(path, method, path, parameters=tuple(parameters))
    for method, path, *parameters in map(
        str.split,
        [
            "GET /api/invoice/all",
            "GET /api/invoice/details id",
            "POST /api/invoice/new id",
            "POST /api/invoice/delete id",
            "POST /api/invoice/sendtoclient invoiceId",
            "GET /api/estimation/all",
            "POST /api/estimation/new",
            "GET /order.list.json",
            "GET /order.info.json order_id",
            "POST /order.refund.add.json order_id",
        ],
    )
)
HOSTING = index_of("""
GET /cloud/public/servers List servers
GET /cloud/public/servers/{id} Get a server
DELETE /cloud/public/servers/{id} Delete a server
POST /cloud/public/servers/{id}/actions/poweron
POST /cloud/public/servers/{id}/destroy-with-related-resources/retry Retry for a server
GET /cloud/public/groups/{id} Get a group
PUT /cloud/public/groups/{id} Update a group
DELETE /cloud/public/groups/{id} Delete a group
GET /cloud/public/protocols List protocols
GET /cloud/public/incubators List incubators
""")


@pytest.mark.parametrize(
    ("path", "fields", "expected"),
    [
        ("/v2/orders/{id}.json", "", "orders {id}"),
        ("/orders/{order.id}:cancel", "", "orders {order.id} cancel"),
        ("/orders/cancel/{id}", "", "orders {id} cancel"),
        ("/orders/{id}/actions/cancel", "", "orders {id} cancel"),
        ("/repos/{id}/actions/secrets", "", "repos {id} actions secrets"),
        ("/order/details", "id", "order {id}"),
        ("/order.refund.add", "order_id", "order {id} refund add"),
        ("/order/all", "id", "order"),
        ("/order/create", "id orderId", "order create"),
        ("/invoices/upload", "id", "invoices upload"),
        ("/supplier/invoices", "id supplierId", "supplier invoices"),
    ],
)
def test_a_path_is_read_as_its_rest_equivalent(path, fields, expected):
    assert segments_of(path, fields.split()) == expected.split()


@pytest.mark.parametrize(
    ("index", "intent", "expected"),
    [
        (CALLS, "Show invoice 88", "GET /api/invoice/details"),
        (CALLS, "Zeig mir alle Rechnungen", "GET /api/invoice/all"),
        (CALLS, "Delete invoice 88", "POST /api/invoice/delete"),
        (CALLS, "Send invoice 88 to the customer", "POST /api/invoice/sendtoclient"),
        (CALLS, "Create a quote", "POST /api/estimation/new"),
        (CALLS, "Zeig mir die Bestellung 1009", "GET /order.info.json"),
        (CALLS, "Refund order 1009", "POST /order.refund.add.json"),
        (HOSTING, "Delete group 4", "DELETE /cloud/public/groups/{id}"),
        (HOSTING, "Boot server 7", "POST /cloud/public/servers/{id}/actions/poweron"),
        (HOSTING, "Zeige alle Inkubatoren", "GET /cloud/public/incubators"),
    ],
)
def test_the_style_of_names_does_not_matter(index, intent, expected):
    assert named(index.route(intent).selected) == expected


@pytest.mark.parametrize(
    "intent",
    [
        "Remove Ben from group 4",
        "Kick him out of group 4",
        "Remove her from the Sales group",
        "Take the newsletter off group 4",
        "Entferne Ben aus der Gruppe 4",
        "Lösche ihn aus der Gruppe 4",
        "Restart server 7",
        "Defragment server 7",
        "Take a snapshot of server 7",
        "Die Gruppe 4 brauche ich nicht mehr",
    ],
)
def test_an_operation_is_not_selected_just_because_it_takes_the_record(intent):
    assert HOSTING.route(intent).selected is None


@pytest.mark.parametrize(
    ("api", "intent"),
    [
        ("POST /jobs/{id}/kill Kill a job", "Stop job 7, then remove it"),
        ("POST /requests Create a request", "Request a loan"),
    ],
)
def test_a_write_that_does_only_a_part_is_not_selected(api, intent):
    assert index_of(api).route(intent).selected is None
