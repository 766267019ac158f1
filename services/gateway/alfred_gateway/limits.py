"""Rate limits per user and address. The counts are in the database, so they span replicas."""

import math

from alfred_shared.config.settings import Settings
from alfred_shared.contracts.base_model import digest
from alfred_shared.errors import Refused
from alfred_shared.storage.rate_limits import RateLimiter, user_key

LOGINS_FROM_ADDRESS = (60, 60)
LOGINS_AS_NAME_FROM_ADDRESS = (5, 300)
# Refills faster than one address can draw on it, so one address cannot lock a user out.
LOGINS_AS_NAME = (30, 600)
DECISIONS_PER_MINUTE = 300
SEARCHES_PER_MINUTE = 300
UPLOADS_PER_RUN = 4


class RateLimited(Refused):
    def __init__(self, reason: str, wait: float) -> None:
        self.seconds = math.ceil(wait)
        super().__init__("rate_limited", f"{reason} Try again in {self.seconds} s.")


class Limits:
    def __init__(self, rates: RateLimiter, settings: Settings) -> None:
        self._rates = rates
        self._runs = settings.user_runs_per_minute

    async def run(self, user: str) -> None:
        await self._per_minute(user, self._runs, "requests")

    async def upload(self, user: str) -> None:
        await self._per_minute(user, self._runs * UPLOADS_PER_RUN, "uploads")

    async def decision(self, user: str) -> None:
        await self._per_minute(user, DECISIONS_PER_MINUTE, "decisions")

    async def search(self, user: str) -> None:
        await self._per_minute(user, SEARCHES_PER_MINUTE, "searches")

    async def login(self, name: str, address: str) -> None:
        """Count a login attempt. Call it before the password check, to limit parallel guesses."""
        for key, limit in (
            (_login_key("", address), LOGINS_FROM_ADDRESS),
            (_login_key(name, address), LOGINS_AS_NAME_FROM_ADDRESS),
            (_login_key(name, None), LOGINS_AS_NAME),
        ):
            if wait := await self._rates.take(key, *limit):
                raise RateLimited("Too many attempts to sign in.", wait)

    async def logged_in(self, name: str, address: str) -> None:
        await self._rates.reset(_login_key(name, address))
        await self._rates.reset(_login_key(name, None))

    async def forget_expired(self) -> None:
        await self._rates.purge()

    async def _per_minute(self, user: str, calls: int, things: str) -> None:
        if wait := await self._rates.take(user_key(user, things), calls, 60):
            raise RateLimited(f"You have reached your limit of {calls} {things} a minute.", wait)


def _login_key(name: str, address: str | None) -> str:
    """Return a hash of the name, because people type passwords into the name field."""
    return f"login:{digest([name, address])}"
