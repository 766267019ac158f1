"""Asks the operator, which alone reads the specs, about operations."""

import asyncio
import uuid

from alfred_shared.config.access import Actor
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.catalog import CatalogQueried, QueryCatalog
from alfred_shared.errors import Refused, Unavailable
from alfred_shared.runtime.service import Bus, Record

ANSWER_SECONDS = 30


class CatalogClient:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._awaited: dict[str, asyncio.Future[bytes]] = {}

    def hear(self, record: Record) -> bool:
        """Return whether a record of the progress topic answers one of this replica's queries."""
        answer = self._awaited.pop(record.key or "", None)
        if answer and not answer.done():
            answer.set_result(record.value)
        return answer is not None

    async def query(self, actor: Actor, api: str | None, **asked: Json) -> CatalogQueried:
        """Return the answer to a `QueryCatalog`. Raises `Refused` with the operator's reason."""
        key = uuid.uuid4().hex
        query = QueryCatalog(request_id=key, correlation_id=key, actor=actor, api=api, **asked)
        awaited = self._awaited[key] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._bus.publish(query)
                answer = CatalogQueried.model_validate_json(await awaited)
        except TimeoutError as error:
            message = f"No operator answered within {ANSWER_SECONDS} s. Nothing was started."
            raise Unavailable("operator_unavailable", message) from error
        finally:
            self._awaited.pop(key, None)
        if answer.error:
            raise Refused(answer.error.code, answer.error.message)
        return answer
