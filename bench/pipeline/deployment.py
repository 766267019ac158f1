"""One deployment to measure: its own topics, database and API, and each service a process."""

import json
import os
import pickle
import sys
import tempfile
import uuid
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import asyncpg
import httpx

from alfred.compose import PIPELINE
from alfred_shared.config.settings import Settings
from bench.pipeline.documents import OPERATION, Bill, Pile
from bench.pipeline.driver import Driver, WrongResult
from bench.pipeline.outside import PAGE
from bench.pipeline.standins import DOCUMENTS
from bench.pipeline.usage import cpu_seconds, forget_peak, peak_megabytes
from tools.infra import Infra
from tools.processes import LOOPBACK, Process, free_port, listens
from tools.stack import ROOT, Stack

Wiring = Literal["alfred", "stock", "limit"]

BOOKS = "books"
"""The shop's spec, with a rule that approves."""
CURIOUS = "curious"
"""The same with one more field, which no invoice has. So a model is asked of each new sender."""
BY_HAND = "by-hand"
"""That spec with no rule."""

_MOST_ASKED = 0.15
"""For each invoice booked, how many may stop at a value that was not read for certain."""


@dataclass(frozen=True)
class Setup:
    wiring: Wiring = "alfred"
    api_seconds: float = 0
    model_seconds: float | None = None
    """None for no model."""
    services: Sequence[str] = PIPELINE
    env: Mapping[str, str] = field(default_factory=dict)
    preloaded: Iterable[Bill] = ()
    """The documents for the `limit` wiring, which has no blob store."""
    suppliers: Sequence[int] = ()
    """For each of these counts, there is an API `among` so many suppliers."""


def among(suppliers: int) -> str:
    """Return the name of the API whose bills take the id of one of so many suppliers."""
    return f"among-{suppliers}"


@dataclass(frozen=True)
class Deployment:
    servers: Infra
    stack: Stack
    outside: Process
    outside_url: str
    driver: Driver
    pile: Pile = field(default_factory=Pile)

    def cpu(self) -> dict[str, float]:
        """Return the CPU seconds so far, by part."""
        spent: defaultdict[str, float] = defaultdict(float)
        for replica in self.stack.replicas:
            own = cpu_seconds(replica.pid, children=False)
            spent[replica.name] += own
            if replica.name == "extractor":
                spent["its workers"] += cpu_seconds(replica.pid) - own
        spent["Kafka"] = cpu_seconds(self.servers.kafka.process.pid)
        spent["PostgreSQL"] = cpu_seconds(self.servers.postgres.process.pid)
        spent["harness"] = cpu_seconds(self.outside.pid) + sum(os.times()[:2])
        return spent

    def megabytes(self) -> dict[str, float]:
        return {replica.name: peak_megabytes(replica.pid) for replica in self.stack.replicas}

    def forget_peaks(self) -> None:
        for replica in self.stack.replicas:
            forget_peak(replica.pid)

    def log(self) -> dict[str, Any]:
        """What the API, the model and the OTLP receiver have seen."""
        return dict(httpx.get(f"{self.outside_url}/log", trust_env=False).json())

    def check_books(self, *, traced: bool) -> None:
        log = self.log()
        booked = Counter((number, amount) for number, amount in log["booked"])
        owed = Counter((bill.number, bill.total) for bill in self.driver.succeeded)
        if booked != owed:
            extra, lacking = (booked - owed).total(), (owed - booked).total()
            raise WrongResult(f"The API has {extra} wrong or doubled bookings and lacks {lacking}.")
        if len(waiting := list(self.driver.waiting.values())) > _MOST_ASKED * len(owed):
            raise WrongResult(f"{len(waiting)} runs stopped to ask. First: {waiting[0]}")
        if traced and not log.get("span_bytes"):
            raise WrongResult("No span was exported.")


