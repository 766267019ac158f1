"""Those who ask, translate and print a question share one spelling of its pointer."""

import ast
from pathlib import Path

from alfred_shared.contracts import reserved_pointers
from tests.gateway.test_catalogue import ROOT, strings


def test_no_other_module_spells_a_reserved_pointer_or_answer():
    reserved = tuple(value for name, value in vars(reserved_pointers).items() if name.isupper())
    sources = [
        p for f in ("services/*/alfred_*", "shared", "cli") for p in ROOT.glob(f"{f}/**/*.py")
    ]
    spelling = {
        path
        for path in sources
        if any(text.startswith(reserved) for text in strings(ast.parse(path.read_text())))
    }
    assert spelling == {Path(reserved_pointers.__file__)}
