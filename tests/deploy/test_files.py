"""The deployment's files, checked by the programs that read them."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from alfred.actions import asyncapi
from alfred.compose import SERVICES
from alfred_extractor.workers.main import MAX_MEMORY_GIB
from alfred_gateway import previews
from alfred_shared.config.loader import load_config
from alfred_shared.config.settings import Settings
from alfred_shared.telemetry import metrics
from tools import dashboards
from tools.programs import conda_program, run, system_program
from tools.stack import ROOT

DEPLOY = ROOT / "deploy"
OPERATIONS = (ROOT / "docs" / "operations.md").read_text()


def test_compose_runs_every_service_scalable_and_on_loopback_only():
    config = run(conda_program("docker-compose"), "config", "--format", "json", cwd=ROOT)
    services = json.loads(config)["services"]
    ports = [port for service in services.values() for port in service.get("ports", ())]

    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert [services[name]["build"]["args"]["SERVICE"] for name in SERVICES] == list(SERVICES)
    assert not any("container_name" in service for service in services.values())
    assert [name for name in SERVICES if "SHOP_TOKEN" in services[name]["environment"]] == [
        "executor"
    ]


def test_kubernetes_runs_every_service_without_root_and_with_probes():
    objects = yaml.safe_load_all(run(conda_program("kubectl"), "kustomize", DEPLOY / "kubernetes"))
    pods = {
        o["metadata"]["name"]: o["spec"]["template"]["spec"]
        for o in objects
        if o["kind"] == "Deployment"
    }

    assert set(pods) == {f"alfred-{name}" for name in SERVICES}
    for pod in pods.values():
        [container] = pod["containers"]
        assert pod["securityContext"]["runAsNonRoot"]
        assert {"image", "livenessProbe", "readinessProbe"} <= set(container)


def starts_with(variables, config, monkeypatch):
    """Load the settings and the profiles as a service with these variables does."""
    with monkeypatch.context() as patch:
        for name, value in (variables | {"ALFRED_CONFIG": str(config)}).items():
            patch.setenv(name, value)
        return load_config(Settings()).apis


@pytest.mark.parametrize("vendor", ["xero", "sevdesk"])
def test_compose_gives_each_service_what_a_vendors_profile_needs(vendor, tmp_path, monkeypatch):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    folder = shutil.copytree(ROOT / "examples" / vendor, tmp_path / "mine")
    with (folder / "alfred.yaml").open("a") as profiles:
        profiles.write("  books: {spec: books.json, base_url: '${BOOKS_URL}'}\n")
    (tmp_path / "alfred.env").write_text("BOOKS_URL=https://books.test\n")
    (tmp_path / "executor.env").write_text("API_SECRET=hush\n")
    monkeypatch.setenv("ALFRED_CONFIG_FOLDER", "./mine")
    config = run(conda_program("docker-compose"), "config", "--format", "json", cwd=tmp_path)

    for name in SERVICES:
        service = json.loads(config)["services"][name]
        mounted = Path(service["volumes"][0]["source"]) / "alfred.yaml"
        assert vendor in starts_with(service["environment"], mounted, monkeypatch)
        assert ("API_SECRET" in service["environment"]) == (name == "executor")


@pytest.mark.parametrize("prefix", ["", "acme."])
def test_kubernetes_takes_a_vendors_profile_and_a_topic_prefix(prefix, tmp_path, monkeypatch):
    folder = shutil.copytree(DEPLOY / "kubernetes", tmp_path / "mine")
    shutil.copytree(ROOT / "examples/xero", folder, dirs_exist_ok=True)
    # As large as Xero's own.
    (folder / "xero_accounting.yaml").write_text("# 56789\n" * (926_000 // 8))
    file = folder / "kustomization.yaml"
    text = file.read_text().replace(
        "[alfred.yaml]", "[alfred.yaml, overlay.yaml, xero_accounting.yaml]"
    )
    file.write_text(text.replace("TOPIC_PREFIX=", f"TOPIC_PREFIX={prefix}"))
    rendered = run(conda_program("kubectl"), "kustomize", folder)
    objects = list(yaml.load_all(rendered, yaml.CSafeLoader))
    files, variables = (o["data"] for o in objects if o["kind"] == "ConfigMap")

    assert "xero" in starts_with(variables, folder / "alfred.yaml", monkeypatch)
    assert "ALFRED_LLM" in variables
    # It fits a ConfigMap, but not the annotation in which a client-side apply keeps its copy.
    assert 2**18 < sum(map(len, files.values())) < 2**20
    assert set(re.findall(r"kubectl apply (\S+)", OPERATIONS)) == {"--server-side"}
    scalers = (o for o in objects if o["kind"] == "ScaledObject")
    for watched in (trigger["metadata"] for o in scalers for trigger in o["spec"]["triggers"]):
        for name in (watched["topic"], watched["consumerGroup"]):
            assert re.fullmatch(rf"{prefix}alfred\.[a-z.]+", name)


@pytest.mark.parametrize(
    ("service", "gib"), [("extractor", MAX_MEMORY_GIB), ("gateway", previews.MAX_MEMORY_GIB)]
)
def test_a_pod_has_the_memory_that_its_workers_may_take(service, gib):
    deployment, _ = yaml.safe_load_all((DEPLOY / f"kubernetes/{service}.yaml").read_text())
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    counts = [int(each["value"]) for each in container.get("env", ()) if "WORKERS" in each["name"]]
    limit = int(container["resources"]["limits"]["memory"].removesuffix("Gi"))
    assert limit > (sum(counts) or 1) * gib


def test_every_alert_passes_its_test_and_has_a_runbook_entry():
    folder = DEPLOY / "prometheus"
    run(system_program("promtool"), "check", "config", folder / "prometheus.yml")
    run(system_program("promtool"), "test", "rules", folder / "alerts.test.yml")

    alerts = re.findall(r"alert: (\w+)", (folder / "alerts.yml").read_text())
    assert set(re.findall(r"alertname: (\w+)", (folder / "alerts.test.yml").read_text())) == set(
        alerts
    )
    assert re.findall(r"### (Alfred\w+)", OPERATIONS) == alerts


def test_the_manual_and_the_alerts_name_the_metrics_that_exist():
    declared = set(re.findall(r'"(alfred_\w+)"', Path(metrics.__file__).read_text()))
    alerts = (DEPLOY / "prometheus" / "alerts.yml").read_text()

    assert set(re.findall(r"`(alfred_\w+)`", OPERATIONS)) == declared
    assert set(re.findall(r"alfred_\w+", alerts)) <= declared


def test_the_dashboards_are_current():
    for path, text in dashboards.files().items():
        assert path.read_text() == text, "run: python -m tools.dashboards"


def test_the_published_schemas_are_current():
    for name, text in asyncapi.files().items():
        assert (ROOT / "docs/schemas" / name).read_text() == text, (
            "run: alfred schemas docs/schemas"
        )


@pytest.mark.parametrize("service", SERVICES)
def test_an_image_pins_its_group_at_the_tested_versions(service):
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]

    def names(group):
        for entry in groups[group]:
            if isinstance(entry, dict):
                yield from names(entry["include-group"])
            else:
                yield canonicalize_name(Requirement(entry).name)

    pins, tested = (
        set((ROOT / f"requirements/{name}.txt").read_text().split()) for name in (service, "dev")
    )
    assert pins <= tested, "run: tools/requirements.sh"
    assert set(names(service)) <= {pin.partition("==")[0] for pin in pins}, (
        "run: tools/requirements.sh"
    )
