"""Turns what other systems publish, requests and document events, into runs."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from alfred_operator.inbound.events import read_event
from alfred_operator.inbound.input_records import InputRecord, RunRequest
from alfred_operator.inbound.requests import read_request
from alfred_operator.inbound.sources import DocumentFetcher
from alfred_shared.contracts.base_model import Error
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.messages.base import Message, Topic
from alfred_shared.contracts.messages.public import Attachment
from alfred_shared.errors import Refused
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Subscription

Begin = Callable[
    [str, str, Start, Error | None, tuple[Attachment, ...]], Awaitable[Sequence[Message]]
]
"""Starts a run from its ids, its `Start`, any error that fails it, and what is yet to fetch."""

SERVICE = "operator"
# Far lower than for replies: these records carry documents, and runs under way should end first.
IN_FLIGHT = 64


def subscriptions(
    context: Context, sources: DocumentFetcher, begin: Begin
) -> list[Subscription[Any]]:
    async def stored(attachment: Attachment) -> Attachment:
        """Move inline content to the blob store, so that the run's state stays small."""
        if attachment.uri:
            return attachment
        document = await sources.fetch(attachment)
        return Attachment(name=document.name, uri=f"blob:{document.sha256}")

    async def start(run: RunRequest) -> Sequence[Message]:
        """Start the run. It reads outside sources itself, so that a dead one holds up no other."""
        asked, error = run.start, run.error
        to_fetch: tuple[Attachment, ...] = ()
        try:
            if any(a.uri and not a.uri.startswith("blob:") for a in run.attachments):
                to_fetch = tuple([await stored(a) for a in run.attachments])
            elif run.attachments:
                asked = asked.but(
                    documents=tuple([await sources.fetch(a) for a in run.attachments])
                )
        except Refused as refusal:
            error = Error.of(refusal)
        return await begin(run.request_id, run.correlation_id, asked, error, to_fetch)

    async def handle(input_record: InputRecord) -> Sequence[Message]:
        """Start the record's runs. A redelivery has the same ids, so it starts none."""
        outputs = [output for run in input_record.runs for output in await start(run)]
        if input_record.left_out:
            await context.bus.publish(*outputs)
            raise Refused(input_record.left_out.code, input_record.left_out.message)
        return outputs

    events = partial(read_event, profiles=context.apis.config.apis)
    return [
        Subscription(SERVICE, Topic.REQUESTS, read_request, handle, IN_FLIGHT),
        Subscription(SERVICE, Topic.DOCUMENTS, events, handle, IN_FLIGHT),
    ]
