from dataclasses import replace
from datetime import timedelta

from examples.invoices import cii_xml, text_pdf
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


async def test_a_waiting_run_lists_its_copies_in_any_form_that_the_caller_may_see(shop, agentdesk):
    desk = await agentdesk()
    ada, bob = await desk.user("ada", "approver"), await desk.user("bob")

    async def copies(user, run):
        found = await user.ok("GET", f"/api/runs/{run['request_id']}/copies")
        return [(each["request_id"], each["status"]) for each in found]

    first = await book(ada, "a.xml", cii_xml(INVOICE))
    other = await book(ada, "b.xml", cii_xml(replace(INVOICE, number="R-other")))
    assert await copies(ada, first) == await copies(ada, other) == []
    printed = await book(bob, "a.pdf", text_pdf(INVOICE))
    assert await copies(ada, first) == [(printed["request_id"], "needs_approval")]
    assert await copies(bob, printed) == []

    await ada.decide(printed, "reject")
    assert await copies(ada, first) == []
    await ada.decide(printed, "retry")
    await ada.decide(first, "approve")
    assert await copies(ada, printed) == [(first["request_id"], "succeeded")]
    assert await copies(ada, first) == []
