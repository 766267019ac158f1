"""Puts the questions of `alfred init` to a person, and prints what became of them."""

import shlex
from itertools import islice
from textwrap import shorten

import typer

from alfred.connect.interview import NONE, Interview, Question
from alfred.terminal.output import console, printable
from alfred.terminal.report import table

SHOWN_CHOICES = 25
_SOURCES = {"answer": "you", "proposal": "Alfred", "llm": "the LLM"}


def ask(question: Question, suggestion: str | None) -> str | None:
    """Prompt until the answer is allowed. `#2` is the second choice, and nothing skips."""
    shown = _print(question)
    hint = f"A value, {'#NUMBER, ' * bool(shown)}{NONE}, or Enter"
    prompt = printable(f"{hint} for {suggestion}" if suggestion else f"{hint} to leave it open")
    while True:
        answer: str = typer.prompt(prompt, suggestion or "", show_default=False, err=True).strip()
        answer = shown.get(answer, answer)
        if not answer or (question.allows(answer) and not answer.startswith("#")):
            return answer or None
        _say("That is not one of the choices.")


def print_summary(interview: Interview) -> None:
    if interview.settled:
        settled = table("Settled (change one with --set KEY=VALUE)", "Key", "Value", "By")
        for key, (value, by) in interview.settled.items():
            settled.add_row(printable(key), printable(value), _SOURCES[by])
        console(stderr=True).print(settled)
    for question in interview.open.values():
        _print(question)
        _say(f"  --set {shlex.quote(f'{question.key}=VALUE')}")
    for note in interview.notes:
        _say(f"Note: {note}")


def _print(question: Question) -> dict[str, str]:
    """Print the question, and return the choices that were shown, by their numbers."""
    _say(f"\n? {shorten(question.text, 400)}")
    shown = {f"#{n}": value for n, value in enumerate(islice(question.choices, SHOWN_CHOICES), 1)}
    for number, value in shown.items():
        _say(f"  {number:>3} {value}  {shorten(question.choices[value], 80)}".rstrip())
    if more := len(question.choices) - len(shown):
        _say(f"      and {more} more")
    return shown


def _say(text: str) -> None:
    console(stderr=True).print(printable(text), soft_wrap=True)
