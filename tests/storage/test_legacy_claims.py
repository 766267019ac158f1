"""What release 0.1.0 booked still counts as booked, also after a purge.

`purged-0.1.0` holds the runs and claims that it stored for two invoices, of which it purged one.
"""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from alfred.compose import running
from alfred_shared.runtime.run_client import RunClient
from examples.invoices import make_invoice, ubl_xml
from tests.runs.test_suspects import ASKS, SAME, outcome
from tests.storage.test_releases import CLERK, restored  # noqa: F401
from tests.support.books_fixtures import Office

FOLDER = Path(__file__).with_name("purged-0.1.0")
PURGED, KEPT = (make_invoice(seed, rows=1) for seed in (1, 2))


@pytest.fixture
def release():
    return FOLDER


async def outcomes(settings, *files):
    """Without an executor, since the recorded API is gone."""
    services = ("operator", "extractor", "mapper", "reviewer")
    async with running(settings, services, serving=False) as context:
        office = Office(context, RunClient(context), CLERK)
        return [outcome(await office.start(file)) for file in files]


async def test_old_bookings_are_duplicates_or_questions(restored, tmp_path):  # noqa: F811
    files = [(FOLDER / f"{name}.xml").read_bytes() for name in ("purged", "kept")]
    expected = {
        files[0]: SAME,
        ubl_xml(PURGED): ASKS,
        files[1]: SAME,
        ubl_xml(KEPT): SAME,
        ubl_xml(replace(KEPT, number=f"X-{KEPT.number}")): ASKS,
        ubl_xml(replace(KEPT, issued=KEPT.issued + timedelta(days=365))): ASKS,
        ubl_xml(make_invoice(3)): "needs_approval",
    }
    assert await outcomes(restored, *expected) == list(expected.values())

    profile = json.loads(restored.config.read_text())["apis"]["books"]
    profile["spec"] = str(FOLDER / profile["spec"])
    profile["base_url"] = profile["base_url"].replace("127.0.0.1", "localhost")
    profile["parameters"] = {"header": {"X-Source": "alfred"}}
    edited = tmp_path / "edited.json"
    edited.write_text(json.dumps({"apis": {"books": profile}}))
    assert await outcomes(restored.model_copy(update={"config": edited}), *files) == [ASKS, SAME]
