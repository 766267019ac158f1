"""An executor that checks releases, but keeps no record of its writes."""

import sys

from alfred.main import main
from alfred_executor.writes.write_log import Lease, WriteLog


async def acquire(write_log, command_id, seal, *_, **__):
    return Lease((await write_log.state(command_id, seal)).base_url, doubt=False, age=0)


async def give_back(*_, **__):
    return True


async def record(*_):
    return False


if __name__ == "__main__":
    WriteLog.acquire, WriteLog.give_back, WriteLog.record = acquire, give_back, record
    sys.argv[1:] = ["serve", "executor"]
    main()
