from alfred_shared.config.settings import Settings
from tests.support.invoice_variants import billed, xml_of
from tests.support.lined_books import with_lines


async def test_only_who_may_use_the_operation_sees_its_suppliers(books, agentdesk):
    books.contacts += [{"id": "c1", "name": "Weide AG"}, {"id": "c2", "name": "Kranich GmbH"}]
    books.configure(**with_lines(books), operations={"createBill": {"roles": ["finance"]}})
    desk = await agentdesk(Settings(config=books.config))
    ada = await desk.user("ada", "finance")
    document = await ada.upload("bill.xml", xml_of(billed(("Papier", "20", 19))))
    run = await ada.submit(operation="createBill", documents=[document])
    path = f"/api/runs/{run['request_id']}/parties"

    assert await ada.ok("GET", path) == books.contacts
    for name, role, status in (("eve", "approver", 403), ("bob", "finance", 404)):
        assert (await (await desk.user(name, role)).http.get(path)).status_code == status
