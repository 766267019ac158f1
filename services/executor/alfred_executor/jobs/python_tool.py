"""A call of a Python tool."""

import asyncio
import inspect
import json
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from contextvars import copy_context
from http import HTTPStatus

from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from alfred_executor.auth.redaction import Redactor
from alfred_executor.jobs.base import Api, Job
from alfred_executor.request.bodies import JSON
from alfred_executor.transport.circuit_breaker import RetryBudget
from alfred_executor.transport.classify_response import STALLED, Kind, Verdict
from alfred_executor.transport.response_body import ResponseBody, brief
from alfred_shared.contracts.base_model import explain
from alfred_shared.contracts.calls import ApiCall
from alfred_shared.errors import Refused
from alfred_shared.telemetry.tracing import span
from alfred_shared.tools import Tool, ToolRefused, load_tools


class ToolJob(Job):
    def __init__(self, api: Api, call: ApiCall) -> None:
        name, path = call.endpoint.operation_id, api.profile.tools
        if not path or name not in (tools := load_tools(path)):
            raise Refused("unknown_operation", f"{api.name} has no tool named {name!r}.")
        self._api, self._tool = api, tools[name]
        if not (call.write or self._tool.read_only):
            raise Refused("not_approved", f"{name} writes, but was planned as a read.")
        try:
            # As JSON, so that a strict model still takes a date or a decimal as text.
            self._arguments = self._tool.arguments.model_validate_json(
                json.dumps(call.args.body or {})
            )
        except ValidationError as error:
            raise Refused("invalid_arguments", explain(error)) from error
        except Exception as error:
            raise Refused("invalid_arguments", _raised(name, error)) from error
        # A tool has no credentials of its own, but its profile may name those that it reads.
        self._redactor = Redactor(credential.read_secret() for credential in api.profile.auth)
        self.timeout = api.profile.timeout

    @property
    def immediate(self) -> bool:
        return self._api.clear

    @asynccontextmanager
    async def turn(self, budget: RetryBudget, *, doubt: bool) -> AsyncIterator[None]:
        async with self._api.turn(budget, doubt=doubt):
            yield

    async def attempt(self, base_url: str, not_after: float, *, doubt: bool) -> Verdict:
        if time.time() > not_after:
            return STALLED
        name, timer = self._tool.name, asyncio.timeout(self.timeout)
        try:
            with span(f"tool {name}", {"api": self._api.name}):
                async with timer:
                    value = await _run(self._tool, self._arguments)
        except ToolRefused as refusal:
            return Verdict.of(
                Kind.REFUSED, "tool_refused", brief(self._redactor.text(str(refusal)))
            )
        except (Exception, SystemExit) as error:
            late = f"{name} did not finish in {self.timeout:g} s."
            message = late if timer.expired() else _raised(name, error, self._redactor)
            return Verdict.of(Kind.UNCLEAR, "tool_failed", message)
        try:
            value = to_jsonable_python(value, fallback=str, inf_nan_mode="null")
            value = self._redactor.value(value)
            json.dumps(value, ensure_ascii=False).encode()
        except ValueError:
            value = None  # The tool has done its work, whatever it returned.
        return Verdict(
            Kind.SUCCEEDED, body=ResponseBody(HTTPStatus.OK.value, JSON, value, is_json=True)
        )


async def _run(tool: Tool, arguments: BaseModel) -> object:
    if inspect.iscoroutinefunction(tool.function):
        return await tool.function(arguments)
    result: Future[object] = Future()
    result.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result.set_result(tool.function(arguments))
        except BaseException as error:
            result.set_exception(error)

    # A thread of its own: in the shared pool, hanging tools would block name look-ups and exit.
    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    value = await asyncio.wrap_future(result)
    return await value if inspect.isawaitable(value) else value


def _raised(name: str, error: BaseException, redactor: Redactor | None = None) -> str:
    said = brief((redactor or Redactor()).text(str(error)))
    return f"{name} raised {type(error).__name__}: {said}"
