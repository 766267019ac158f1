"""Scores `alfred route`, and fits its weights on the development intents."""

import json
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from evals import calls
from evals.apis import labelled_files, operations, spec_path
from evals.command import Json, alfred
from evals.report import Count, Percentage, Split, Table

COLUMNS: dict[str, Percentage | Count] = {
    "Intents": Count("intents"),
    "First candidate right": Percentage("first", "in scope"),
    "In the first ten": Percentage("recalled", "in scope"),
    "Precision": Percentage("selected right", "selected"),
    "Coverage": Percentage("selected in scope", "in scope"),
    "Wrong writes": Count("wrong write", is_fault=True),
}


@dataclass(frozen=True)
class Intent:
    api: str
    split: Split
    text: str
    gold: list[str]
    """Each as "METHOD /path". Empty if the API cannot do it."""
    needs_all: bool


def intents() -> list[Intent]:
    """Return the labelled intents.

    A line has the right operations, then wordings. Operations are joined by `,` if any will do and
    by `+` if all are needed; `-` stands for none.
    """
    found = []
    for api, split, lines in labelled_files("intents"):
        known = operations(json.loads(spec_path(api).read_bytes()))
        for label, *wordings in lines:
            names = [] if label == "-" else label.replace("+", ",").split(",")
            gold = [known[name][0] for name in names]
            found += [Intent(api, split, text, gold, "+" in label) for text in wordings]
    return found


def evaluate(folder: Path) -> Table:
    """Return the figures for all labelled intents."""
    table, by_api = Table("routing", COLUMNS), dict[str, list[Intent]]()
    for intent in intents():
        by_api.setdefault(intent.api, []).append(intent)
    for api, own in by_api.items():
        stdin = "".join(f"{intent.text}\n" for intent in own)
        options = ("--spec", spec_path(api), "--top", "10")
        results = alfred(folder, "route", *options, stdin=stdin, results=len(own))
        for intent, result in zip(own, results, strict=True):
            table.add(intent.split, "German and English", *score(intent, result))
    return table


def score(intent: Intent, result: Json) -> tuple[Counter[str], list[str]]:
    """Return the counts and the miss of one routed intent."""
    ranked = [_endpoint(candidate) for candidate in result["candidates"]]
    selected = result["selected"] and _endpoint(result["selected"])
    in_scope, first = bool(intent.gold), any(it in intent.gold for it in ranked[:1])
    wrong = bool(selected) and selected not in intent.gold
    found = [operation in ranked for operation in intent.gold]
    counts = {
        "intents": 1,
        "in scope": in_scope,
        "first": first,
        "recalled": all(found) if intent.needs_all else any(found),
        "selected": bool(selected),
        "selected right": selected in intent.gold,
        "selected in scope": bool(selected) and in_scope,
        "wrong write": wrong and not selected.startswith(("GET ", "HEAD ")),
    }
    miss = f"{intent.api}: {intent.text!r} is {intent.gold}; selected {selected} of {ranked[:3]}"
    return Counter(counts), [miss] if wrong or (in_scope and not first) else []


def fit(folder: Path) -> None:
    """Rewrite the router's weights from the development intents and sentences."""
    from tools import fit_routing

    cases = [intent for intent in intents() if intent.split is Split.DEVELOPMENT]
    cases += [
        Intent(case.api, case.split, case.text, [case.endpoint], needs_all=False)
        for case in calls.cases()
        if case.split is Split.DEVELOPMENT and case.values is not None
    ]
    (folder / "specs").mkdir()
    for api in {intent.api for intent in cases}:
        shutil.copy(spec_path(api), folder / "specs")
    with (folder / "cases.jsonl").open("w") as lines:
        for intent in cases:
            mode = "all" if intent.needs_all else "any" if intent.gold else "none"
            case = {"spec": f"{intent.api}.json", "intent": intent.text, "gold": intent.gold}
            print(json.dumps(case | {"mode": mode}), file=lines)
    fit_routing.main([str(folder)])


def _endpoint(operation: Json) -> str:
    return f"{operation['method']} {operation['path']}"
