"""The reviewer on the bus."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from alfred_reviewer.case import Case
from alfred_reviewer.checks import review
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ReviewWrite
from alfred_shared.contracts.messages.replies import WriteReviewed
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Subscription, decoder
from alfred_shared.storage import memories
from alfred_shared.values.companies import supplier_keys


async def handle(context: Context, command: ReviewWrite) -> Sequence[WriteReviewed]:
    """A second delivery checks again and replies again. Nothing is stored."""
    profile = await context.apis.profile(command.api)
    case = Case(
        command.purpose,
        command.fields,
        command.decisions,
        profile.company,
        locale=profile.locale,
        country=profile.country,
    )
    if case.text("iban") and (keys := supplier_keys(command.fields)):
        accounts = await memories.recall(context.database, "account", command.api, keys)
        case = replace(case, known_accounts=[str(iban) for iban in accounts.values()])
    return [WriteReviewed(**command.ids(), findings=review(case))]


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    yield [Subscription("reviewer", Topic.REVIEW, decoder(ReviewWrite), partial(handle, context))]
