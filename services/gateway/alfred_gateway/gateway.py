"""The gateway's parts, built in one place."""

import time

from alfred_gateway.accounts import Accounts
from alfred_gateway.catalog import CatalogClient
from alfred_gateway.conversations import Conversations
from alfred_gateway.limits import Limits
from alfred_gateway.logins import Logins
from alfred_gateway.progress import ProgressHub
from alfred_gateway.renderer import Renderer
from alfred_gateway.uploads import Uploads
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.runtime.service import Record
from alfred_shared.storage.learned import purge_forgotten
from alfred_shared.storage.rate_limits import RateLimiter

DAY = 24 * 3600


class Gateway:
    def __init__(self, context: Context) -> None:
        self.settings = context.settings
        self.config = context.apis.config
        self.database = context.database
        self.blobs = context.blobs
        self.run_client = RunClient(context)
        self.accounts = Accounts(context.database)
        self.logins = Logins(context.database)
        self.limits = Limits(RateLimiter(context.database), context.settings)
        self.uploads = Uploads(context.database, context.blobs)
        self.conversations = Conversations(context.database, self.run_client)
        self.catalog = CatalogClient(context.bus)
        self.progress = ProgressHub()
        self.renderer = Renderer()

    def hear(self, record: Record) -> None:
        if not self.catalog.hear(record) and self.progress.hear(record):
            self.run_client.hear(record)

    async def forget_expired(self) -> None:
        await self.logins.forget_expired()
        await self.limits.forget_expired()
        await self.uploads.forget_expired()
        before = time.time() - self.settings.keep_days * DAY
        await self.conversations.forget_before(before)
        await purge_forgotten(self.database, before)
