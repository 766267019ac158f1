"""Proposes how to reach an API: its credentials, by name only, and the parameters of every call."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from alfred.connect.doctypes.operations import Operations
from alfred.connect.interview import Interview, Question
from alfred.connect.listings import members, specimen
from alfred.connect.yaml_text import Disabled, Noted
from alfred_operator.catalog import Catalog, Operation, Security
from alfred_operator.catalog.parameters import path_placeholders
from alfred_operator.routing.operation_terms import view_of
from alfred_shared.concepts import Terms, terms_of
from alfred_shared.config.checks import base_url_fault
from alfred_shared.config.profiles import Profile
from alfred_shared.config.secret_parameters import find_secret_parameters
from alfred_shared.contracts.base_model import Json
from alfred_shared.errors import Refused
from alfred_shared.schema import pointers
from alfred_shared.schema.view import SchemaView
from alfred_shared.text.normalise import compact, plain

_SAMPLED = 30
_SECRETS = {
    "bearer": "TOKEN",
    "api_key": "KEY",
    "basic": "LOGIN",
    "oauth2": "SECRET",
    "login": "PASSWORD",
}
_REFRESH = terms_of("refresh token")


def variable_name(api: str, suffix: str) -> str:
    return "_".join(dict.fromkeys(plain(f"{api} {suffix}").upper().split()))


def credentials(
    api: str, catalog: Catalog, variables: Sequence[str], interview: Interview, *, has_url: bool
) -> tuple[Noted, list[str]]:
    """Return the profile's `auth` and the variables that it names, beginning with `variables`."""
    comment = "Secrets are named here, by variable or file, and never written here."
    needed = _usual_security(catalog)
    if not (needed or variables):
        example = {"type": "bearer", "secret": {"env": variable_name(api, "TOKEN")}}
        return Noted(Disabled(example), f"{comment} The spec declares no way to sign in."), []
    entries, names = [], list(variables)
    for number, security in enumerate(needed or [None]):
        entry = _credential(security, catalog, interview, has_url)
        suffix = _SECRETS[entry["type"]] + (f" {number + 1}" if number else "")
        names += [variable_name(api, suffix)] if number >= len(names) else []
        secret: Json = {"env": names[number]}
        if entry["type"] == "basic":
            secret = Noted(secret, "The variable holds user:password.")
        elif security and (security.scheme.type, entry["type"]) == ("oauth2", "bearer"):
            advice = "To have it refreshed, use type: oauth2 with client_id and token_url."
            secret = Noted(secret, f"An access token. {advice}")
        is_ambiguous = security and len(catalog.security) > 1
        scheme = {"scheme": security.scheme.name} if security and is_ambiguous else {}
        entries.append({"type": entry["type"], "secret": secret} | scheme | entry)
    return Noted(entries[0] if len(entries) == 1 else entries, comment), names[: len(entries)]


def _credential(
    security: Security | None, catalog: Catalog, interview: Interview, has_url: bool
) -> dict[str, Json]:
    kind = security.scheme.type if security else "bearer"
    if security and security.token_url and not base_url_fault(security.token_url):
        client = interview.settle(Question("client_id", "What is your OAuth client's id?"))
        return {
            "type": "oauth2",
            "client_id": client or "your-client-id",
            "token_url": security.token_url,
        }
    if kind in ("api_key", "basic"):
        return {"type": kind}
    login = _login(catalog, interview) if has_url else None
    return {"type": "login", "login": login} if login else {"type": "bearer"}


def _login(catalog: Catalog, interview: Interview) -> dict[str, Json] | None:
    """Return the API's own login, if it has one that takes a user and a password."""
    posts = [s for s in catalog.summaries if s.method == "POST" and not path_placeholders(s.path)]
    logins = [s for s in posts if any("password" in terms_of(n) for n in s.body_properties)]
    logins = [s for s in logins if all("login" in t.concepts for t in view_of(s).head)]
    for operation, names in _bodies(catalog, (s.id for s in logins)):
        secret = [name for name in names if terms_of(name) == {"password"}]
        if len(names) != 2 or len(secret) != 1:
            continue
        choices = {"login": f"A password, sent to {operation.endpoint.path}", "bearer": "A token"}
        question = Question("auth", "What is the secret?", choices, closed=True)
        if interview.settle(question, "login") != "login":
            return None
        (user,) = set(names) - set(secret)
        who = interview.settle(Question("user", f"With which {user} does Alfred sign in?"))
        login = _token_call(operation, {user: who or "your-user", secret[0]: "{secret}"})
        reply = specimen(catalog.reply_schema(operation.endpoint.operation_id))
        tokens = [at for at, _ in members(reply) if at and _last(at) & {"token", "jwt"}]
        token = next((at for at in tokens if not _last(at) >= _REFRESH), "/access_token")
        login |= {} if token == "/access_token" else {"token": token}
        renewing = (s.id for s in posts if _REFRESH in map(terms_of, s.body_properties))
        for refresh, takes in _bodies(catalog, renewing):
            if list(map(terms_of, takes)) == [_REFRESH] and _REFRESH & _last(refresh.endpoint.path):
                login.setdefault("refresh", _token_call(refresh, {takes[0]: "{refresh_token}"}))
        return login
    return None


def _last(pointer: str) -> Terms:
    return terms_of(pointers.split(pointer)[-1])


def _bodies(catalog: Catalog, ids: Iterable[str]) -> Iterable[tuple[Operation, list[str]]]:
    for name in ids:
        with suppress(Refused):
            operation = catalog.operation(name)
            body = SchemaView(operation.schemas.get("body", {}))
            yield operation, list(body.required or body.properties)


def _token_call(operation: Operation, body: dict[str, str]) -> dict[str, Json]:
    is_form = "form" in (operation.endpoint.media_type or "")
    return {"url": operation.endpoint.path, "body": body} | ({"form": True} if is_form else {})


def _usual_security(catalog: Catalog) -> list[Security]:
    """Return the schemes that most of the first operations accept, else the first declared."""
    accepted: Counter[tuple[str, ...]] = Counter()
    for summary in catalog.summaries[:_SAMPLED]:
        with suppress(Refused):
            alternatives = catalog.operation(summary.id).endpoint.security
            accepted.update(tuple(s.name for s in schemes) for schemes in alternatives if schemes)
    if not accepted:
        return list(catalog.security[:1])
    return [each for each in catalog.security if each.scheme.name in accepted.most_common(1)[0][0]]


def looks_secret(name: str) -> bool:
    return bool(find_secret_parameters(Profile(spec="", parameters={"query": {name: ""}})))


def fixed_parameters(
    api: str, catalog: Catalog, operations: Operations, interview: Interview
) -> dict[str, dict[str, Json]]:
    """Return the parameters that the booking requires, such as a tenant's id, by location."""
    operation = operations.book.operation
    supplied = {operation.endpoint.idempotency_header}
    supplied.update(each.scheme.parameter for each in catalog.security)
    fixed: dict[str, dict[str, Json]] = {}
    for part, schema in operation.schemas.items():
        shape = SchemaView(schema)
        for name in shape.required if part != "body" else ():
            is_supplied = compact(name) in (compact(each) for each in supplied if each)
            if is_supplied or terms_of(name) & {"seller", "party"}:  # That differs by invoice.
                continue
            member, value = shape.properties[name], None
            if not looks_secret(name):
                stated = member.choices[0] if member.fixed else member.keywords.get("default")
                text = f"What is your {name}? {member.description}".strip()
                value = interview.settle(Question(name, text), stated and str(stated))
            fixed.setdefault(part, {})[name] = value or f"${{{variable_name(api, name)}}}"
    return fixed
