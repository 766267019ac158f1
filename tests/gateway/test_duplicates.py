from dataclasses import replace
from datetime import timedelta

from examples.invoices import cii_xml
from tests.gateway.test_runs import INVOICE, book


async def test_a_suspect_is_shown_beside_the_first_and_answered_over_http(shop, agentdesk):
    ada = await (await agentdesk()).user("ada")
    first = (await ada.decide(await book(ada, "a.xml", cii_xml(INVOICE)), "approve")).json()
    later = replace(INVOICE, issued=INVOICE.issued - timedelta(days=30))
    asking = await book(ada, "b.xml", cii_xml(later))
    (question,) = asking["questions"]
    assert [(each["run"], each["date"]) for each in question["compared"]] == [
        (asking["request_id"], str(later.issued)),
        (first["request_id"], str(INVOICE.issued)),
    ]
    reply = await ada.decide(asking, "answer", values={question["pointer"]: "another"})
    assert reply.json()["status"] == "needs_approval"
