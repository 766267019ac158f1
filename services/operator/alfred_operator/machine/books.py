"""Identifies the set of books that a profile writes to, whatever its connection details."""

from collections.abc import Collection
from urllib.parse import urlsplit

from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.base_model import Model
from alfred_shared.doctypes.trade.fingerprint import Likeness, short_hash
from alfred_shared.text.normalise import words_of

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_TENANT_STEMS = (
    "tenant", "org", "compan", "account", "realm", "mandant", "business", "division", "workspace",
    "database", "entity", "administration", "subsidiar", "ledger", "firm",
)  # fmt: skip
_IDENTIFIERS = frozenset({"id", "key", "token", "code", "db", "site", "shop", "store", "client"})
_LOGIN = {"secret", "refresh_token", "username", "client_id"}
_INCIDENTAL = frozenset(
    {"accept", "agent", "version", "minorversion", "trace", "request", "correlation", "language"}
    | {"locale", "cache", "prefer", "encoding", "format"}
)


class Books(Model):
    api: str
    address: str
    parameters: dict[str, str] = {}
    """A hash of each fixed parameter that may select a tenant, by its name in words."""
    login: str = ""
    """A hash of where the credentials come from, since a token alone may select a tenant."""


def books_of(api: str, target: str, profile: Profile) -> Books:
    parameters = {
        " ".join(words_of(name)) or name: short_hash([str(value)])
        for values in profile.parameters.values()
        for name, value in values.items()
        if _INCIDENTAL.isdisjoint(words_of(name))
    }
    logins = [c.model_dump(include=_LOGIN, exclude_none=True) for c in profile.auth]
    address = short_hash(_address(target) or api)
    return Books(api=api, address=address, parameters=parameters, login=short_hash(logins))


def same_books(own: Books, other: Books, configured: Collection[str]) -> Likeness:
    """Return `new` for other books, and `suspect` where the profiles do not settle it."""
    shared = own.parameters.keys() & other.parameters.keys()
    changed = [name for name in shared if own.parameters[name] != other.parameters[name]]
    if any(map(_names_tenant, changed)):
        return "new"
    if changed or own.address != other.address:
        # Two profiles side by side are meant to differ. One that was edited may only have moved.
        side_by_side = own.api != other.api and other.api in configured
        return "new" if side_by_side and own.address != other.address else "suspect"
    added = own.parameters.keys() ^ other.parameters.keys()
    selects = any(_names_tenant(name) or _IDENTIFIERS & set(name.split()) for name in added)
    other_login = own.login and other.login and own.login != other.login
    return "suspect" if selects or other_login or (added and own.api != other.api) else "same"


def _names_tenant(name: str) -> bool:
    return any(word.startswith(_TENANT_STEMS) for word in name.split())


def _address(url: str) -> str:
    parts = urlsplit(url)
    place = parts.netloc.rpartition("@")[2].lower().removesuffix(":80").removesuffix(":443")
    for name in LOOPBACK:
        if place == name or place.startswith(f"{name}:"):
            place = LOOPBACK[0] + place.removeprefix(name)
    return place + parts.path.rstrip("/")
