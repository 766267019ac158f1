"""An executor that checks releases, but keeps no record of its writes."""

import sys

from alfred.main import main
from alfred_executor.writes.write_log import Claim, Ledger


async def claim(ledger, command_id, seal, *_, **__):
    return Claim((await ledger.standing(command_id, seal)).base_url, doubt=False, age=0)


async def give_back(*_, **__):
    return True


async def record(*_):
    return False


if __name__ == "__main__":
    Ledger.claim, Ledger.give_back, Ledger.record = claim, give_back, record
    sys.argv[1:] = ["serve", "executor"]
    main()
