import sys
import tomllib
from functools import cache
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from alfred.compose import SERVICES

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
distributions = cache(packages_distributions)


def members(group):
    for entry in PROJECT["dependency-groups"][group]:
        yield from [entry] if isinstance(entry, str) else members(entry["include-group"])


def test_the_distribution_needs_exactly_what_its_services_need():
    needed = {entry for service in SERVICES for entry in members(service)}
    assert set(PROJECT["project"]["dependencies"]) == needed


@pytest.fixture(scope="module")
def imports():
    """Every import, also those inside functions."""
    packages = PROJECT["tool"]["importlinter"]["root_packages"]
    return grimp.build_graph(*packages, include_external_packages=True, cache_dir=None)


def test_no_modules_import_each_other_in_a_circle(imports):
    graph = {
        module: imports.find_modules_directly_imported_by(module) for module in imports.modules
    }
    TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("service", SERVICES)
def test_a_service_declares_every_library_that_it_imports(imports, service):
    """That includes the shared modules that it reaches, and the command that starts it."""
    package = f"alfred_{service}"
    reached = imports.find_upstream_modules(package, as_package=True)
    for module in imports.find_descendants("alfred"):
        if module.startswith(("alfred.main", "alfred.compose", "alfred.commands.serve")):
            reached |= imports.find_modules_directly_imported_by(module)
    libraries = {name for name in reached if not name.startswith("alfred")}
    declared = {canonicalize_name(Requirement(entry).name) for entry in members(service)}
    undeclared = {
        name
        for name in libraries - sys.stdlib_module_names
        if declared.isdisjoint(map(canonicalize_name, distributions().get(name, [])))
    }
    assert not undeclared
