"""The starting profile that `alfred init` writes."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from alfred.actions.select_api import chosen_profile
from alfred.terminal.output import emit
from alfred_operator.catalog import Catalog, Security, load_catalog
from alfred_shared.config.checks import base_url_fault
from alfred_shared.config.loader import DEFAULT_FILE
from alfred_shared.config.profiles import Config
from alfred_shared.config.settings import load_settings
from alfred_shared.errors import Refused, UsageError
from alfred_shared.text.normalise import plain

MAX_LISTED = 30
MAX_COMMENT = 60

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_HINTS = """
    # Parameters that go with every call.
    # parameters:
    #   header: {X-Tenant: "${TENANT_ID}"}

    # The names under which invoices may be addressed to you.
    # company: [Example GmbH]

    # How dates and numbers are read where a document leaves it open.
    # locale: de_DE

    # rate_limit: {calls: 60, seconds: 60}
    # timeout: 30
"""


def write_starter(
    spec: str, name: str | None, base_url: str | None, output: str | None, *, as_json: bool
) -> None:
    if name is not None and not _NAME.fullmatch(name):
        raise UsageError("usage", "--name takes a letter, then letters, digits, - and _.")
    _, profile = chosen_profile(Config(), spec, base_url, None)
    catalog = load_catalog(profile)
    api = name or next(iter(_NAME.findall(_without_filler(catalog.title))), "api")
    path = Path(output or load_settings().config or DEFAULT_FILE).expanduser().absolute()
    url = base_url or catalog.base_url
    text = "\n".join(_lines(api, _spec_from(path.parent, profile.spec or ""), url, catalog))
    if output != "-":
        _create(path, text)
    if as_json:
        emit({"api": api, "file": None if output == "-" else str(path), "profile": text})
    elif output == "-":
        print(text, end="")
    else:
        steps = [] if url else ["fill in base_url"]
        steps += [f"set {v}" for v in re.findall(r"^ +secret: \{env: (\w+)\}", text, re.MULTILINE)]
        print(f"Wrote the profile {api} to {path}.")
        print(f"Next: {', '.join([*steps, 'run `alfred doctor`'])}.")


def _without_filler(title: str) -> str:
    return " ".join(w for w in plain(title).split() if w not in ("the", "swagger", "openapi"))


def _spec_from(folder: Path, spec: str) -> str:
    """Return the spec's path, relative if under the profile's folder so that both can move."""
    return os.path.relpath(spec, folder) if Path(spec).is_relative_to(folder) else spec


def _create(path: Path, text: str) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        message = f"{path} exists already. Print the profile with --output - and add it by hand."
        raise UsageError("file_exists", message) from None
    except OSError as error:
        raise UsageError("usage", f"Cannot write {path}: {error.strerror}.") from error


def _quoted(text: str) -> str:
    """Quote text from the spec as a single YAML string."""
    if _NAME.fullmatch(text) and text.lower() not in ("true", "false", "null"):
        return text
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)


def _comment(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:MAX_COMMENT]


def _lines(api: str, spec: str, url: str | None, catalog: Catalog) -> Iterator[str]:
    yield "# Check this file with `alfred doctor`. Paths in it are relative to its folder."
    yield "apis:"
    yield f"  {api}:"
    yield f"    spec: {_quoted(spec)}"
    if url:
        yield f"    base_url: {_quoted(url)}"
    else:
        yield "    # The spec names no server. Fill this in before the first call."
        yield "    # base_url: https://api.example.com"
    yield ""
    yield from _auth(api.upper().replace("-", "_"), catalog)
    yield ""
    yield "    # Until operations are listed, you may use all of them from the command line,"
    yield "    # and none is offered over Kafka or in AgentDesk. `alfred operations` lists them."
    yield "    # operations:"
    for summary in catalog.summaries[:MAX_LISTED]:
        about = _comment(summary.summary or f"{summary.method} {summary.path}")
        yield f"    #   {_quoted(summary.id)}:  # {about}"
    yield _HINTS


def _auth(prefix: str, catalog: Catalog) -> Iterator[str]:
    yield "    # Secrets are named here, by variable or file, and never written here."
    if not (needed := _usual_security(catalog)):
        yield "    # The spec declares no way to sign in."
        yield f"    # auth: {{type: bearer, secret: {{env: {prefix}_TOKEN}}}}"
        return
    yield "    auth:"
    for number, security in enumerate(needed, 1):
        scheme, token_url = security.scheme, security.token_url
        has_flow = token_url is not None and not base_url_fault(token_url)
        kind = "bearer" if scheme.type == "oauth2" and not has_flow else scheme.type
        word = {"bearer": "TOKEN", "api_key": "KEY", "basic": "LOGIN", "oauth2": "SECRET"}[kind]
        yield f"      - type: {kind}"
        yield f"        secret: {{env: {prefix}_{word}{f'_{number}' if number > 1 else ''}}}"
        if len(catalog.security) > 1:
            yield f"        scheme: {_quoted(scheme.name)}"
        if kind == "basic":
            yield "        # The variable holds user:password."
        elif kind == "oauth2":
            yield "        client_id: your-client-id"
            yield f"        token_url: {_quoted(token_url or '')}"
        elif scheme.type == "oauth2":
            yield "        # An access token. To have it refreshed, use type: oauth2 with"
            yield "        # client_id, token_url and refresh_token."


def _usual_security(catalog: Catalog) -> list[Security]:
    """Return the schemes that most of the first operations accept, else the first declared."""
    accepted: Counter[tuple[str, ...]] = Counter()
    for summary in catalog.summaries[:MAX_LISTED]:
        with suppress(Refused):
            alternatives = catalog.operation(summary.id).endpoint.security
            accepted.update(tuple(s.name for s in schemes) for schemes in alternatives if schemes)
    if not accepted:
        return list(catalog.security[:1])
    return [each for each in catalog.security if each.scheme.name in accepted.most_common(1)[0][0]]
