"""The mapper on the bus."""

import json
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

from alfred_mapper.inputs.input_values import Facts, dotted
from alfred_mapper.llm_fallback import map_with_llm
from alfred_mapper.mapper import Mapper, MappingTask
from alfred_mapper.unplaced import with_unplaced
from alfred_shared.contracts.mapping import Mapped
from alfred_shared.contracts.messages.base import ModelCall, Topic
from alfred_shared.contracts.messages.commands import MapFields
from alfred_shared.contracts.messages.replies import FieldsMapped
from alfred_shared.contracts.pairings import Pairings
from alfred_shared.llm import ModelClient, open_model
from alfred_shared.runtime.context import Context
from alfred_shared.runtime.service import Subscription, decoder
from alfred_shared.schema import pointers
from alfred_shared.storage.blobs import Blobs
from alfred_shared.storage.database import Database
from alfred_shared.storage.memories import recall_pairings, recall_under
from alfred_shared.text.labels import WHOLE

SCHEMAS_KEPT = 128
_PARAMETERS = ("@path", "@query", "@header", "@cookie")


class MappingService:
    def __init__(self, blobs: Blobs, database: Database, llm: ModelClient | None) -> None:
        self._database = database
        self._blobs = blobs
        self._llm = llm
        self._mappers: OrderedDict[str, Mapper] = OrderedDict()

    async def handle(self, command: MapFields) -> Sequence[FieldsMapped]:
        """Map each target. Nothing is stored, so a second delivery only replies again."""
        facts = Facts(command.fields, command.locale, command.side, command.doctype, command.typed)
        pairings = command.pairings
        if command.api:
            pairings = (
                await recall_pairings(self._database, command.api, command.operation) | pairings
            )
        ignored = {*command.ignored}
        if command.api and self._llm:
            prefix = f"data:{command.operation}:"
            ignored.update(await recall_under(self._database, "ignored", command.api, prefix))
        targets: dict[str, Mapped] = {}
        calls: list[ModelCall] = []
        # Parameters first, so that the LLM is not asked about the fields that they take.
        for name in sorted(command.targets, key=lambda name: not name.endswith(_PARAMETERS)):
            target, is_parameters = command.targets[name], name.endswith(_PARAMETERS)
            target = target.but(required_only=True) if is_parameters else target
            task = MappingTask(facts, target, command.purpose, _share_of(name, command, pairings))
            mapper = await self._mapper(target.schema_hash)
            mapped, made = await map_with_llm(self._llm, mapper, task, ignored)
            targets[name] = _about_parameters(mapped, name) if is_parameters else mapped
            ignored.update(dotted(d.field) for d in mapped.decisions if d.field and is_parameters)
            calls += made
        targets = with_unplaced(facts, {name: targets[name] for name in command.targets})
        return [FieldsMapped(**command.ids(), targets=targets, model_calls=tuple(calls))]

    async def _mapper(self, schema_hash: str) -> Mapper:
        if schema_hash not in self._mappers:
            schema = json.loads(await self._blobs.get("schemas", schema_hash))
            self._mappers.setdefault(schema_hash, Mapper(schema))
            if len(self._mappers) > SCHEMAS_KEPT:
                self._mappers.popitem(last=False)
        self._mappers.move_to_end(schema_hash)
        return self._mappers[schema_hash]


def _share_of(target: str, command: MapFields, pairings: Pairings) -> Pairings:
    """Return the pairings for one target's properties, with pointers relative to it."""

    def is_own(pointer: str) -> bool:
        owners = (name for name in command.targets if pointers.is_within(pointer, name))
        return max(owners, key=len, default=None) == target

    return Pairings(
        fields={
            name: at.removeprefix(target) for name, at in pairings.fields.items() if is_own(at)
        },
        words={
            at.removeprefix(target): words for at, words in pairings.words.items() if is_own(at)
        },
    )


def _about_parameters(mapped: Mapped, target: str) -> Mapped:
    whole = f"The set of {target.rpartition('@')[2]} parameters"
    questions = (
        q if q.pointer else q.but(label=whole, message=q.message.replace(WHOLE, whole, 1))
        for q in mapped.questions
    )
    return mapped.but(questions=tuple(questions)) if mapped.questions else mapped


@asynccontextmanager
async def serve(context: Context) -> AsyncIterator[Sequence[Subscription[Any]]]:
    model = open_model(context.settings)
    service = MappingService(context.blobs, context.database, model)
    try:
        yield [Subscription("mapper", Topic.MAP, decoder(MapFields), service.handle)]
    finally:
        if model:
            await model.aclose()
