"""Scores `alfred extract`."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from evals.command import Json, alfred
from evals.documents import Document
from evals.report import Count, Percentage, Split, Table
from evals.values import is_right, right_rows

COLUMNS: dict[str, Percentage | Count] = {
    "Documents": Count("documents"),
    "Fields right": Percentage("right", "fields"),
    "Precision": Percentage("confident and right", "confident"),
    "Coverage": Percentage("printed and confident", "printed"),
    "Row F1": Percentage("rows in both", "rows"),
}
CALIBRATION: dict[str, Percentage | Count] = {
    "Values": Count("values"),
    "Mean confidence": Percentage("percent", "hundreds", has_floor=False),
    "Right": Percentage("right", "values", has_floor=False),
}
BANDS = {99: "0.99 and above", 90: "0.90 to 0.98", 71: "0.71 to 0.89", 0: "0.00 to 0.70"}


def evaluate(name: str, documents: list[Document], folder: Path) -> Table:
    """Return the figures for documents read with nothing learned."""
    table = Table(name, COLUMNS)
    for document, extracted in _extract(documents, folder):
        counts, wrong = score(document, extracted)
        misses = (f"{document.path}: {field} {fault}" for field, fault in wrong.items())
        table.add(document.split, document.kind, counts, misses)
    return table


def calibration(documents: list[Document], folder: Path) -> Table:
    """Return how often values are right, by their confidence. Fitted-on documents are left out."""
    table, unseen = (
        Table("confidence", CALIBRATION),
        [d for d in documents if d.split is not Split.DEVELOPMENT],
    )
    for document, extracted in _extract(unseen, folder):
        for field in (field for field in document.fields if field["type"] != "table"):
            found = extracted.get(field["name"], {})
            if found.get("value") is not None and field["name"] in document.truth:
                right = is_right(field["type"], document.truth[field["name"]], found["value"])
                percent = round(100 * found["confidence"])
                band = next(name for least, name in BANDS.items() if percent >= least)
                counts = {"values": 1, "right": right, "percent": percent, "hundreds": 100}
                table.add(document.split, band, counts)
    table.rows = dict(sorted(table.rows.items(), reverse=True))
    return table


def _extract(documents: list[Document], folder: Path) -> Iterator[tuple[Document, Json]]:
    by_fields = dict[str, list[Document]]()
    for document in documents:
        by_fields.setdefault(json.dumps(document.fields), []).append(document)
    for fields, alike in by_fields.items():
        (folder / "fields.json").write_text(fields)
        paths = list(dict.fromkeys(document.path for document in alike))
        results = alfred(folder, "extract", *paths, "--fields", "fields.json", results=len(paths))
        by_file = {result["file"]: result.get("extracted") or {} for result in results}
        yield from ((document, by_file[str(document.path)]) for document in alike)


def score(document: Document, extracted: Json) -> tuple[Counter[str], dict[str, str]]:
    """Return the counts of a document's labelled fields, and what is wrong with each that is."""
    counts, misses = Counter(documents=1), {}
    for field in document.fields:
        name = field["name"]
        if name not in document.truth:
            continue
        label, found = document.truth[name], extracted.get(name, {})
        value, status = found.get("value"), found.get("status")
        if field["type"] == "table":
            labels, rows = label or [], value or []
            matched = right_rows(field["fields"], labels, rows)
            counts.update({"rows": len(labels) + len(rows), "rows in both": 2 * matched})
            if not matched == len(labels) == len(rows):
                misses[name] = f"has {matched} of {len(labels)} rows right, {len(rows)} read"
            continue
        right = bool(found) and is_right(field["type"], label, value)
        confident = value is not None and status == "confident"
        counts["fields"] += 1
        counts["right"] += right
        counts["confident"] += confident
        counts["confident and right"] += confident and right
        counts["printed"] += label is not None
        counts["printed and confident"] += label is not None and confident
        if not right:
            misses[name] = f"is {label!r}, read {value!r} ({status})"
    return counts, misses
