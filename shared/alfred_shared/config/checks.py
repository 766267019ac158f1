"""Checks a configuration for the mistakes that need neither its schema nor a spec to find."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from alfred_shared.config.coding_checks import coding_faults
from alfred_shared.config.credentials import Credential, LoginCall
from alfred_shared.config.intake import event_source
from alfred_shared.config.profiles import Config, Lookup, Profile, RecipeCall, ValueRule

Faults = Iterator[tuple[str, str]]
"""Pairs of a wrong key and its fault."""

_PARAMETER_POINTER = re.compile(r"/@(path|query|header|cookie)/.+")
_LOOPBACK_URL = re.compile(r"http://(localhost|127\.0\.0\.1):[1-9]\d{0,4}(/[^?#\s]*)?")
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def config_faults(config: Config) -> Faults:
    for name, profile in config.apis.items():
        if not name or name.startswith("~"):
            yield f"apis.{name}", "an API's name cannot be empty or begin with ~"
        for key, fault in _profile_faults(profile):
            yield f"apis.{name}.{key}", fault
    rules = [rule for profile in config.apis.values() for rule in profile.documents]
    for name, post in config.intake.items():
        origin = event_source(name)
        if not any(
            fnmatchcase(origin, r.source) and fnmatchcase(post.event_type, r.type) for r in rules
        ):
            yield f"intake.{name}", f"no profile has a documents rule for the source {origin}"
    for index, source in enumerate(config.document_sources):
        if not source:
            yield f"document_sources.{index}", "is empty"


def base_url_fault(url: str) -> str | None:
    """Return why `url` is unusable, without repeating it, as it may hold a password."""
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018 - reading it checks it
    except ValueError:
        return "is not a valid URL"
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return "must begin with http:// or https:// and name a host"
    if "@" in parts.netloc:
        return "must not hold credentials; name them under auth"
    if re.search(r"[\s\x00-\x1f?#{}]", url):
        return "must not hold spaces, a query, a fragment or a {placeholder}"
    return None


def _profile_faults(profile: Profile) -> Faults:
    if profile.base_url is not None and (fault := base_url_fault(profile.base_url)):
        yield "base_url", fault
    if profile.locale is not None and not _is_locale(profile.locale):
        yield "locale", f"{profile.locale!r} is not a locale such as de_DE or en_US"
    if profile.tools and profile.overlay:
        yield "overlay", "applies to a spec, not to tools"
    for name in profile.secret_parameters:
        if not any(name in values for values in profile.parameters.values()):
            yield "secret_parameters", "each must be a name under parameters"
    for index, credential in enumerate(profile.auth):
        yield from _credential_faults(f"auth.{index}", credential)
    for name, lookup in profile.lookups.items():
        yield from _lookup_faults(f"lookups.{name}", lookup)
        for other in sorted(lookup.depends_on - (profile.lookups.keys() - {name})):
            yield f"lookups.{name}.args", f"there is no other look-up named {other!r}"
    calls = [call for recipe in profile.recipes.values() for call in recipe.calls]
    for operation, rules in profile.values.items():
        each = next((c.each for c in calls if c.operation == operation and c.each), None)
        call = RecipeCall(name=operation, operation=operation, values=rules, each=each)
        yield from _rules_faults(f"values.{operation}", call, profile, earlier={})
    yield from _recipe_faults(profile)
    yield from _policy_faults(profile)
    yield from _check_faults(profile)
    yield from _trigger_faults(profile)
    yield from coding_faults(profile)


def _is_locale(name: str) -> bool:
    from babel import Locale, UnknownLocaleError

    try:
        Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return False
    return True


def _credential_faults(key: str, credential: Credential) -> Faults:
    secrets = {"secret": credential.secret, "refresh_token": credential.refresh_token}
    for name, secret in secrets.items():
        if secret and secret.env is not None and not _VARIABLE_NAME.fullmatch(secret.env):
            yield f"{key}.{name}.env", "must be a variable's name, without $, and not its value"
    for name in ("token_url", "authorize_url"):
        yield from _url_faults(f"{key}.{name}", getattr(credential, name))
    if credential.redirect_uri and not _LOOPBACK_URL.fullmatch(credential.redirect_uri):
        yield f"{key}.redirect_uri", "must be http://localhost:PORT/… or http://127.0.0.1:PORT/…"
    if credential.login:
        yield from _login_faults(f"{key}.login", credential.login)


def _url_faults(key: str, url: str | None) -> Faults:
    if url is not None and (fault := base_url_fault(url.partition("?")[0])):
        yield key, "is a path, so the profile needs a base_url" if url[:1] == "/" else fault


def _login_faults(key: str, login: LoginCall) -> Faults:
    calls = ((key, login, "{secret}"), (f"{key}.refresh", login.refresh, "{refresh_token}"))
    for at, call, placeholder in calls:
        if call:
            yield from _url_faults(f"{at}.url", call.url)
            if placeholder not in call.model_dump_json(include={"body", "header"}):
                yield at, f'needs "{placeholder}", in quotes, in its body or header'
    for name in ("token", "refresh_token", "expires_in"):
        yield from _pointer_faults(f"{key}.{name}", getattr(login, name))


def _pointer_faults(key: str, pointer: str | None) -> Faults:
    if pointer and not pointer.startswith("/"):
        yield key, "a JSON pointer begins with /"


def _lookup_faults(key: str, lookup: Lookup) -> Faults:
    for name in ("items", "id", "name"):
        yield from _pointer_faults(f"{key}.{name}", getattr(lookup, name))
    for pointer in lookup.also:
        yield from _pointer_faults(f"{key}.also", pointer)
    if len({field.partition("/")[0] for field in lookup.fields if "/*/" in field}) > 1:
        yield key, "its columns must be of one table"
    if lookup.paging:
        yield from _pointer_faults(f"{key}.paging.cursor", lookup.paging.cursor)
    if lookup.create:
        yield from _pointer_faults(f"{key}.create.id", lookup.create.id)


def _recipe_faults(profile: Profile) -> Faults:
    for name, recipe in profile.recipes.items():
        if name in (profile.operations or ()):
            yield f"recipes.{name}", "is also listed under operations; a recipe is offered as it is"
        if all(call.optional for call in recipe.calls):
            yield f"recipes.{name}.calls", "at least one call must not be optional"
        earlier: dict[str, RecipeCall] = {}
        for index, call in enumerate(recipe.calls):
            key = f"recipes.{name}.calls.{index}"
            if call.name in earlier or not call.name or "/" in call.name:
                yield f"{key}.name", "each call needs a name of its own, without /"
            yield from _rules_faults(f"{key}.values", call, profile, earlier)
            yield from _expression_faults(f"{key}.when", call.when, profile, "doc")
            yield from _expression_faults(f"{key}.expect", call.expect, profile, "doc", "reply")
            if call.each is not None and not _is_table(call.each, profile):
                yield f"{key}.each", f"{call.each!r} is not a known table; declare it under fields"
            if call.each and profile.policy(call.operation).confirm:
                yield (
                    f"{key}.each",
                    "the operation's confirm look-up cannot tell one row from another",
                )
            earlier[call.name] = call


def _is_table(name: str, profile: Profile) -> bool:
    from alfred_shared.config.expression_checks import known_fields

    return any(f.name == name and f.type == "table" for f in known_fields(profile).values())


def _expression_faults(key: str, text: str | None, profile: Profile, *variables: str) -> Faults:
    if text is not None:
        from alfred_shared.config.expression_checks import expression_faults

        yield from ((key, fault) for fault in expression_faults(text, profile, variables))


def _rules_faults(
    under: str, call: RecipeCall, profile: Profile, earlier: Mapping[str, RecipeCall]
) -> Faults:
    for pointer, rule in call.values.items():
        in_rows = call.each is not None or "*" in pointer.split("/")
        key = f"{under}.{pointer}"
        yield from _pointer_faults(key, pointer)
        if pointer.startswith(("/@path", "/@query", "/@header", "/@cookie")) and not (
            _PARAMETER_POINTER.fullmatch(pointer)
        ):
            yield key, "a parameter is /@path/NAME, /@query/NAME, /@header/NAME or /@cookie/NAME"
        lookup = profile.lookups.get(rule.lookup or "")
        is_optional = lookup is not None and lookup.optional
        # A formula may stand in where an optional look-up finds nothing.
        if conflict := _conflict(rule.but(formula=None) if is_optional else rule):
            yield key, f"{' and '.join(conflict)} cannot be combined"
        if rule.lookup is not None and rule.lookup not in profile.lookups:
            yield f"{key}.lookup", f"there is no look-up named {rule.lookup!r}"
        elif lookup and lookup.depends_on and not is_optional:
            yield (
                f"{key}.lookup",
                "a look-up with {lookup:NAME} in its args can only confirm, or be optional",
            )
        elif lookup and lookup.table and not in_rows:
            yield f"{key}.lookup", "a look-up by a column needs * in the pointer, or each"
        if rule.reply is not None and (fault := _reply_fault(rule.reply, call, earlier)):
            yield f"{key}.reply", fault
        if rule.sends_file and call.each:
            yield f"{key}.document", "a call for each row cannot carry the document"
        variables = ("doc", "line") if in_rows else ("doc",)
        yield from _expression_faults(f"{key}.formula", rule.formula, profile, *variables)


def _reply_fault(link: str, call: RecipeCall, earlier: Mapping[str, RecipeCall]) -> str | None:
    name = link.partition("/")[0]
    if (source := earlier.get(name)) is None:
        return f"{name!r} is not an earlier call of the same recipe"
    if source.each not in (None, call.each):
        return f"{name} has a reply for each row, so this call needs the same each"
    if source.when not in (None, call.when):
        return f"{name} may be left out, so this call needs the same when"
    if source.optional and not call.optional:
        return f"{name} may fail, so this call must be optional too"
    if re.search("^[^/]*/@header/[^/]*/(?!id$)", link):
        return "only /id can follow a header's name"
    return None


def _conflict(rule: ValueRule) -> list[str]:
    def given(*names: str) -> list[str]:
        return [name for name in names if getattr(rule, name) not in (None, False)]

    sources = ["value"] if "value" in rule.model_fields_set else []
    sources += given("field", "formula", "lookup", "reply", "document", "omit")
    if sources and sources not in (["field"], ["formula"]):
        sources += given("table")
    if rule.omit:
        sources += given("required", "unit", "format")
    return sources if len(sources) > 1 else []


def _policy_faults(profile: Profile) -> Faults:
    for name, policy in (profile.operations or {}).items():
        if policy.confirm is not None and policy.confirm not in profile.lookups:
            yield f"operations.{name}.confirm", f"there is no look-up named {policy.confirm!r}"
        if policy.confirm_refusals and policy.confirm is None:
            yield f"operations.{name}.confirm_refusals", "needs a confirm look-up"
        if policy.success:
            yield from _pointer_faults(f"operations.{name}.success.pointer", policy.success.pointer)


def _check_faults(profile: Profile) -> Faults:
    called = {call.operation for recipe in profile.recipes.values() for call in recipe.calls}
    for route, checks in profile.checks.items():
        if profile.operations and route not in {*profile.operations, *profile.recipes, *called}:
            yield f"checks.{route}", "is not under operations or recipes"
        for name, check in checks.declared.items():
            key = f"checks.{route}.{name}"
            if check.lookup not in profile.lookups:
                yield f"{key}.lookup", f"there is no look-up named {check.lookup!r}"
            for fact, pointer in check.pointers.items():
                yield from _pointer_faults(f"{key}.{fact}", pointer)


def _trigger_faults(profile: Profile) -> Faults:
    offered = {*profile.recipes, *(profile.operations or ())}
    for index, rule in enumerate(profile.auto_approve):
        key = f"auto_approve.{index}"
        if rule.max_amount is not None and rule.currency is None:
            yield f"{key}.currency", "max_amount needs a currency"
        if rule.currency is not None and not re.fullmatch("[A-Z]{3}", rule.currency):
            yield f"{key}.currency", "must be an ISO 4217 code such as EUR"
        for name in rule.operations:
            if profile.operations is not None and name not in offered:
                yield f"{key}.operations", f"{name!r} is not under operations or recipes"
    for index, trigger in enumerate(profile.documents):
        if trigger.operation not in offered:
            fault = f"{trigger.operation!r} is not under operations or recipes"
            yield f"documents.{index}.operation", fault
