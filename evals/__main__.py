"""Print Alfred's accuracy figures, and exit 1 if one is worse than its floor."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from evals import booking, calls, documents, extraction, fit_mapping, mapping, routing
from evals.documents import Document
from evals.report import Table, drops, raised, with_tables
from tools.processes import LaunchError

FLOORS = Path(__file__).with_name("floors.json")
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
FOLDER_PARTS = ("learning", "booking", "llm", "extraction", "confidence")
PARTS = (*FOLDER_PARTS, "scans", "routing", "calls", "mapping")


def measure(parts: list[str], given: list[Document] | None, scratch: Path) -> list[Table]:
    """Return each part's table, for the given documents or else the generated ones."""
    needs_documents = given is None and set(parts) - {"routing", "calls", "mapping"}
    printed = documents.printed() if needs_documents else given or []
    scans = documents.scanned(printed) if "scans" in parts else []
    xml = documents.e_invoices(scratch) if "extraction" in parts and given is None else []

    def table(part: str) -> Table:
        folder = Path(mkdtemp(dir=scratch))
        return {
            "learning": lambda: booking.learning(printed, folder),
            "booking": lambda: booking.booking(printed, folder),
            "llm": lambda: booking.with_llm(printed, folder),
            "extraction": lambda: extraction.evaluate(part, printed + xml, folder),
            "confidence": lambda: extraction.calibration(printed, folder),
            "scans": lambda: extraction.evaluate(part, scans, folder),
            "routing": lambda: routing.evaluate(folder),
            "calls": lambda: calls.evaluate(folder),
            "mapping": lambda: mapping.evaluate(mapping.cases()),
        }[part]()

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(table, parts))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m evals", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all")
    add("--documents", type=Path, metavar="FOLDER", help="score this folder's labelled documents")
    add("--misses", action="store_true", help="list what went wrong in the development split")
    add("--raise-floors", action="store_true", help="move each floor up to its figure")
    add("--write-docs", action="store_true", help="rewrite the tables of docs/benchmarks.md")
    add("--fit", action="store_true", help="first refit the shipped weights")
    options = parser.parse_args()
    known = FOLDER_PARTS if options.documents else PARTS
    if unknown := set(options.parts) - set(known):
        parser.error(f"no such part: {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    try:
        given = documents.read_folder(options.documents) if options.documents else None
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read {options.documents / 'cases.jsonl'}: {error!r}")
    with TemporaryDirectory(prefix="alfred-eval-") as scratch:
        if options.fit and "extraction" in (options.parts or known):
            subprocess.run([sys.executable, "-m", "evals.fit_reader"], check=True)
        if options.fit and "routing" in (options.parts or known):
            routing.fit(Path(mkdtemp(dir=scratch)))
        if options.fit and "mapping" in (options.parts or known):
            fit_mapping.fit()
        tables = measure(list(options.parts or known), given, Path(scratch))
    for table in tables:
        print(f"## {table.name.capitalize()}\n\n{table.markdown()}\n")
        if options.misses:
            print(*table.misses, "", sep="\n")
    if options.write_docs:
        PAGE.write_text(with_tables(PAGE.read_text("utf-8"), tables), "utf-8")
    if given is not None:
        return 0
    floors = json.loads(FLOORS.read_bytes())
    if options.raise_floors:
        floors = raised(tables, floors)
        FLOORS.write_text(json.dumps(floors, indent=2) + "\n")
    problems = drops(tables, floors)
    print("\n".join(problems) or "No figure is worse than its floor.")
    return 1 if problems else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except LaunchError as error:
        sys.exit(str(error))
