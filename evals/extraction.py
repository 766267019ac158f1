"""Scores `alfred extract`."""

import json
from collections import Counter
from pathlib import Path

from evals.command import Json, alfred
from evals.documents import Document
from evals.report import Count, Percentage, Table
from evals.values import is_right, right_rows

COLUMNS: dict[str, Percentage | Count] = {
    "Documents": Count("documents"),
    "Fields right": Percentage("right", "fields"),
    "Precision": Percentage("confident and right", "confident"),
    "Coverage": Percentage("printed and confident", "printed"),
    "Row F1": Percentage("rows in both", "rows"),
}


def evaluate(name: str, documents: list[Document], folder: Path) -> Table:
    """Return the figures for documents read with nothing learned."""
    table, by_fields = Table(name, COLUMNS), dict[str, list[Document]]()
    for document in documents:
        by_fields.setdefault(json.dumps(document.fields), []).append(document)
    for fields, alike in by_fields.items():
        (folder / "fields.json").write_text(fields)
        paths = list(dict.fromkeys(document.path for document in alike))
        results = alfred(folder, "extract", *paths, "--fields", "fields.json", results=len(paths))
        by_file = {result["file"]: result.get("extracted") or {} for result in results}
        for document in alike:
            counts, wrong = score(document, by_file[str(document.path)])
            misses = (f"{document.path}: {field} {fault}" for field, fault in wrong.items())
            table.add(document.split, document.kind, counts, misses)
    return table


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
