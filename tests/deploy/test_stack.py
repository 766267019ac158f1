"""Each service in a process of its own, installed and started as its image does it."""

import asyncio
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict

import httpx
import pytest
import yaml

from alfred import Client
from alfred.compose import PIPELINE, SERVICES
from alfred_shared.bus.cluster import Cluster
from alfred_shared.telemetry.tracing import CORRELATION_ID
from examples.invoices import cii_xml, make_invoice, text_pdf
from tests.support.scripted_model import Say
from tests.support.telemetry import otlp_receiver, prometheus
from tools.programs import run
from tools.stack import ROOT, Stack

BOOK = "create_supplier_invoice"
DOCKERFILE = (ROOT / "deploy" / "Dockerfile").read_text()
UV = [sys.executable, "-m", "uv"]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """By service: a clean environment filled by the image's installs, and its start command."""
    tmp_path = tmp_path_factory.mktemp("images")
    # Without npm on the PATH the wheel is built as in the image: it takes a bundle if there is one.
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=ROOT, env={"PATH": ""}, check=True, capture_output=True)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    start = json.loads(re.findall(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[-1])
    commands = {}
    for service in SERVICES:
        venv = tmp_path / "images" / service
        run(*UV, "venv", "--python", sys.executable, venv)
        inside = {"/requirements.txt": ROOT / f"requirements/{service}.txt", "/dist/*.whl": wheel}
        for line in re.findall(r"RUN pip install --no-cache-dir (.*)", DOCKERFILE):
            words = [inside.get(word, word) for word in shlex.split(line)]
            run(
                *UV,
                "pip",
                "install",
                "--link-mode=symlink",
                "--python",
                venv / "bin/python",
                *words,
            )
        path = f"PATH={venv / 'bin'}:{os.defpath}"
        commands[service] = venv, ["env", path, f"SERVICE={service}", *start]
    return commands


def panel_queries():
    for path in (ROOT / "deploy/grafana/dashboards").glob("*.json"):
        for panel in json.loads(path.read_text())["panels"]:
            [target] = panel["targets"]
            yield re.sub(r"\$__(rate_interval|range)", "5m", target["expr"])


def scaled_groups():
    for service in PIPELINE:
        _, scaler = yaml.safe_load_all((ROOT / f"deploy/kubernetes/{service}.yaml").read_text())
        yield from (each["metadata"]["consumerGroup"] for each in scaler["spec"]["triggers"])


async def load(client, gateway, seed):
    """An e-invoice, a PDF that needs a person, and an intent that the model routes."""
    ids = [
        await client.submit(None, ("a.xml", cii_xml(make_invoice(seed))), operation=BOOK),
        await client.submit(None, ("a.pdf", text_pdf(make_invoice(seed + 1))), operation=BOOK),
        await client.submit("Tell me a joke about " + "ha" * seed),
    ]
    httpx.get(f"http://127.0.0.1:{gateway.port}/api/runs", trust_env=False)
    return [await client.result(each, timeout=90) for each in ids]


async def test_the_images_work_together_fill_every_panel_and_trace_each_request_once(
    images, booking, shop, scripted_model, tmp_path
):
    scripted_model.respond = lambda request: Say("{}")
    with otlp_receiver() as (url, spans):
        env = booking.env | scripted_model.env | {"ALFRED_OTLP_ENDPOINT": url}
        with Stack(env | {"ALFRED_SWEEP_SECONDS": "1"}, tmp_path / "logs", ()) as stack:
            for replica in [stack.add(name, command) for name, (_, command) in images.items()]:
                replica.wait_until(replica.ready)
            with prometheus(tmp_path, [each.metrics_port for each in stack.replicas]) as query:
                async with Client(booking.settings) as client:
                    results = await load(client, *stack.of("gateway"), 1)
                    await asyncio.sleep(1)
                    results += await load(client, *stack.of("gateway"), 3)
                    booked, waiting = results[:2]
                    approve = [sys.executable, "-m", "alfred", "approve", waiting.request_id]
                    subprocess.run(approve, env=os.environ | env, check=True)
                    approved = await client.result(waiting.request_id, final=True, timeout=60)
                await asyncio.sleep(1.5)
                empty = [q for q in panel_queries() if all(map(math.isnan, query(q)))]
                assert query("count(count by (service) (alfred_serving))") == [len(images)]
            cluster = Cluster(booking.settings)
            async with cluster.admin() as admin:
                groups = {name for name, *_ in await admin.list_consumer_groups()}

    assert (booked.status, approved.status) == ("succeeded", "succeeded")
    assert len(shop.rows("supplier_invoices")) == 3
    assert empty == []
    ours = {name for name in groups if name.startswith(booking.settings.topic_prefix)}
    assert ours == set(map(cluster.name, scaled_groups()))

    traces = defaultdict(list)
    for span in spans:
        traces[span.trace].append(span)
    by_run = {trace[0].attributes[CORRELATION_ID]: trace for trace in traces.values()}
    assert len(traces) == len(results)
    assert set(by_run) == {result.correlation_id for result in results}
    for trace in traces.values():
        known = {span.id for span in trace}
        assert [span.parent for span in trace if span.parent not in known] == [""]
    story = by_run[approved.correlation_id]
    assert {span.service for span in story} == {f"alfred-{name}" for name in PIPELINE}
    assert any(span.name.startswith("POST ") for span in story)

    logs = "".join(replica.log.read_text() for replica in stack.replicas)
    assert all(json.loads(line)["level"] != "error" for line in logs.splitlines())
    for secret in (make_invoice(2).truth()["seller_name"], shop.token):
        assert secret not in logs + repr(spans)


def test_the_shops_image_has_what_the_shop_needs(images, tmp_path):
    shutil.copytree(ROOT / "examples/shop", tmp_path / "examples/shop")
    python = images["gateway"][0] / "bin/python"

    spec = run(python, "-m", "examples.shop", "--print-spec", cwd=tmp_path)
    assert json.loads(spec) == json.loads((ROOT / "examples/shop/openapi.json").read_text())
