"""Show why the layout reader read a document as it did: its candidates, features and weights."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from alfred_extractor.files.bundle import open_bundle
from alfred_extractor.files.page import Page
from alfred_extractor.layout.reader import read_fields
from alfred_extractor.layout.scoring import recording, weights
from alfred_extractor.workers.protocol import InputFile
from alfred_shared.contracts.fields import WantedField
from alfred_shared.doctypes import default_type, document_types
from alfred_shared.errors import AlfredError

SHOWN = 4


def report(pages: Sequence[Page], wanted: Sequence[WantedField]) -> Iterator[str]:
    """Yield the lines of a report: each choice that the reader made, and then each field."""
    with recording() as rankings:
        fields = read_fields(pages, wanted)
    for subject, ranking in {each.subject: each for each in rankings}.items():
        yield subject
        weight = weights()[ranking.scorer]
        for guess in ranking.ranked[:SHOWN]:
            yield f"  {guess.probability:6.1%}  {guess.value!r:.70}"
            strongest = sorted(guess.features, key=lambda name: -abs(weight.get(name, 0)))
            yield " " * 10 + ", ".join(f"{name} {weight.get(name, 0):+.1f}" for name in strongest)
    yield ""
    for name, field in fields.items():
        yield f"{name} = {field.value!r:.70} ({field.status}) {field.note or ''}".rstrip()


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m alfred_extractor.explain", description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("names", nargs="*", metavar="FIELD", help="default: an invoice's fields")
    options = parser.parse_args(argv)
    known = {field.name: field for each in document_types().values() for field in each.fields}
    named = [known.get(name) or WantedField(name=name) for name in options.names]
    wanted = named or default_type().fields
    try:
        papers = open_bundle([InputFile(options.file.name, options.file.read_bytes())]).papers
        for paper in papers:
            paper.read_scans(ocr=True, alive=lambda: None)
            print(*report(paper.pages, wanted), sep="\n")
    except (OSError, AlfredError) as error:
        parser.error(str(error))
    if not papers:
        parser.error("the file has no printed pages")


if __name__ == "__main__":
    main()
