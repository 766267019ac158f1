"""What a planned mapping of a ten-line invoice costs, against validating its body alone.

    python -m bench.mapping

The mapping includes its own validation. Exits 1 if it takes twice the bare validation or more.
"""

import json
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

from jsonschema import Draft202012Validator

from alfred_mapper.inputs.input_values import Facts
from alfred_mapper.mapper import Mapper, MappingTask
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.fields import Field, stated
from alfred_shared.contracts.mapping import Target

GOAL = 2
LINES = 10
ROUNDS = 15
CALLS = 100
SPEC = Path(__file__).parents[1] / "examples" / "shop" / "openapi.json"


def invoice_schema() -> Json:
    """The demo shop's supplier invoice."""
    components = json.loads(SPEC.read_text("utf-8"))["components"]
    return {**components["schemas"]["NewSupplierInvoice"], "components": components}


def invoice_fields(serial: int) -> dict[str, Field]:
    prices = [Decimal(serial * LINES + line + 1) / 4 + Decimal("0.00") for line in range(LINES)]
    net = 4 * sum(prices)
    read = {
        "document_type": "invoice",
        "invoice_number": f"RE-{serial}",
        "invoice_date": f"2025-03-{serial % 28 + 1:02}",
        "due_date": f"2025-04-{serial % 28 + 1:02}",
        "seller_name": f"Supplier {serial} GmbH",
        "seller_vat_id": "DE136695976",
        "buyer_name": "Buyer AG",
        "iban": "DE89370400440532013000",
        "currency": "EUR",
        "net_amount": f"{net:.2f}",
        "tax_amount": f"{net * 19 / 100:.2f}",
        "total_amount": f"{net * 119 / 100:.2f}",
        "line_items": [
            {
                "description": f"Item {price}",
                "quantity": "4",
                "unit_price": str(price),
                "line_total": str(4 * price),
            }
            for price in prices
        ],
    }
    return {name: stated(value, "einvoice") for name, value in read.items()}


def fastest(*jobs: Callable[[int], object]) -> list[float]:
    """Microseconds of CPU a call, in the best of several rounds that take turns."""
    best = [float("inf")] * len(jobs)
    for _ in range(ROUNDS):
        for index, job in enumerate(jobs):
            started = time.process_time()
            for serial in range(CALLS):
                job(serial)
            best[index] = min(best[index], (time.process_time() - started) / CALLS * 1e6)
    return best


def main() -> int:
    schema, target = invoice_schema(), Target(schema_hash="")
    mapper, bare = Mapper(schema), Draft202012Validator(schema)
    invoices = [invoice_fields(serial) for serial in range(CALLS)]
    results = [mapper.map(MappingTask(Facts(fields, None), target)) for fields in invoices]
    if not all(each.valid and len(each.body["lines"]) == LINES for each in results):
        sys.exit("The mapping is wrong, so its speed means nothing.")
    validation, mapping = fastest(
        lambda serial: bare.validate(results[serial].body),
        lambda serial: mapper.map(MappingTask(Facts(invoices[serial], None), target)),
    )
    print(f"bare validation  {validation:7.0f} µs")
    print(f"planned mapping  {mapping:7.0f} µs")
    print(f"ratio            {mapping / validation:7.2f}   (goal: under {GOAL})")
    return int(mapping >= GOAL * validation)


if __name__ == "__main__":
    sys.exit(main())
