"""`alfred init`: gathers the evidence and the answers, shows the plan and writes the profile."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import typer

from alfred.actions.select_api import chosen_profile
from alfred.connect import connection, live
from alfred.connect.doctypes.operations import Finder, Operations
from alfred.connect.doctypes.proposal import RECIPE, Proposal
from alfred.connect.interview import Interview, Question
from alfred.connect.listings import Seen
from alfred.connect.yaml_text import Disabled, Noted, yaml_text
from alfred.options import run_async
from alfred.terminal import questions
from alfred.terminal.output import emit, printable, say
from alfred.terminal.report import print_plan
from alfred_operator.catalog import Catalog, load_catalog
from alfred_shared.config.checks import base_url_fault
from alfred_shared.config.loader import DEFAULT_FILE, located
from alfred_shared.config.profiles import Config
from alfred_shared.config.settings import load_settings
from alfred_shared.config.yaml12 import YamlError, parse_yaml
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.messages.public import Result
from alfred_shared.errors import AlfredError, UsageError
from alfred_shared.text.normalise import plain

MAX_LISTED = 30
MAX_ANSWER_BYTES = 2**20

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_FILLER = ("the", "swagger", "openapi")


@dataclass(frozen=True)
class Options:
    spec: str
    name: str | None = None
    base_url: str | None = None
    overlay: str | None = None
    secret_variables: Sequence[str] = ()
    sample: Path | None = None
    answers: Sequence[str] = ()
    """Each as KEY=VALUE."""
    answers_file: Path | None = None
    output: str | None = None
    force: bool = False
    as_json: bool = False


class Init:
    def __init__(self, options: Options) -> None:
        _check(options)
        self._options = options
        place = options.output or load_settings().config or DEFAULT_FILE
        self._path = Path(place).expanduser().absolute()
        if options.output != "-" and not options.force and self._path.exists():
            raise _exists(self._path)
        at_terminal = not options.as_json and sys.stdin.isatty() and sys.stderr.isatty()
        self._interview = Interview(
            _answers(options), questions.ask if at_terminal else None, self._advise
        )
        _, profile = chosen_profile(Config(), options.spec, options.base_url, None)
        overlay = options.overlay and located(options.overlay, Path.cwd())
        self._files = {"spec": profile.spec or ""} | ({"overlay": overlay} if overlay else {})
        self._catalog = load_catalog(profile.but(overlay=overlay))
        title = " ".join(word for word in plain(self._catalog.title).split() if word not in _FILLER)
        self._api = options.name or next(iter(_NAME.findall(title)), "api")

    def run(self) -> None:
        options, interview, catalog = self._options, self._interview, self._catalog
        sample = run_async(live.read_sample(options.sample)) if options.sample else {}
        operations = Finder(catalog, interview).operations(expected=bool(options.sample))
        url = self._base_url()
        auth, variables = connection.credentials(
            self._api, catalog, options.secret_variables, interview, has_url=bool(url)
        )
        no_url = Noted(Disabled("https://api.example.com"), "Fill this in before the first call.")
        keys: dict[str, Json] = {"base_url": url or no_url, "auth": auth}
        result = None
        if operations is None:
            keys["operations"] = _listed(catalog)
        else:
            if fixed := connection.fixed_parameters(self._api, catalog, operations, interview):
                keys["parameters"] = fixed
            seen = self._read(operations, keys, url, variables)
            proposal = Proposal(catalog, operations, sample, seen or {}, interview)
            keys |= proposal.profile_keys()
            if seen is not None and options.sample and RECIPE not in proposal.switched_off:
                result = run_async(live.plan(self._text(keys), self._api, options.sample))
        if unknown := sorted(interview.given.keys() - interview.keys):
            known = ", ".join(dict.fromkeys(interview.keys))
            message = f"Nothing asks for {unknown[0]}. The keys are {known}."
            # What a person has typed is not thrown away, and an open `book` hides the other keys.
            if not (interview.ask or "book" in interview.open):
                raise UsageError("bad_answer", message)
            interview.notes.append(message)
        self._finish(self._text(keys, self._path.parent), variables, result)

    def _base_url(self) -> str | None:
        question = Question("base_url", "The spec names no server. At which URL does the API run?")
        spec = urlsplit(self._files["spec"])
        # By OpenAPI's rule, the server of a spec that names none is where the spec came from.
        origin = f"{spec.scheme}://{spec.netloc}" if spec.netloc else None
        known = self._options.base_url or self._catalog.base_url or origin
        url = self._interview.settle(question, known)
        if url and (fault := base_url_fault(url)):
            raise UsageError("bad_answer", f"base_url {fault}.")
        return url

    def _read(
        self, operations: Operations, keys: dict[str, Json], url: str | None, variables: list[str]
    ) -> dict[str, Seen] | None:
        """Read the API, or return None if it cannot be reached with what the user has given.

        A secret is sent only if the user names or types it, since the spec chooses the server.
        """
        interview, named = self._interview, self._options.secret_variables
        fixed = [name for values in keys.get("parameters", {}).values() for name in values]
        lacking = interview.open.keys() & {"base_url", "user", "client_id", *fixed}
        if lacking or not url:
            interview.notes.append(f"The API was not read without {min(lacking, default='a URL')}.")
            return None
        for variable in variables[len(named) :]:
            if not (interview.ask and (secret := _ask_secret(variable, url))):
                interview.notes.append("The API was not read. To have it read, give --secret-env.")
                return None
            os.environ[variable] = secret
        if not variables and (not self._options.sample or any(map(connection.looks_secret, fixed))):
            return None
        text = self._text(keys)
        return run_async(live.read_lists(text, self._api, url, operations.lists, interview.notes))

    def _advise(self, question: Question) -> str | None:
        try:
            return run_async(live.advice(question))
        except AlfredError as error:
            self._interview.advise = None
            self._interview.notes.append(f"Went on without the LLM. {error.message}")
            return None

    def _text(self, keys: dict[str, Json], folder: Path | None = None) -> str:
        """Return the profile. Files under `folder` get relative paths, so that both can move."""
        files = {
            key: os.path.relpath(at, folder) if folder and Path(at).is_relative_to(folder) else at
            for key, at in self._files.items()
        }
        comment = "Check this file with `alfred doctor`. Paths in it are relative to its folder."
        return yaml_text({"apis": Noted({self._api: files | keys}, comment)})

    def _finish(self, text: str, variables: list[str], result: Result | None) -> None:
        options, interview = self._options, self._interview
        if options.output != "-":
            _write(self._path, text, force=options.force)
        if options.as_json:
            written = None if options.output == "-" else str(self._path)
            record = {"api": self._api, "file": written, "profile": text}
            emit(
                record | _as_record(interview) | {"plan": result and result.model_dump(mode="json")}
            )
            return
        if result and options.output != "-":
            print_plan(result)
        questions.print_summary(interview)
        if options.output == "-":
            print(text, end="")
            return
        steps = [f"set {name}" for name in variables if name not in options.secret_variables]
        steps += ["answer what is open and add --force"] * bool(interview.open)
        is_ready = RECIPE in text and not interview.open
        steps += ['run `alfred run "book this" FILE`' if is_ready else "run `alfred doctor`"]
        print(printable(f"Wrote the profile {self._api} to {self._path}."))
        print(f"Next: {', '.join(steps)}.")


def _check(options: Options) -> None:
    if options.name is not None and not _NAME.fullmatch(options.name):
        raise UsageError("usage", "--name takes a letter, then letters, digits, - and _.")
    if "://" not in options.spec and not Path(options.spec).expanduser().exists():
        raise UsageError("usage", "There is no such spec file. A URL begins with https://.")
    if options.sample and not options.sample.exists():
        raise UsageError("usage", f"--sample: there is no file {options.sample}.")
    for variable in options.secret_variables:
        # It is not repeated, since it may be the secret itself.
        if not (_VARIABLE.fullmatch(variable) and os.environ.get(variable)):
            raise UsageError("usage", "--secret-env takes the name of a variable that is set.")
    for url in (urlsplit(at) for at in (options.spec, options.overlay) if at and "://" in at):
        if "@" in url.netloc or any(connection.looks_secret(n) for n, _ in parse_qsl(url.query)):
            message = "That URL would put a secret in the profile. Save the file and name that."
            raise UsageError("usage", message)


def _answers(options: Options) -> dict[str, str]:
    given: dict[str, str] = {}
    if path := options.answers_file:
        try:
            with path.open("rb") as file:
                data = file.read(MAX_ANSWER_BYTES + 1)
            if len(data) > MAX_ANSWER_BYTES:
                raise YamlError("the file is larger than 1 MB")
            raw = parse_yaml(data, unique_keys=True) or {}
        except (OSError, YamlError) as error:
            cause = getattr(error, "strerror", error)
            raise UsageError("bad_answer", f"Cannot read {path}: {cause}.") from error
        if not isinstance(raw, dict):
            raise UsageError("bad_answer", f"{path} must have one value for each key.")
        for key, value in raw.items():
            # As a number, the account 4400.10 would lose its last digit.
            if isinstance(value, dict | list | float):
                raise UsageError("bad_answer", f"{path}: give {key} one value, in quotes.")
            if value is not None:
                given[key] = str(value).lower() if isinstance(value, bool) else str(value)
    for answer in options.answers:
        key, has_value, value = answer.partition("=")
        if not has_value:
            raise UsageError("usage", "--set takes KEY=VALUE.")
        given[key.strip()] = value
    return {key: value.replace("\N{NO-BREAK SPACE}", " ").strip() for key, value in given.items()}


def _ask_secret(variable: str, url: str) -> str:
    say(f"Reading {url} takes its secret, which is not saved. Press Enter to go on without.")
    secret: str = typer.prompt(variable, "", show_default=False, hide_input=True, err=True)
    return secret.strip()


def _listed(catalog: Catalog) -> Noted:
    comment = (
        "Until operations are listed, you may use all of them from the command line, and none is "
        "offered over Kafka or in AgentDesk. `alfred operations` lists them."
    )
    return Noted(Disabled([summary.id for summary in catalog.summaries[:MAX_LISTED]]), comment)


def _as_record(interview: Interview) -> dict[str, Json]:
    asked = [
        {"key": q.key, "message": q.text, "choices": dict(islice(q.choices.items(), 500))}
        for q in interview.open.values()
    ]
    settled = {key: each._asdict() for key, each in interview.settled.items()}
    return {"settled": settled, "questions": asked, "notes": interview.notes}


def _exists(path: Path) -> UsageError:
    advice = "Replace it with --force, or print the profile with --output - and add it by hand."
    return UsageError("file_exists", f"{path} exists already. {advice}")


def _write(path: Path, text: str, *, force: bool) -> None:
    try:
        with path.open("w" if force else "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise UsageError("usage", f"Cannot write {path}: {error.strerror}.") from error
