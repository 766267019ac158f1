"""Encodes a call as an HTTP request. No I/O."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import quote, urlsplit

from alfred_executor.request import parameter_styles
from alfred_executor.request.bodies import File, encode_body
from alfred_executor.request.parameter_styles import Pair
from alfred_shared.contracts.base_model import Json
from alfred_shared.contracts.calls import Args, Endpoint, Location, Parameter
from alfred_shared.errors import Refused

Fixed = Mapping[Location, Mapping[str, Json]]

_VARIABLE = re.compile(r"\{([^{}]+)\}")
_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_PATH_SAFE = "/%:@!$&'()*+,;="
# These say where a request goes and where it ends, so no argument may set them.
_FRAMING = {"host", "content-length", "transfer-encoding", "connection", "upgrade", "expect", "te"}


@dataclass(frozen=True)
class HttpRequest:
    """A request without its base URL. The path, query and cookies are escaped already."""

    method: str
    path: str
    query: tuple[Pair, ...] = field(default=(), repr=False)
    headers: tuple[Pair, ...] = field(default=(), repr=False)
    cookies: tuple[Pair, ...] = field(default=(), repr=False)
    content: bytes = field(default=b"", repr=False)

    def setting(self, location: Location, name: str, value: str) -> Self:
        """Return a copy with this parameter, in place of any of the same name."""
        if location == "header":
            others = (pair for pair in self.headers if pair[0].lower() != name.lower())
            return replace(self, headers=(*others, _header(name, value)))
        if location == "cookie":
            return replace(
                self, cookies=_with(self.cookies, name, parameter_styles.cookie_escaped(value))
            )
        return replace(self, query=_with(self.query, name, parameter_styles.escaped(value)))

    def url(self, base_url: str) -> str:
        try:
            base = urlsplit(base_url.strip())
            usable = base.scheme in ("http", "https") and base.hostname and base.port != 0
        except ValueError:
            usable = False
        if not usable or "@" in base.netloc:
            message = "A base URL is http:// or https:// and a host, with no user or password."
            raise Refused("bad_base_url", message)
        path, _, fixed_query = self.path.partition("?")
        path = base.path.rstrip("/") + path if path else base.path
        pairs = (f"{name}={value}" for name, value in self.query)
        query = "&".join(filter(None, (base.query, fixed_query, *pairs)))
        return f"{base.scheme}://{base.netloc}{path}{'?' if query else ''}{query}"

    def all_headers(self) -> list[Pair]:
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies)
        return [*self.headers, ("Cookie", cookies)] if cookies else list(self.headers)


def encode(endpoint: Endpoint, args: Args, fixed: Fixed, files: Mapping[str, File]) -> HttpRequest:
    """Encode the call, or raise `Refused` if it cannot be sent. `fixed` wins over `args`."""
    try:
        return _encode(endpoint, args, fixed, files)
    except (ValueError, TypeError, RecursionError) as error:
        message = "An argument cannot be encoded: it is not finite, not Unicode or nested too deep."
        raise Refused("invalid_arguments", message) from error


def _encode(endpoint: Endpoint, args: Args, fixed: Fixed, files: Mapping[str, File]) -> HttpRequest:
    def given(location: Location) -> Iterator[tuple[Parameter, Json]]:
        for name, value in {**getattr(args, location), **fixed.get(location, {})}.items():
            if value is not None:
                yield _parameter(endpoint, location, name), value

    media_type, content = encode_body(endpoint, args.body, files)
    headers = {"Accept": endpoint.accept or "application/json, */*;q=0.5", "User-Agent": "alfred"}
    pairs = [
        *headers.items(),
        *((p.name, parameter_styles.in_header(p, v)) for p, v in given("header")),
    ]
    if media_type:
        pairs.append(("Content-Type", media_type))
    return HttpRequest(
        method=endpoint.method.upper(),
        path=_path(
            endpoint.path, {p.name: parameter_styles.in_path(p, v) for p, v in given("path")}
        ),
        query=tuple(pair for p, v in given("query") for pair in parameter_styles.in_query(p, v)),
        headers=tuple({name.lower(): _header(name, value) for name, value in pairs}.values()),
        cookies=tuple(
            pair for p, v in given("cookie") for pair in parameter_styles.in_cookie(p, v)
        ),
        content=content,
    )


def _parameter(endpoint: Endpoint, location: Location, name: str) -> Parameter:
    for parameter in endpoint.parameters:
        if parameter.location == location and parameter.name == name:
            return parameter
    form = location in ("query", "cookie")
    return Parameter(name=name, location=location, style="form" if form else "simple", explode=form)


def _path(template: str, values: Mapping[str, str]) -> str:
    # Specs add a fragment or a query to a path to tell apart operations that share it.
    pieces = _VARIABLE.split("/" + template.partition("#")[0].removeprefix("/"))
    for name in pieces[1::2]:
        if not values.get(name):
            raise Refused("invalid_arguments", f"The path parameter {name} needs a value.")
    path = "".join(
        values[piece] if index % 2 else quote(piece, safe=_PATH_SAFE + "?")
        for index, piece in enumerate(pieces)
    )
    # Some servers decode an escaped slash before they resolve dots, so look behind those too.
    if {".", ".."} & set(re.split("/|%2F|%5C", path.partition("?")[0])):
        raise Refused("invalid_arguments", "A path parameter must not be or contain . or .. alone.")
    return path


def _header(name: str, value: str) -> Pair:
    if not _TOKEN.fullmatch(name) or name.lower() in _FRAMING:
        raise Refused("invalid_arguments", f"The header {name[:60]!r} cannot be set.")
    if _CONTROL.search(value):
        raise Refused("invalid_arguments", f"The header {name} must be one line of text.")
    return name, value.encode().strip().decode()


def _with(pairs: Iterable[Pair], name: str, value: str) -> tuple[Pair, ...]:
    name = parameter_styles.escaped(name)
    return (*(pair for pair in pairs if pair[0] != name), (name, value))
