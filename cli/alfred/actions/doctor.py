"""The checks of `alfred doctor`. None sends anything to a configured API."""

import asyncio
import logging
import os
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, suppress
from functools import partial
from typing import Literal, NamedTuple

from alfred.terminal.output import emit, printable
from alfred_operator.catalog import Catalog
from alfred_operator.planning.api_cache import checked_catalog, refuse_faults
from alfred_operator.planning.checks import base_url_faults, named_operations
from alfred_shared.config.intake import IntakeSource
from alfred_shared.config.loader import config_path, load_config
from alfred_shared.config.profiles import Config, Profile
from alfred_shared.config.settings import Settings, load_settings, unknown_variables
from alfred_shared.errors import AlfredError, Refused, Unavailable, UsageError
from alfred_shared.llm import ModelClient, ToolDefinition, open_model
from alfred_shared.storage.blobs import open_blobs
from alfred_shared.storage.database import open_database

PATIENCE_SECONDS = 30
CONTEXT_WORDS = 6000
"""More than the 4,096 tokens that local servers keep by default."""

_PING = ToolDefinition(
    "ping", "Checks the connection.", {"type": "object", "properties": {"note": {"type": "string"}}}
)


class CheckResult(NamedTuple):
    check: str
    status: Literal["ok", "warning", "failed"]
    message: str


async def examine(*, as_json: bool) -> bool:
    """Run the checks and print each result. Return whether all passed."""
    statuses = []

    def report(finding: CheckResult) -> None:
        statuses.append(finding.status)
        if as_json:
            emit(finding._asdict())
        else:
            print(printable(f"{finding.status:8}{finding.check}: {finding.message}"), flush=True)

    try:
        settings = load_settings()
    except UsageError as error:
        report(CheckResult("settings", "failed", error.message))
        return False
    if unknown := unknown_variables():
        report(CheckResult("settings", "warning", f"These are no settings: {', '.join(unknown)}."))
    try:
        config = load_config(settings)
    except UsageError as error:
        config = Config()
        report(CheckResult("configuration", "failed", error.message))
    else:
        for finding in _configuration(settings, config):
            report(finding)
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # The check reports its faults.
    where = "ALFRED_DATABASE_URL" if settings.database_url else "ALFRED_HOME"
    probes = [
        _probe("database", _database, settings, f"Check {where}."),
        _probe("broker", _broker, settings, "Check ALFRED_KAFKA, or unset it to run without."),
    ]
    if settings.blobs:
        probes.append(_probe("blobs", _blobs, settings, "Check ALFRED_BLOBS and its login."))
    servers, llm = await asyncio.gather(asyncio.gather(*probes), _llm(settings))
    for finding in (*servers, *llm):
        report(finding)
    for name, source in config.intake.items():
        advice = f"Check intake.{name} wherever the intake runs."
        report(await _probe(f"intake {name}", partial(_source, name, source), settings, advice))
    return "failed" not in statuses


def _configuration(settings: Settings, config: Config) -> Iterator[CheckResult]:
    if config.apis:
        yield CheckResult(
            "configuration", "ok", f"{config_path(settings)}: {', '.join(config.apis)}"
        )
    else:
        advice = "No API is configured. Run `alfred init SPEC`, or give each command --spec."
        yield CheckResult("configuration", "warning", advice)
    for api, profile in config.apis.items():
        catalog = None
        try:
            catalog = checked_catalog(api, profile)
            refuse_faults(api, base_url_faults(profile, catalog))
            yield from _spec(api, profile, catalog)
        except UsageError as error:
            yield CheckResult(f"spec {api}", "failed", error.message)
        yield from _credentials(api, profile, catalog)


def _spec(api: str, profile: Profile, catalog: Catalog) -> Iterator[CheckResult]:
    check, target = f"spec {api}", profile.base_url or catalog.base_url or "Python tools"
    yield CheckResult(check, "ok", f"{len(catalog.summaries)} operations; calls go to {target}")
    for problem in catalog.problems:
        yield CheckResult(
            check, "warning", f"The path {problem.path} is broken: {problem.message}."
        )
    for name, key in {name: key for key, name in named_operations(profile)}.items():
        try:
            catalog.operation(name)
        except Refused as error:
            advice = "Mend it with an overlay, or take it out."
            yield CheckResult(check, "failed", f"apis.{api}.{key}: {error.message} {advice}")
    if profile.operations is None and not profile.recipes:
        advice = f"Only the command line can use it. To serve it, list apis.{api}.operations."
        yield CheckResult(check, "warning", advice)


