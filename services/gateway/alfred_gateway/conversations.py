"""Each user's chats. A message is a run; only what was asked is kept here."""

import json
import time
from typing import Any

from sqlalchemy import Row, bindparam, select

from alfred_gateway.history import HISTORY_EXCHANGES, history_of
from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Model
from alfred_shared.contracts.decisions import Start
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.public import DecisionStored, Result
from alfred_shared.errors import Refused
from alfred_shared.runtime.run_client import RunClient
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.decisions import decisions
from alfred_shared.storage.tables.gateway import chat_messages, conversations

TITLE_CHARACTERS = 80

_OWN_MESSAGE = select(chat_messages).where(
    chat_messages.c.request_id == bindparam("id"), chat_messages.c.owner == bindparam("owner")
)
_SPLIT_OFF = select(decisions.c.actor).where(decisions.c.id == bindparam("id"))


class Conversation(Model):
    id: str
    title: str
    updated_at: float


class ConversationMessage(Model):
    conversation: str
    request_id: str
    text: str
    documents: tuple[Document, ...]
    created_at: float
    run: Result | None = None
    """None until the operator has taken the message up."""


class Conversations:
    """Stores conversations. Only the owner can open one, whatever another user's roles."""

    def __init__(self, database: Database, run_client: RunClient) -> None:
        self._database = database
        self._run_client = run_client

    async def of(self, actor: Actor, *, before: float | None, limit: int) -> list[Conversation]:
        query = select(conversations).where(conversations.c.owner == actor.name)
        if before is not None:
            query = query.where(conversations.c.updated_at < before)
        query = query.order_by(conversations.c.updated_at.desc()).limit(limit)
        return [Conversation(**row._asdict()) for row in await self._database.fetch(query)]

    async def messages(
        self, actor: Actor, conversation: str, *, before: float | None = None, limit: int
    ) -> list[ConversationMessage]:
        """Return the latest messages before a time, oldest first."""
        query = select(chat_messages).where(
            chat_messages.c.conversation == conversation, chat_messages.c.owner == actor.name
        )
        if before is not None:
            query = query.where(chat_messages.c.created_at < before)
        rows = await self._database.fetch(
            query.order_by(chat_messages.c.created_at.desc()).limit(limit)
        )
        if not rows and before is None:
            raise _unknown(conversation)
        return [await self._with_run(actor, row) for row in reversed(rows)]

    async def sent(self, actor: Actor, request_id: str) -> ConversationMessage | None:
        """Return the message that started this run, if `actor` has sent it."""
        rows = await self._database.fetch(_OWN_MESSAGE, {"id": request_id, "owner": actor.name})
        return await self._with_run(actor, rows[0]) if rows else None

    async def say(self, actor: Actor, start: Start, request_id: str) -> ConversationMessage:
        """Start a run in `start.conversation`, or in a new one. A repeat starts no second run."""
        if start.conversation:
            earlier = await self.messages(actor, start.conversation, limit=HISTORY_EXCHANGES)
            said = [(m.text, m.documents, m.run) for m in earlier if m.run]
            start = start.but(history=history_of(said))
        conversation = start.conversation or request_id
        start = start.but(conversation=conversation)
        stored = await self._run_client.start(actor, start, request_id)
        message = ConversationMessage(
            conversation=conversation,
            request_id=request_id,
            text=start.intent,
            documents=start.documents,
            created_at=time.time(),
        )
        await self._keep(actor, message, stored)
        return message

    async def start_of(self, actor: Actor, request_id: str) -> DecisionStored | None:
        """Return the stored start of a run that `actor` asked for in a chat, or split off."""
        if rows := await self._database.fetch(
            _OWN_MESSAGE, {"id": request_id, "owner": actor.name}
        ):
            decision_id = rows[0].decision_id
        else:
            rows = await self._database.fetch(_SPLIT_OFF, {"id": request_id})
            if not rows or Actor.model_validate_json(rows[0].actor).name != actor.name:
                return None
            decision_id = request_id
        return DecisionStored(
            request_id=request_id, correlation_id=request_id, decision_id=decision_id
        )

    async def delete(self, actor: Actor, conversation: str) -> None:
        """Delete a conversation. Its runs and their audit trails stay."""
        own = (conversations.c.id == conversation) & (conversations.c.owner == actor.name)
        async with self._database.begin() as connection:
            if not (await connection.execute(conversations.delete().where(own))).rowcount:
                raise _unknown(conversation)
            await connection.execute(
                chat_messages.delete().where(chat_messages.c.conversation == conversation)
            )

    async def forget_before(self, moment: float) -> None:
        async with self._database.begin() as connection:
            for column in (conversations.c.updated_at, chat_messages.c.created_at):
                await connection.execute(column.table.delete().where(column < moment))

    async def _with_run(self, actor: Actor, row: Row[*tuple[Any, ...]]) -> ConversationMessage:
        try:
            run = await self._run_client.result(actor, row.request_id)
        except Refused:
            run = None
        return ConversationMessage(
            **{**row._asdict(), "documents": json.loads(row.documents)}, run=run
        )

    async def _keep(
        self, actor: Actor, message: ConversationMessage, stored: DecisionStored
    ) -> None:
        title = " ".join(message.text.split()) or message.documents[0].name
        heading = {
            "id": message.conversation,
            "owner": actor.name,
            "title": title[:TITLE_CHARACTERS],
            "updated_at": message.created_at,
        }
        touch = self._database.insert(conversations).on_conflict_do_update(
            index_elements=["id"], set_={"updated_at": message.created_at}
        )
        row = {
            **message.model_dump(exclude={"run", "documents"}),
            "documents": json.dumps([each.model_dump() for each in message.documents]),
            "decision_id": stored.decision_id,
            "owner": actor.name,
        }
        async with self._database.begin() as connection:
            await connection.execute(touch, heading)
            await connection.execute(
                self._database.insert(chat_messages).on_conflict_do_nothing(), row
            )


def _unknown(conversation: str) -> Refused:
    return Refused("unknown_conversation", f"There is no conversation {conversation!r}.")
