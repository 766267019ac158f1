"""A worker process for tests to kill. The text `poison` kills it from inside."""

import asyncio
import os
import signal

from alfred_shared.config.settings import load_settings
from alfred_shared.runtime.context import open_context
from tests.bus.rig import done, subscription


async def handle(command):
    if command.text == "poison":
        os.kill(os.getpid(), signal.SIGKILL)
    await asyncio.sleep(0.05)
    return done(command)


async def main():
    async with open_context(load_settings()) as context:
        context.bus.subscribe(subscription(handle))
        await context.bus.start()
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
