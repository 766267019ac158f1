"""During a rolling upgrade, replicas of two versions share the same runs."""

import json

from sqlalchemy import select, update

from alfred_shared.storage.tables.operator import runs
from examples.invoices import cii_xml, make_invoice


async def test_a_run_that_a_newer_operator_stored_goes_on(office):
    async with office() as o:
        waiting = await o.start(cii_xml(make_invoice(1)))
        (row,) = await o.context.database.fetch(select(runs.c.state))
        state = json.loads(row.state)
        # People write this model too, in a profile, where an unknown key is a mistake.
        state["step"]["route"]["wanted"][0]["from_a_later_version"] = True
        await o.context.database.execute(update(runs).values(state=json.dumps(state)))
        assert (await o.approve(waiting)).status == "succeeded"
