from pathlib import Path

import pytest

from alfred_shared.contracts.calls import TOOL_METHOD
from alfred_shared.errors import UsageError
from alfred_shared.tools import load_tools

EXAMPLE = Path(__file__).parents[2] / "examples" / "tools.py"
HEAD = """
import asyncio, pathlib
from pydantic import BaseModel
from alfred_shared.tools import ToolRefused, tool

class Note(BaseModel):
    text: str
"""
NOTES = '''
@tool
async def add_note(note: Note):
    """Add a note."""
    if note.text == "refuse":
        raise ToolRefused("Not today")
    with pathlib.Path(__file__).with_suffix(".log").open("a") as log:
        log.write(note.text)
    if note.text == "crash":
        raise KeyError("x")
    await asyncio.sleep(60 * (note.text == "hang"))
    return note
'''


async def test_the_example_tool_validates_and_answers(rig):
    executor = await rig.replica(spec=None, base_url=None, tools=str(EXAMPLE))
    terms = {"amount": "100.25", "invoice_date": "2025-03-01", "percent": 2, "days": 10}
    command = await rig.released(
        TOOL_METHOD, operation_id="early_payment_discount", write=False, args={"body": terms}
    )
    assert (await executor(command)).reply.body == {"pay": "98.24", "by": "2025-03-11"}
    assert "percent" in load_tools(EXAMPLE)["early_payment_discount"].schema()["required"]


@pytest.mark.parametrize(
    ("text", "write", "outcome", "logged"),
    [
        ("fine", True, "succeeded", "fine"),
        ("crash", True, "outcome_unknown", "crash"),
        ("hang", True, "outcome_unknown", "hang"),
        ("refuse", True, "failed", ""),
        (7, True, "failed", ""),
        ("planned as a read", False, "failed", ""),
    ],
)
async def test_a_writing_tool_runs_at_most_once(rig, tmp_path, text, write, outcome, logged):
    (tmp_path / "notes.py").write_text(HEAD + NOTES)
    (tmp_path / "notes.log").touch()
    executor = await rig.replica(spec=None, tools=str(tmp_path / "notes.py"), timeout=0.2)
    command = await rig.released(
        TOOL_METHOD, operation_id="add_note", write=write, args={"body": {"text": text}}
    )
    assert [(await executor(command)).outcome for _ in range(2)] == [outcome] * 2
    assert (tmp_path / "notes.log").read_text() == logged


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "no function decorated"),
        ("import nowhere_to_be_found", "ModuleNotFoundError"),
        ("@tool\ndef f(note: Note): pass", "needs a docstring"),
        ("@tool\ndef f(text: str): 'Doc'", "a pydantic model"),
    ],
)
def test_a_faulty_file_of_tools_names_its_fault(tmp_path, source, cause):
    (tmp_path / "bad.py").write_text(HEAD + source)
    with pytest.raises(UsageError, match=cause):
        load_tools(tmp_path / "bad.py")