@asynccontextmanager
async def deployed(servers: Infra, setup: Setup) -> AsyncIterator[Deployment]:
    """On leaving, checks that the API booked exactly the invoices of the runs that succeeded."""
    async with AsyncExitStack() as scope:
        folder = Path(scope.enter_context(tempfile.TemporaryDirectory(prefix="alfred-bench-")))
        outside, url = _outside(folder, setup)
        scope.callback(outside.kill)
        name = f"bench_{uuid.uuid4().hex[:8]}"
        env = {
            "ALFRED_KAFKA": servers.kafka.servers,
            "ALFRED_TOPIC_PREFIX": f"{name}.",
            "ALFRED_DATABASE_URL": await scope.enter_async_context(_database(servers, name)),
            "ALFRED_HOME": str(folder),
            "ALFRED_CONFIG": str(_write_config(folder, url, setup.suppliers)),
            "ALFRED_OTLP_ENDPOINT": url,
            "ALFRED_LLM": "none" if setup.model_seconds is None else "openai",
            "ALFRED_LLM_BASE_URL": f"{url}/v1",
            "ALFRED_LLM_API_KEY": "none",
            "SHOP_TOKEN": uuid.uuid4().hex,
            **setup.env,
        }
        if setup.wiring == "limit":
            (folder / DOCUMENTS).write_bytes(pickle.dumps([b.data for b in setup.preloaded]))
        settings = Settings(kafka=servers.kafka.servers, topic_prefix=f"{name}.")
        driver = await scope.enter_async_context(Driver(settings))
        stack = scope.enter_context(Stack(env, folder, ()))
        for replica in [stack.add(each, _command(setup.wiring, each)) for each in setup.services]:
            replica.wait_until(replica.ready)
        deployment = Deployment(servers, stack, outside, url, driver)
        yield deployment
        deployment.check_books(traced=setup.wiring != "limit")


def _command(wiring: Wiring, service: str) -> list[str]:
    baseline = [sys.executable, "-m", "bench.pipeline.baseline", wiring, service]
    return [] if wiring == "alfred" else baseline


def _outside(folder: Path, setup: Setup) -> tuple[Process, str]:
    port = free_port()
    arguments = map(str, (port, setup.api_seconds, setup.model_seconds or 0))
    command = [sys.executable, "-m", "bench.pipeline.outside", *arguments]
    process = Process(command, folder / "outside.log", cwd=ROOT)
    process.start()
    process.wait_until(lambda: listens(port))
    return process, f"http://{LOOPBACK}:{port}"


@asynccontextmanager
async def _database(servers: Infra, name: str) -> AsyncIterator[str]:
    connection = await asyncpg.connect(servers.postgres.url)
    await connection.execute(f"CREATE DATABASE {name}")
    try:
        yield f"{servers.postgres.url.rpartition('/')[0]}/{name}"
    finally:
        await connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        await connection.close()


def _write_config(folder: Path, url: str, suppliers: Sequence[int] = ()) -> Path:
    shop = ROOT / "examples" / "shop" / "openapi.json"
    spec = json.loads(shop.read_text())
    fields = spec["components"]["schemas"]["NewSupplierInvoice"]["properties"]
    fields["vehiclePlate"] = {"type": "string", "description": "Of the van that delivered"}
    (folder / "curious.json").write_text(json.dumps(spec))
    operations = dict.fromkeys([OPERATION, "list_supplier_invoices", "create_ticket", "get_order"])
    auth = {"type": "bearer", "secret": {"env": "SHOP_TOKEN"}}
    plain = {"base_url": url, "auth": auth, "operations": operations}
    ruled = plain | {"auto_approve": [{"name": "all", "operations": [OPERATION]}]}
    curious = {"spec": "curious.json"}
    apis = {BOOKS: ruled | {"spec": str(shop)}, CURIOUS: ruled | curious, BY_HAND: plain | curious}
    del fields["vehiclePlate"]
    fields["supplierId"] = {"type": "integer"}
    query = [{"name": n, "in": "query", "schema": {"type": "integer"}} for n in ("of", "page")]
    spec["paths"]["/suppliers"] = {"get": {"operationId": "list_suppliers", "parameters": query}}
    (folder / "listing.json").write_text(json.dumps(spec))
    for count in suppliers:
        lookup = {
            "operation": "list_suppliers",
            "field": "seller_name",
            "args": {"query": {"of": count}},
            "paging": {"parameter": "page", "max_pages": count // PAGE + 2},
        }
        apis[among(count)] = ruled | {
            "spec": "listing.json",
            "values": {OPERATION: {"/supplierId": {"lookup": "supplier"}}},
            "lookups": {"supplier": lookup},
        }
    (folder / "alfred.yaml").write_text(json.dumps({"apis": apis}))
    return folder / "alfred.yaml"
