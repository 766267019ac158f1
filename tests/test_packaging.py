import tomllib
from pathlib import Path

from alfred.compose import SERVICES

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())


def members(group):
    for entry in PROJECT["dependency-groups"][group]:
        yield from [entry] if isinstance(entry, str) else members(entry["include-group"])


def test_the_distribution_needs_exactly_what_its_services_need():
    needed = {entry for service in SERVICES for entry in members(service)}
    assert set(PROJECT["project"]["dependencies"]) == needed
