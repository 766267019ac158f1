import asyncio

import pytest

from alfred_shared.storage.rate_limits import RateLimiter


async def test_racing_takers_get_exactly_the_limit_and_learn_how_long_to_wait(database):
    waits = await asyncio.gather(*(RateLimiter(database).take("a", 7, 7000) for _ in range(20)))
    assert waits.count(0) == 7
    assert [wait for wait in waits if wait] == [pytest.approx(1000, abs=30)] * 13
    assert await RateLimiter(database).take("b", 7, 7000) == 0


async def test_tokens_come_back_with_time_or_a_reset(database):
    rates = RateLimiter(database)
    await rates.take("slow", 1, 1000)
    await rates.take("quick", 1, 0.02)
    await asyncio.sleep(0.03)
    assert await rates.purge() == 1
    assert await rates.take("slow", 1, 1000) > 0
    await rates.reset("slow")
    assert await rates.take("slow", 1, 1000) == 0


async def test_no_window_holds_more_reserved_turns_than_the_limit(database):
    rates = RateLimiter(database)
    turns = sorted(await asyncio.gather(*(rates.reserve("a", 20, 100_000) for _ in range(45))))
    assert turns[:2] == [0, 0]
    assert min(late - early for early, late in zip(turns, turns[20:], strict=False)) > 99_900
