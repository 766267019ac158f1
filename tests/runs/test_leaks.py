"""What must not be kept or shown."""

import time

import pytest

from alfred_operator.store.purge import purge
from alfred_shared.config.profiles import Profile
from alfred_shared.config.secret_parameters import find_secret_parameters, secret_values
from alfred_shared.storage.migrations import all_tables
from alfred_shared.storage.tables.executor import parked_calls
from examples.invoices import cii_xml, make_invoice

INVOICE = make_invoice(1)
SECRET = "hush-0123456789"


async def places_holding(text, context):
    stored = {
        name: repr(list(map(tuple, await context.database.fetch(table.select()))))
        for name, table in all_tables().tables.items()
    }
    files = (path for path in (context.settings.home / "blobs").rglob("*") if path.is_file())
    stored |= {str(path): repr(path.read_bytes()) for path in files}
    return {place for place, content in stored.items() if text in content}


async def test_a_purge_leaves_a_runs_data_in_no_table_and_no_blob(
    office, books, api, database_settings
):
    books.trouble["POST", "/bills"] = [api.reply(201, {"id": 1, "n": [INVOICE.number] * 9000})]
    request = {"yes": True, "request_id": "a", "intent": f"Book {INVOICE.number}"}
    async with office(database_url=database_settings.database_url) as o:
        database = o.context.database
        assert (await o.start(cii_xml(INVOICE), **request)).status == "succeeded"
        parked = {"command_id": "a/9", "api": "books", "since": 0, "command": INVOICE.number}
        await database.execute(parked_calls.insert(), parked)
        assert await places_holding(INVOICE.number, o.context) >= {"runs", "writes", "decisions"}
    async with office(database_url=database_settings.database_url) as o:
        for _ in range(2):
            await purge(o.context.database, o.context.blobs, time.time() + 1)
            assert await places_holding(INVOICE.number, o.context) == set()
            await o.start(cii_xml(INVOICE), **request)


@pytest.mark.parametrize("status", [201, 400])
async def test_a_credential_under_parameters_is_sent_and_shown_nowhere(
    office, books, api, monkeypatch, capfd, status
):
    def echo(request):
        return api.reply(status, {"id": 1, "message": f"{request.target} {request.headers}"})

    monkeypatch.setenv("BOOKS", SECRET)
    books.trouble["POST", "/bills"] = [echo]
    fixed = {"header": {"X-Gate": "${BOOKS}", "Tenant": "t1"}, "query": {"api_key": f"{SECRET}2"}}
    async with office({"parameters": fixed}) as o:
        waiting = await o.start(cii_xml(INVOICE))
        done = await o.approve(waiting)
        assert await places_holding(SECRET, o.context) == set()
    assert api.requests[0].headers["X-Gate"] == SECRET
    assert waiting.calls[0].fixed_parameters["header"] == {"X-Gate": "[redacted]", "Tenant": "t1"}
    assert SECRET not in f"{waiting!r} {done!r} {capfd.readouterr()}"


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("Ocp-Apim-Subscription-Key", "a", True),
        ("Authorization", "a", True),
        ("X-Gate", "Bearer a", True),
        ("account", "${ERP_PASSWORD}", True),
        ("code", "${CODE}", True),
        ("xero-tenant-id", "${XERO_TENANT_ID}", False),
        ("author", "ada", False),
        ("format", "json", False),
    ],
)
def test_a_credential_is_known_by_its_name_its_form_or_its_variable(name, value, secret):
    profile = Profile(spec="a.json", parameters={"header": {name: value}})
    assert find_secret_parameters(profile) == ((name,) if secret else ())


def test_a_short_value_that_may_be_a_records_id_stays_in_replies():
    fixed = {"query": {"companyKey": "1", "pin": "4711"}}
    profile = Profile(spec="a.json", parameters=fixed, secret_parameters=("companyKey", "pin"))
    assert list(secret_values(profile)) == ["4711"]
