"""The servers of `tools.servers`. They start on first use and serve the whole session.

`python -m tools.servers NAME` keeps one running, and prints the variables that point tests at it.
"""

import fcntl
import os
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module

import pytest

from tests.support.infra_fixtures import run_apart


@contextmanager
def server_variables(name):
    """Yield the server's ALFRED_TEST_* variables. It is started unless they are set."""
    if f"ALFRED_TEST_{name.upper()}" in os.environ:
        yield dict(os.environ)
    else:
        with import_module(f"tools.servers.{name}").for_tests() as variables:
            yield variables


@dataclass(frozen=True)
class GiteaAccess:
    url: str
    token: str
    """An administrator's, sent as `Authorization: token …`."""

    @property
    def spec(self):
        return f"{self.url}/swagger.v1.json"


@pytest.fixture(scope="session")
def gitea():
    with server_variables("gitea") as env:
        yield GiteaAccess(env["ALFRED_TEST_GITEA"], env["ALFRED_TEST_GITEA_TOKEN"])


@pytest.fixture(scope="session")
def celerp_server():
    from tools.programs import CACHE

    with server_variables("celerp") as env:
        # Celerp allows one sign-in at a time, so test sessions that share it take turns.
        port = env["ALFRED_TEST_CELERP"].rpartition(":")[2]
        with (CACHE / f"celerp-{port}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield env


@dataclass(frozen=True)
class CelerpBooks:
    url: str
    company: object
    database: str

    def signed_in(self):
        """A client for the API. Signing in ends every other session, Alfred's included."""
        from tools.servers.celerp import signed_in

        return signed_in(self.url, self.company.email, self.company.password)

    def records(self, entity_type):
        from tools.servers.celerp import read_records

        return run_apart(read_records(self.database, self.company.id, entity_type))


@pytest.fixture
def celerp(celerp_server):
    """A new company in euros, with nobody signed in."""
    from examples.invoices import BUYER
    from tools.servers.celerp import new_company

    url = celerp_server["ALFRED_TEST_CELERP"]
    company = new_company(url, celerp_server["ALFRED_TEST_CELERP_PASSWORD"], BUYER.name)
    return CelerpBooks(url, company, celerp_server["ALFRED_TEST_CELERP_DATABASE"])
