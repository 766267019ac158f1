"""Conversations and their messages."""

import uuid
from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from pydantic import Field, TypeAdapter, model_validator

from alfred_gateway.api.bodies import JsonBody
from alfred_gateway.api.callers import Known
from alfred_gateway.api.runs import check_api
from alfred_gateway.conversations import Conversation, ConversationMessage
from alfred_gateway.language import localised
from alfred_gateway.streams import WITHOUT_PROMPTS
from alfred_gateway.uploads import Attached
from alfred_shared.contracts.base_model import digest
from alfred_shared.contracts.decisions import Start, UserLocale
from alfred_shared.contracts.messages.public import MAX_DOCUMENTS, MAX_INTENT_CHARACTERS, Id

router = APIRouter(prefix="/api")

Limit = Annotated[int, Query(ge=1, le=100)]

_MESSAGES = TypeAdapter(list[ConversationMessage])


class NewMessage(JsonBody):
    conversation: Id | None = None
    """Without it, the message begins a new one."""
    text: str = Field("", max_length=MAX_INTENT_CHARACTERS)
    documents: tuple[Attached, ...] = Field((), max_length=MAX_DOCUMENTS)
    api: Id | None = None
    idempotency_key: Id | None = None
    """The same key and content is the same message, however often it is sent."""
    language: str | None = Field(None, pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,5}$")
    time_zone: str | None = Field(None, pattern=r"^[A-Za-z0-9_+:/-]{1,64}$")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.text.strip() or self.documents):
            raise ValueError("give a text or a document")
        return self


@router.post("/messages", status_code=202)
async def say(caller: Known, body: NewMessage) -> ConversationMessage:
    gateway, actor = caller.gateway, caller.actor
    check_api(caller, body.api)
    content = body.model_dump(mode="json", exclude={"language", "time_zone"})
    request_id = digest([actor.name, content])[:32] if body.idempotency_key else uuid.uuid4().hex
    if body.idempotency_key and (sent := await gateway.conversations.sent(actor, request_id)):
        return localised(sent)
    await gateway.limits.run(actor.name)
    start = Start(
        api=body.api,
        conversation=body.conversation,
        intent=body.text.strip(),
        documents=await gateway.uploads.documents(actor.name, body.documents),
        split=True,
        user_locale=UserLocale(language=body.language, time_zone=body.time_zone),
    )
    return await gateway.conversations.say(actor, start, request_id)


@router.get("/conversations")
async def list_conversations(
    caller: Known, before: float | None = None, limit: Limit = 30
) -> list[Conversation]:
    return await caller.gateway.conversations.of(caller.actor, before=before, limit=limit)


@router.get("/conversations/{conversation}")
async def read_conversation(
    caller: Known, conversation: str, before: float | None = None, limit: Limit = 30
) -> Response:
    messages = await caller.gateway.conversations.messages(
        caller.actor, conversation, before=before, limit=limit
    )
    shown = [localised(message) for message in messages]
    body = _MESSAGES.dump_json(shown, exclude={"__all__": {"run": WITHOUT_PROMPTS}})
    return Response(body, media_type="application/json")


@router.delete("/conversations/{conversation}", status_code=204)
async def delete_conversation(caller: Known, conversation: str) -> None:
    await caller.gateway.conversations.delete(caller.actor, conversation)
