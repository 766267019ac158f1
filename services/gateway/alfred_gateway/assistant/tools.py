"""What each tool does, in the name of one user. None of them decides on a plan."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from alfred_gateway.api.callers import Caller
from alfred_gateway.api.run_ids import addressed, run_id_for
from alfred_gateway.api.runs import outcome, show
from alfred_gateway.assistant.inputs import Call, Describe, File, GetRun, Search, SubmitDocument
from alfred_gateway.assistant.reports import report
from alfred_gateway.uploads import Attached
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.decisions import Cancel, Start
from alfred_shared.contracts.fields import Document
from alfred_shared.contracts.messages.catalog import CatalogQueried
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import Refused
from alfred_shared.files.formats import read_document

WAIT_SECONDS = 30
"""Less than the minute after which many clients give a call up."""

_SHOWN = {"name", "description", "write", "arguments_schema"}


@dataclass(frozen=True)
class Tools:
    caller: Caller
    api: str | None = None
    folders: tuple[Path, ...] = ()
    """Where a file's `path` may point."""

    async def search(self, asked: Search) -> Json:
        found = await self._query(words=asked.query)
        return {
            "operations": [e.model_dump(include=_SHOWN, exclude_none=True) for e in found.entries]
        }

    async def describe(self, asked: Describe) -> Json:
        return (await self._query(name=asked.operation)).entries[0].model_dump(include=_SHOWN)

    async def call(self, asked: Call) -> Json:
        found = await self._query(name=asked.operation, arguments=asked.arguments)
        entry = found.entries[0]
        if entry.write and not asked.request_id:
            message = "This changes data, so give it a new unique request_id, such as a UUID."
            raise Refused("invalid_arguments", message)
        data = asked.arguments if found.args is None else {}
        start = Start(api=entry.api, operation=entry.operation, args=found.args, data=data)
        # A read that repeated an id would get the old reply.
        result = await self._run(start, asked.request_id if entry.write else None)
        faults = [q for q in result.questions if q.reason in ("missing", "invalid")]
        if found.args is None or not faults or result.status != "needs_input":
            return report(result)
        # The assistant will send it again corrected, so this one must not wait for a person.
        if (result := await self._cancel(result)).status != "cancelled":
            return report(result)  # A person has taken it up meanwhile, and it may be written.
        said = " ".join(f"{fault.pointer}: {fault.message}" for fault in faults)
        raise Refused("invalid_arguments", f"{said} Nothing was sent. Use a new request_id.")

    async def submit_document(self, asked: SubmitDocument) -> Json:
        api, operation = self.api, None
        if asked.operation:
            entry = (await self._query(name=asked.operation)).entries[0]
            api, operation = entry.api, entry.operation
        documents = tuple([await self._document(file) for file in asked.files])
        start = Start(
            api=api, operation=operation, intent=asked.intent, data=asked.data, documents=documents
        )
        return report(await self._run(start, asked.request_id))

    async def get_run(self, asked: GetRun) -> Json:
        run = await addressed(self.caller, asked.run)
        return report(await show(self.caller, run, asked.wait_seconds))

    async def _query(self, **asked: Json) -> CatalogQueried:
        gateway, actor = self.caller.gateway, self.caller.actor
        await gateway.limits.search(actor.name)
        return await gateway.catalog.query(actor, self.api, **asked)

    async def _run(self, start: Start, request_id: str | None) -> Result:
        gateway, actor = self.caller.gateway, self.caller.actor
        await gateway.limits.run(actor.name)
        request_id = request_id and await run_id_for(self.caller, request_id)
        stored = await gateway.run_client.start(actor, start.but(by_assistant=True), request_id)
        return await outcome(self.caller, stored, WAIT_SECONDS)

    async def _cancel(self, result: Result) -> Result:
        """Cancel the run unless it is too late, and return it as it then stands."""
        run_client, cancel = self.caller.gateway.run_client, Cancel(reason="invalid arguments")
        with suppress(Refused):
            stored = await run_client.decide(self.caller.actor, result.request_id, cancel)
            return await outcome(self.caller, stored, WAIT_SECONDS)
        return await show(self.caller, result.request_id)

    async def _document(self, file: File) -> Document:
        gateway, user = self.caller.gateway, self.caller.actor.name
        name = file.name or Path(file.path or "").name or "document"
        if file.sha256:
            attached = Attached(name=name, sha256=file.sha256)
            return (await gateway.uploads.documents(user, [attached]))[0]
        await gateway.limits.upload(user)
        data = await asyncio.to_thread(self._read, file.path) if file.path else file.base64
        return await gateway.uploads.keep(user, name, data or b"")

    def _read(self, path: str) -> bytes:
        inside = [
            file
            for folder in self.folders
            if (file := (folder / path).resolve()).is_relative_to(folder) and file.is_file()
        ]
        if not inside:
            folders = ", ".join(map(str, self.folders)) or "none; `alfred mcp --folder` adds one"
            message = f"There is no such file in the folders that may be read ({folders})."
            raise Refused("unreadable_file", message)
        return read_document(inside[0])