def _credentials(api: str, profile: Profile, catalog: Catalog | None) -> Iterator[CheckResult]:
    check = f"credentials {api}"
    if not profile.auth and catalog and catalog.security:
        kinds = " or ".join(dict.fromkeys(each.scheme.type for each in catalog.security))
        yield CheckResult(check, "warning", f"The spec declares {kinds}. Add apis.{api}.auth.")
    for index, credential in enumerate(profile.auth):
        for secret in filter(None, (credential.secret, credential.refresh_token)):
            try:
                secret.read()
                yield CheckResult(check, "ok", f"{secret.env or secret.file} holds a secret")
            except Refused as error:
                advice = "Provide it wherever the executor runs."
                yield CheckResult(
                    check, "failed", f"apis.{api}.auth.{index}: {error.message} {advice}"
                )


async def _probe(
    check: str, probe: Callable[[Settings], Awaitable[str]], settings: Settings, advice: str
) -> CheckResult:
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            return CheckResult(check, "ok", await probe(settings))
    except AlfredError as error:
        cause = error.message.rstrip(".")
    except TimeoutError:
        cause = f"No answer within {PATIENCE_SECONDS} seconds"
    except Exception as error:
        # Drivers have errors of their own for a wrong password, database or address.
        cause = str(getattr(error, "orig", None) or type(error).__name__)
    return CheckResult(check, "failed", f"{cause}. {advice}")


async def _database(settings: Settings) -> str:
    async with open_database(settings) as database:
        kind = "PostgreSQL" if database.is_postgres else f"SQLite at {database.engine.url.database}"
    return f"{kind}; its tables are up to date"


async def _blobs(settings: Settings) -> str:
    blobs = open_blobs(settings)
    name = await blobs.put("messages", secrets.token_bytes())
    await blobs.get("messages", name)
    await blobs.delete("messages", name)
    return f"{settings.blobs} can be written and read"


async def _source(name: str, source: IntakeSource, settings: Settings) -> str:
    if (box := source.mailbox) is None:
        try:
            await asyncio.to_thread(lambda: os.scandir(source.folder).close())
        except OSError as error:
            raise Refused("unreadable_file", f"{source.folder}: {error.strerror}") from error
        return f"{source.folder} can be read"
    from alfred_intake.service import mailbox_reader
    from alfred_shared.runtime.uncancellable import Uncancellable

    async with open_database(settings) as database:
        guard = Uncancellable()
        try:
            async with mailbox_reader(name, box, settings, database, guard).opened():
                return f"{box.username} can read {box.folder} on {box.host}"
        finally:
            await guard.drain()


async def _broker(settings: Settings) -> str:
    if not settings.kafka:
        return "none; the services run in one process"
    if not settings.database_url:
        raise UsageError("bad_setting", "ALFRED_KAFKA also needs ALFRED_DATABASE_URL.")
    from alfred_shared.bus.cluster import Cluster

    async with Cluster(settings).admin() as admin:
        brokers = (await admin.describe_cluster())["brokers"]
    return f"Kafka at {settings.kafka}; brokers: {len(brokers)}"


async def _llm(settings: Settings) -> list[CheckResult]:
    if (model := open_model(settings)) is None:
        return [CheckResult("model", "ok", "none; set ALFRED_LLM to openai or gemini to add one")]
    warnings = []

    async def call_a_function(_: Settings) -> str:
        asked = [{"role": "user", "content": "Call the function ping."}]
        turn = await model.chat(asked, purpose="doctor", tools=[_PING])
        if not turn.tool_calls:
            advice = "It did not call the function that it was told to. Routing and chat need that."
            warnings.append(CheckResult("model functions", "warning", advice))
        return f"{model.model} answered in {turn.call.seconds:.1f} s"

    async with aclosing(model):
        advice = "Check the account and the ALFRED_LLM variables."
        found = await _probe("model", call_a_function, settings, advice)
        if found.status == "ok" and settings.llm_base_url and (cut := await _context_fault(model)):
            advice = "Give it 32,768 tokens: for Ollama, set OLLAMA_CONTEXT_LENGTH."
            warnings.append(CheckResult("model context", "warning", f"{cut} {advice}"))
    return [found, *warnings]


async def _context_fault(model: ModelClient) -> str | None:
    """Return how the server fails a long prompt. Some drop a part of it without a word."""
    # The random start keeps a cache from lowering the count of tokens.
    text = f"{secrets.token_hex(4)}{' word' * CONTEXT_WORDS}\nReply with OK."
    with suppress(TimeoutError, Unavailable):
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                turn = await model.chat([{"role": "user", "content": text}], purpose="doctor")
        except Refused as refusal:
            return f"A prompt of {CONTEXT_WORDS:,} words failed. {refusal.message}"
        if 0 < turn.call.input_tokens < CONTEXT_WORDS:
            return f"It read {turn.call.input_tokens:,} tokens of {CONTEXT_WORDS:,} words."
    return None
