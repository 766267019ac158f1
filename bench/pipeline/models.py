"""With a model: how often it is asked, and whether waiting for it holds anything up."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence

from alfred_shared.bus.serialisation import Outgoing
from bench.pipeline.deployment import BOOKS, BY_HAND, CURIOUS, Deployment, Setup, deployed
from bench.pipeline.documents import SENDERS, Bill, own_words
from bench.pipeline.report import Row
from tools.infra import Infra

MODEL_SECONDS = 1.0
API_SECONDS = 0.2
IN_FLIGHT = 200
ROUNDS = {"e-invoice": 7, "text": 4}
GOALS = {"e-invoice": 0.7, "text": 0.4}
INTENT = "Record this supplier invoice"
SAMPLES = 20
LEARNED_SENDERS = SENDERS[-4:]
_LESSON_SECONDS = 2


async def slow(servers: Infra) -> AsyncIterator[Row | str]:
    """The model routes each e-invoice, whose intent is new, and reads a field of each text PDF."""
    setup = Setup(api_seconds=API_SECONDS, model_seconds=MODEL_SECONDS)
    requests: dict[str, Callable[[Bill], Outgoing]] = {
        "e-invoice": lambda bill: bill.request(CURIOUS, own_words(bill)),
        "text": lambda bill: bill.request(CURIOUS),
    }
    ideal = IN_FLIGHT / (MODEL_SECONDS + API_SECONDS)
    async with deployed(servers, setup) as deployment:
        for kind, request in requests.items():
            await _closed_loop(deployment, deployment.pile.take(kind, SAMPLES), request)
            bills = deployment.pile.take(kind, IN_FLIGHT * ROUNDS[kind])
            calls, cpu = _calls(deployment), sum(deployment.cpu().values())
            ends = await _closed_loop(deployment, bills, request)
            cost = (sum(deployment.cpu().values()) - cpu) * 1000 / len(bills)
            each = (_calls(deployment) - calls) / len(bills)
            # Whole rounds, after the first has filled the pipeline and before the last drains it.
            rate = (len(ends) - 2 * IN_FLIGHT) / (ends[-IN_FLIGHT - 1] - ends[IN_FLIGHT - 1])
            detail = (
                f"{rate:.0f} against {ideal:.0f} a second; "
                f"{each:.2f} model calls and {cost:.1f} ms of CPU a run"
            )
            yield Row(
                f"Slow model and API, {kind}, to the ideal", rate / ideal, detail, GOALS[kind]
            )


async def _closed_loop(
    deployment: Deployment, bills: Sequence[Bill], request: Callable[[Bill], Outgoing]
) -> list[float]:
    """Each result lets the next request in. Returns when each came."""
    left, ends = iter(bills), []

    async def keep_one_in_flight(delay: float) -> None:
        await asyncio.sleep(delay)
        for bill in left:
            await deployment.driver.send([bill], [request(bill)])
            ends.append(time.perf_counter())

    gap = (MODEL_SECONDS + API_SECONDS) / IN_FLIGHT
    await asyncio.gather(*(keep_one_in_flight(gap * place) for place in range(IN_FLIGHT)))
    return ends


async def calls(servers: Infra) -> AsyncIterator[Row | str]:
    """Counted by the model itself. An intent is a known operation from its second use on."""
    async with deployed(servers, Setup(model_seconds=0)) as deployment:
        take = deployment.pile.take
        await _teach(deployment)
        first = [
            await _count(deployment, take("e-invoice", 1), a, INTENT) for a in (BOOKS, CURIOUS)
        ]
        yield Row("Model calls, first use of an intent", max(first), "on each API", at_most=1)
        each = SAMPLES // len(LEARNED_SENDERS)
        for intent, how in ((None, "pinned"), (INTENT, "by intent")):
            learned = [bill for sender in LEARNED_SENDERS for bill in take("text", each, sender)]
            cases = {
                "e-invoice": (take("e-invoice", SAMPLES) + take("zugferd", SAMPLES), BOOKS, 0),
                # The API wants what the standard has no place for, so the printed page is read.
                "ZUGFeRD, extra field": (take("zugferd", SAMPLES), CURIOUS, 1),
                "learned sender": (learned, CURIOUS, 0),
                "new sender": (take("text", SAMPLES), CURIOUS, 1),
            }
            for case, (bills, api, goal) in cases.items():
                count = await _count(deployment, bills, api, intent)
                detail = f"{len(bills)} invoices"
                yield Row(f"Model calls an invoice, {case}, {how}", count, detail, at_most=goal)


async def _teach(deployment: Deployment) -> None:
    """A person approves one invoice of each sender."""
    for sender in LEARNED_SENDERS:
        (bill,) = deployment.pile.take("text", 1, sender)
        await deployment.driver.book([bill], BY_HAND)
        booked = deployment.driver.expect(bill)
        approval = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "alfred", "approve", bill.id, "--json"),
            env=os.environ | deployment.stack.env,
            stdout=asyncio.subprocess.DEVNULL,
        )
        await asyncio.wait_for(asyncio.gather(approval.wait(), booked), 120)
    await asyncio.sleep(_LESSON_SECONDS)


async def _count(
    deployment: Deployment, bills: Sequence[Bill], api: str, intent: str | None
) -> float:
    before = _calls(deployment)
    await deployment.driver.send(bills, [bill.request(api, intent) for bill in bills])
    return (_calls(deployment) - before) / len(bills)


def _calls(deployment: Deployment) -> int:
    return int(deployment.log().get("model_calls", 0))
