"""Whole documents in many houses' styles. Each file of `gallery/` says what its documents hold.

An empty value is one that must be missing. All others must be confident, unless listed as `unsure`.
"""

import random
import re
from dataclasses import replace
from decimal import Decimal

import pytest

from alfred_extractor.doctypes.trade.boundaries import page_runs
from alfred_extractor.layout.reader import read_fields
from evals.training.sketches import COLUMNS, gallery, sketch, wanted


def documents():
    for path, title, facts, drawing in gallery():
        yield pytest.param(facts, drawing, id=f"{path.stem}: {title}")


def same(expected, value):
    if re.fullmatch(r"-?\d+\.\d+|-?[1-9]\d{0,3}|0", expected) and re.fullmatch(
        r"-?\d+(\.\d+)?", value or ""
    ):
        return Decimal(expected) == Decimal(value)
    return expected == (value or "")


def has_rows(expected, rows):
    return len(expected) == len(rows or ()) and all(
        row.get("description", "").startswith(cells[0])
        and all(
            same(cell, row.get(name)) for name, cell in zip(COLUMNS[1:], cells[1:], strict=True)
        )
        for cells, row in zip((line.split("|") for line in expected), rows, strict=True)
    )


def faults(facts, pages):
    unsure = facts.get("unsure", [])
    facts = {name: value for name, value in facts.items() if name != "unsure"}
    fields = read_fields(pages, wanted(*facts), None)
    for key, expected in facts.items():
        name = key.partition(":")[0]
        field = fields[name]
        right = (has_rows if isinstance(expected, list) else same)(expected, field.value)
        if not right or (expected and name not in unsure and field.status != "confident"):
            yield name, field.value, field.confidence, field.note


@pytest.mark.parametrize(("facts", "drawing"), list(documents()))
def test_a_document_is_read_as_a_person_reads_it(facts, drawing):
    pages = sketch(drawing)
    assert list(faults(facts, pages)) == []
    assert len(page_runs(pages)) == 1


@pytest.mark.parametrize(("facts", "drawing"), list(documents()))
def test_neither_scale_nor_word_order_nor_a_shaky_baseline_changes_the_reading(facts, drawing):
    chance = random.Random(7)
    pages = sketch(drawing)
    for page in pages:
        page.width, page.height = 3 * page.width, 3 * page.height
        for index, word in enumerate(page.words):
            shake = chance.uniform(-1, 1)
            page.words[index] = replace(word, box=tuple(3 * edge + shake for edge in word.box))
        chance.shuffle(page.words)
    assert list(faults(facts, pages)) == []
