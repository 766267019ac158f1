"""A stand-in LLM that answers Alfred's real prompts from the documents' labels."""

import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evals.command import Json
from evals.documents import Document
from evals.values import letters_and_digits, preferred
from tests.support.scripted_model import ScriptedModel

_IDENTITY = ("invoice_number", "seller_name", "buyer_name", "total_amount")
_CONFUSED = (
    ("seller_name", "buyer_name"),
    ("invoice_date", "due_date"),
    ("total_amount", "net_amount", "tax_amount"),
)
_CODE = re.compile(r"(?<!\S)(?=[A-Z/-]*\d)[A-Z\d][A-Z\d/-]{3,15}(?!\S)")


@contextmanager
def stand_in(documents: list[Document], error_rate: float) -> Iterator[dict[str, str]]:
    """Yield the variables that point Alfred to it. That share of its answers is plausibly wrong."""
    by_identity = [
        (document, [letters_and_digits(_label(document, name) or "") for name in _IDENTITY])
        for document in documents
    ]

    def respond(request: Json) -> Json:
        content = request["messages"][-1]["content"]
        text = content if isinstance(content, str) else content[0]["text"]
        shown = letters_and_digits(text)
        document = max(by_identity, key=lambda it: sum(len(s) for s in it[1] if s in shown))[0]
        asked = request["response_format"]["json_schema"]["schema"]["properties"]
        answers = {}
        for name, schema in asked.items():
            # Seeded by the question, so that asking twice gets the same mistake.
            chance = random.Random(f"{_label(document, 'invoice_number')} {name}")
            value = _label(document, name)
            if value and chance.random() < error_rate:
                value = chance.choice(list(_mistakes(document, name, text)))
            if isinstance(value, list):
                value = [{c: row.get(c) for c in schema["items"]["properties"]} for row in value]
            answers[name] = value
        return answers

    with ScriptedModel(record=False) as model:
        model.respond = respond
        yield model.env


def _label(document: Document, name: str) -> Any:
    return (
        document.document_type if name == "document_type" else preferred(document.truth.get(name))
    )


def _mistakes(document: Document, name: str, text: str) -> Iterator[object]:
    """Yield the wrong answers that a careless reader might give. Most are on the page."""
    right = _label(document, name)
    yield None
    if isinstance(right, list):
        yield right[:-1] or None
        yield [row | {"line_total": row.get("unit_price")} for row in right]
        return
    value = str(right)
    others = (other for group in _CONFUSED if name in group for other in group if other != name)
    yield from filter(None, (_label(document, other) for other in others))
    if name.endswith("_date") and int(value[8:]) <= 12:
        yield f"{value[:4]}-{value[8:]}-{value[5:7]}"
    elif name == "currency":
        yield from (code for code in ("USD", "CAD", "EUR") if code != value)
    elif name.endswith("_name"):
        yield value.rpartition(" ")[0] or None
    elif name == "invoice_number":
        yield from [code for code in _CODE.findall(text) if code != value][:2]
    if value[-1].isdigit():
        yield value[:-1] + str((int(value[-1]) + 1) % 10)
