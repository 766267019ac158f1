"""Random faults, repeated deliveries and cancellations, judged from the API's own log."""

import asyncio
import random
from collections import Counter

import pytest

KEYED = {"op": {"idempotency": {"header": "Key", "lifetime": 600}}}


@pytest.mark.parametrize("operations", [None, KEYED], ids=["plain", "keyed"])
async def test_no_outcome_contradicts_the_api_and_nothing_is_written_twice(
    each_rig, api, operations
):
    rig, chance, written, keys = each_rig, random.Random(1), Counter(), set()
    before = [api.reply(429), api.reply(500), api.hang_up()]
    after = [api.reply(502), api.hang_up(), *[api.reply(201, after=0.01)] * 8]

    def answer(request):
        if request.json % 10 == 0:
            return api.reply(422)
        if chance.random() < 0.2:
            return chance.choice(before)
        if not operations or request.headers["Key"] not in keys:
            keys.add(request.headers["Key"])
            written[request.json] += 1
        return chance.choice(after)

    async def deliver(command):
        cancelled = asyncio.create_task(chance.choice(replicas).handle(command))
        await asyncio.sleep(chance.random() / 10)
        cancelled.cancel()
        await asyncio.gather(*(each.context.bus.publish(command) for each in replicas[:2]))

    api.default = answer
    replicas = [await rig.replica(operations=operations) for _ in range(3)]
    commands = [await rig.released(args={"body": number}) for number in range(1, 41)]
    await asyncio.gather(*map(deliver, commands))
    await rig.until(lambda: len({reply.command_id for reply in rig.published}) == len(commands))

    assert set(written.values()) == {1}
    for number, command in enumerate(commands, 1):
        (outcome,) = {r.outcome for r in rig.published if r.command_id == command.command_id}
        if number % 10 == 0:
            assert outcome == "failed"
        elif operations or outcome != "outcome_unknown":
            assert (outcome, written[number]) == ("succeeded", 1)
