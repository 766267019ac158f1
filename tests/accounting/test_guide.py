"""The guide's examples work, and its reference is complete."""

import re
from pathlib import Path

from alfred_shared.config.profiles import Config
from alfred_shared.config.yaml12 import parse_yaml
from examples.invoices import cii_xml, make_invoice

GUIDE = (Path(__file__).parents[2] / "docs/connect.md").read_text()


def example_profile():
    blocks = re.findall(r"```yaml\n(.*?)```", GUIDE, re.DOTALL)
    start, *steps = (parse_yaml(block.encode(), unique_keys=True) for block in blocks)
    return {key: value for step in (start["apis"]["books"], *steps) for key, value in step.items()}


async def test_the_steps_lead_to_unattended_booking(office, books, monkeypatch):
    monkeypatch.setenv("BOOKS_URL", books.url)
    monkeypatch.setenv("BOOKS_TOKEN", "not-a-real-token")
    invoices = (make_invoice(seed, sender=0, rows=1) for seed in range(50))
    first, second, *_ = (invoice for invoice in invoices if invoice.total < 1000)
    large = make_invoice(50, sender=0, rows=40)
    async with office(example_profile()) as o:
        asking = await o.start(cii_xml(first), operation="book_bill")
        await o.approve(await o.answer(asking, {"/@lookup/supplier": "@create"}))
        unattended = await o.start(cii_xml(second), operation="book_bill")
        over_the_limit = await o.start(cii_xml(large), operation="book_bill")
    assert (unattended.status, over_the_limit.status) == ("succeeded", "needs_approval")
    booked = [(b["invoiceNumber"], b["contactId"], b["account"]) for b in books.bills]
    assert booked == [(first.number, "c1", "4400"), (second.number, "c1", "4400")]
    assert books.files == {1: cii_xml(first), 2: cii_xml(second)}


def test_the_reference_names_every_key():
    schema = Config.model_json_schema()
    keys = {
        key for model in (schema, *schema["$defs"].values()) for key in model.get("properties", ())
    }
    assert keys - set(re.findall(r"`(\w+)`", GUIDE.partition("\n## Reference")[2])) == set()
