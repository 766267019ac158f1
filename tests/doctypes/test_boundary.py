"""Generic code asks the document type, and names none of its fields."""

import ast
import re
from pathlib import Path

from alfred_shared.doctypes import document_types, fields_of

ROOT = Path(__file__).parents[2]
FIELDS = [field for doctype in document_types().values() for field in fields_of(doctype)]
# A name of one word, such as `description` or `currency`, is also JSON Schema's or a value's.
NAMES = {each.name for field in FIELDS for each in (field, *field.fields) if "_" in each.name}


def named_in(source):
    nodes = list(ast.walk(ast.parse(source)))
    statements = (node.value for node in nodes if isinstance(node, ast.Expr))
    docstrings = {id(value) for value in statements if isinstance(value, ast.Constant)}
    texts = (
        text
        for node in nodes
        if id(node) not in docstrings and not isinstance(node, ast.ImportFrom)
        for _, text in ast.iter_fields(node)
        if isinstance(text, str)
    )
    return {word.strip("_").lower() for text in texts for word in re.findall(r"\w+", text)} & NAMES


def test_no_field_is_named_outside_the_doctypes_folders():
    paths = [p for top in ("cli", "shared", "services") for p in (ROOT / top).rglob("*.py")]
    generic = [path for path in paths if "doctypes" not in path.relative_to(ROOT).parts]
    found = {str(path): names for path in generic if (names := named_in(path.read_text()))}
    assert len(generic) > 100
    assert found == {}


def test_the_check_sees_literals_identifiers_and_constants():
    source = 'x = f"line_items.{y}"; z.due_date; f(order_number=1); _TAX_RATE = 2'
    assert named_in(source) == {"line_items", "due_date", "order_number", "tax_rate"}
