"""The reviewer on the bus."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from alfred_reviewer.doctypes.trade.case import Case
from alfred_reviewer.doctypes.trade.history import teachings, with_history
from alfred_shared.contracts.mapping import Finding
from alfred_shared.contracts.messages.base import Topic
from alfred_shared.contracts.messages.commands import ReviewWrite
from alfred_shared.contracts.messages.replies import WriteReviewed
from alfred_shared.doctypes import default_type, rules_for
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Subscription, decoder


def review(case: Case) -> tuple[Finding, ...]:
    """Return the findings of the checks for the document's type."""
    checks = rules_for(case.kind or default_type(), "alfred_reviewer.doctypes").CHECKS
    return tuple(finding for check in checks for finding in check(case))


async def handle(context: Context, command: ReviewWrite) -> Sequence[WriteReviewed]:
    """Review the write and reply. Nothing is stored, so a second delivery does the same."""
    profile = await context.apis.profile(command.api)
    case = Case(
        command.purpose,
        command.fields,
        command.decisions,
        profile.company,
        locale=profile.locale,
        country=profile.country,
        side=command.side,
        doctype=command.doctype,
        checks=command.checks,
        listings=command.listings,
        carried=command.carried,
        takes_post=bool(profile.documents),
    )
    case = await with_history(case, context.database, command.api)
    taught = tuple(teachings(case, learns_company=not profile.company))
    return [WriteReviewed(**command.ids(), findings=review(case), teachings=taught)]


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    yield [Subscription("reviewer", Topic.REVIEW, decoder(ReviewWrite), partial(handle, context))]
