"""Routes the intents on stdin, one line each."""

import asyncio
import io
import sys
from dataclasses import dataclass
from typing import Any

from alfred.actions.select_api import chosen_profile
from alfred.terminal.output import emit, fail, printable
from alfred_operator.catalog import OperationSummary, load_catalog
from alfred_operator.planning.allowed_operations import AllowedOperations
from alfred_operator.routing import Match, Routing, SearchableApi, choose_with_llm
from alfred_shared.config.access import LOCAL, Actor
from alfred_shared.config.loader import load_config
from alfred_shared.config.profiles import Config
from alfred_shared.config.settings import load_settings
from alfred_shared.contracts.messages.public import MAX_INTENT_CHARACTERS
from alfred_shared.errors import AlfredError, Refused, UsageError
from alfred_shared.llm import ModelClient, open_model

_USER = Actor(name="local:", roles=(LOCAL,))


@dataclass
class _Router:
    source: SearchableApi
    model: ModelClient | None
    top: int
    has_documents: bool

    async def route(self, intent: str) -> Routing:
        if len(intent) > MAX_INTENT_CHARACTERS:
            message = f"An intent may have at most {MAX_INTENT_CHARACTERS} characters."
            raise Refused("intent_too_long", message)
        if "\ufffd" in intent:
            raise Refused("bad_intent", "The line is not UTF-8.")
        local = self.source.index.route(
            intent, self.top, allowed=self.source.allowed, has_documents=self.has_documents
        )
        if self.model is None:
            return local
        try:
            choice = await choose_with_llm(
                self.model, intent, {"": self.source}, has_documents=self.has_documents
            )
        except AlfredError as error:
            if local.selected is None or isinstance(error, UsageError):
                raise
            return local
        if choice.selected is None:
            return Routing(None, local.candidates)
        others = [match for match in local.candidates if match.operation != choice.selected]
        return Routing(choice.selected, (Match(choice.selected, 1.0), *others)[: self.top])


def route_intents(
    spec: str | None,
    base_url: str | None,
    api: str | None,
    top: int,
    *,
    has_documents: bool,
    as_json: bool,
) -> bool:
    """Route each line of stdin. Return whether every line was answered."""
    settings = load_settings()
    _, profile = chosen_profile(Config() if spec else load_config(settings), spec, base_url, api)
    allowed_operations = AllowedOperations(profile, load_catalog(profile))
    source = SearchableApi(
        allowed_operations.index(),
        allowed_operations.routable(_USER),
        allowed_operations.catalog.title,
    )
    router = _Router(source, open_model(settings), top, has_documents)
    answered = True
    # Lines are read outside the loop, so that Ctrl-C ends a wait for the next one at once.
    with asyncio.Runner() as runner:
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace"):
            if line.strip():
                answered &= runner.run(_answer(router, line.removesuffix("\n"), as_json=as_json))
        if router.model:
            runner.run(router.model.aclose())
    return answered


async def _answer(router: _Router, intent: str, *, as_json: bool) -> bool:
    try:
        routing = await router.route(intent)
    except AlfredError as error:
        nothing: dict[str, Any] = {"selected": None, "candidates": []} if as_json else {}
        fail(error, as_json=as_json, intent=intent if as_json else intent[:80], **nothing)
        return False
    if as_json:
        selected = _record(routing.selected) if routing.selected else None
        candidates = [
            {**_record(match.operation), "score": round(match.score, 4)}
            for match in routing.candidates
        ]
        emit({"intent": intent, "selected": selected, "candidates": candidates})
    else:
        _show(intent, routing)
    return True


def _record(operation: OperationSummary) -> dict[str, Any]:
    return {
        "operationId": operation.id,
        "method": operation.method,
        "path": operation.path,
        "summary": operation.summary,
    }


def _show(intent: str, routing: Routing) -> None:
    verdict = "not clear; Alfred would ask" if routing.candidates else "nothing fits"
    lines = [f"{intent}  ->  {routing.selected.id if routing.selected else verdict}"]
    for match in routing.candidates:
        each = match.operation
        lines.append(f"  {match.score:.2f}  {each.method} {each.path}  {each.summary or each.id}")
    print(printable("\n".join(lines)), flush=True)
