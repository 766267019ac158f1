"""The deployment's files, checked by the programs that read them."""

import json
import re
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from alfred.actions import asyncapi
from alfred.compose import SERVICES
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
