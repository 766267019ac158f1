"""What `alfred operations` prints."""

from collections.abc import Iterator

from alfred.terminal.output import emit, printable
from alfred_operator.catalog import Catalog
from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused

MAX_COLUMN = 48


def show_operations(catalog: Catalog, *, as_json: bool) -> None:
    records = list(_records(catalog))
    if as_json:
        for record in records:
            emit(record)
        return
    keys = ("operationId", "method", "path", "summary")
    rows = [[" ".join(printable(r.get(key, "")).split()) for key in keys] for r in records]
    widths = [min(max(map(len, column)), MAX_COLUMN) for column in zip(*rows, strict=True)]
    for record, row in zip(records, rows, strict=True):
        print("  ".join(map(str.ljust, row, widths)).rstrip())
        if "error" in record:
            print(f"    ! {printable(record['error']['message'])}")
    unusable = sum("error" in record for record in records)
    print(f"{len(catalog.summaries)} operations" + (f"; {unusable} unusable" if unusable else ""))


def _records(catalog: Catalog) -> Iterator[dict[str, Json]]:
    for summary in catalog.summaries:
        record: dict[str, Json] = {
            "operationId": summary.id,
            "method": summary.method,
            "path": summary.path,
            "summary": summary.summary,
        }
        try:
            catalog.operation(summary.id)
        except Refused as error:
            record["error"] = {"code": error.code, "message": error.message}
        yield record
    for problem in catalog.problems:
        message = f"The spec's path {problem.path} is broken: {problem.message}."
        yield {"path": problem.path, "error": {"code": "broken_path", "message": message}}
