"""`alfred users`: the people who may sign in to AgentDesk, and their API tokens."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from alfred.options import AsJson, run_async
from alfred.terminal.output import emit, printable, say
from alfred_shared.errors import Refused, UsageError

if TYPE_CHECKING:
    from alfred_gateway.accounts import Accounts, User
    from alfred_gateway.logins import Login, Logins

T = TypeVar("T")

DAY = 24 * 3600

app = typer.Typer()
users = typer.Typer(help="Manage AgentDesk's users and API tokens.", no_args_is_help=True)
app.add_typer(users, name="users")

Name = Annotated[str, typer.Argument(metavar="NAME")]
FromStdin = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password in place of generating one.")
]


@users.command()
def add(
    name: Name,
    role: Annotated[
        list[str] | None, typer.Option(help="admin, approver, or a role that a profile names.")
    ] = None,
    password_stdin: FromStdin = False,
    as_json: AsJson = False,
) -> None:
    """Add a user, and print a generated password once."""
    secret = _password(password_stdin)
    user = _run(lambda accounts, _: accounts.add(name, secret, role or ()))
    _show_user(user, as_json, None if password_stdin else secret)
    _point_out_unknown(user.roles)


@users.command("list")
def list_users(as_json: AsJson = False) -> None:
    """List the users with their roles."""
    found = _run(lambda accounts, _: accounts.users())
    for user in found:
        _show_user(user, as_json)
    if not found and not as_json:
        print("There are no users. Add one with `alfred users add NAME`.")


@users.command()
def roles(
    name: Name,
    granted: Annotated[list[str] | None, typer.Argument(metavar="[ROLE]...")] = None,
    none: Annotated[bool, typer.Option("--none", help="Take all roles away.")] = False,
    as_json: AsJson = False,
) -> None:
    """Replace a user's roles, or show them. Open sessions follow at once."""
    if granted or none:
        _show_user(_run(lambda accounts, _: accounts.set_roles(name, granted or ())), as_json)
        _point_out_unknown(granted or ())
    else:
        _show_user(_run(lambda accounts, _: accounts.user(name)), as_json)


@users.command()
def password(name: Name, password_stdin: FromStdin = False, as_json: AsJson = False) -> None:
    """Give a user a new password, and end their sessions."""
    secret = _password(password_stdin)
    user = _run(lambda accounts, _: accounts.set_password(name, secret))
    _show_user(user, as_json, None if password_stdin else secret)


@users.command()
def disable(name: Name, as_json: AsJson = False) -> None:
    """End a user's sessions and refuse their password and tokens."""
    _show_user(_run(lambda accounts, _: accounts.disable(name)), as_json)


@users.command()
def enable(name: Name, as_json: AsJson = False) -> None:
    """Let a disabled user in again."""
    _show_user(_run(lambda accounts, _: accounts.enable(name)), as_json)


@users.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Delete a user's password, tokens and chats. Their runs stay, and so the name stays taken."""
    user = _run(lambda accounts, _: accounts.remove(name))
    _show({"name": user.name, "state": "removed"}, f"Removed {user.name}.", as_json)


@users.command()
def token(
    name: Name,
    label: Annotated[str, typer.Option(help="What the token is for.")] = "",
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long it lasts.")] = 90,
    mcp: Annotated[
        bool, typer.Option("--mcp", help="For an assistant: it cannot approve.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make an API token that acts as the user, and print it once."""
    from alfred_gateway.logins import login_id

    async def issue(accounts: "Accounts", logins: "Logins") -> str:
        user = await accounts.user(name)
        return await logins.issue("token", user.name, days * DAY, label, mcp=mcp)

    secret = _run(issue)
    _show({"id": login_id(secret), "token": secret}, secret, as_json)


@users.command()
def tokens(name: Name, as_json: AsJson = False) -> None:
    """List a user's API tokens and sessions."""

    async def find(accounts: "Accounts", logins: "Logins") -> list["Login"]:
        return await logins.of((await accounts.user(name)).name)

    for login in _run(find):
        until = datetime.fromtimestamp(login.expires_at, UTC)
        line = f"{login.id}  {login.kind:7}  until {until:%Y-%m-%d %H:%M} UTC  {login.label}"
        _show(login.model_dump(), line, as_json)


@users.command()
def revoke(
    name: Name,
    login: Annotated[str, typer.Argument(metavar="ID", help="From `tokens`, or `all`.")],
    as_json: AsJson = False,
) -> None:
    """End one of a user's tokens or sessions, or all of them."""

    async def end(accounts: "Accounts", logins: "Logins") -> int:
        user = await accounts.user(name)
        return await logins.revoke(user.name, None if login == "all" else login)

    count = _run(end)
    if not count and login != "all":
        raise Refused("unknown_token", f"{name} has no token or session {login!r}.")
    _show({"revoked": count}, f"Revoked {count}.", as_json)


def _run(work: Callable[["Accounts", "Logins"], Awaitable[T]]) -> T:
    from alfred_gateway.accounts import Accounts
    from alfred_gateway.logins import Logins
    from alfred_shared.config.settings import load_settings
    from alfred_shared.storage.database import open_database

    async def connected() -> T:
        async with open_database(load_settings()) as database:
            return await work(Accounts(database), Logins(database))

    return run_async(connected())


def _point_out_unknown(granted: Sequence[str]) -> None:
    """Name the roles that allow nothing yet. The profile that uses one may still be to come."""
    from alfred_shared.config.access import known_roles
    from alfred_shared.config.loader import load_config
    from alfred_shared.config.settings import load_settings

    with suppress(UsageError):
        known = known_roles(load_config(load_settings()).apis.values())
        for role in sorted(set(granted) - known):
            say(f"No profile names the role {role}. The known ones: {', '.join(sorted(known))}.")


def _password(from_stdin: bool) -> str:
    from alfred_gateway.accounts import new_password

    if not from_stdin:
        return new_password()
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n")


def _show_user(user: "User", as_json: bool, secret: str | None = None) -> None:
    record = user.model_dump()
    line = f"{user.name:24}  {user.state:8}  {', '.join(user.roles) or 'no roles'}"
    if secret:
        record["password"] = secret
        line += f"\nPassword, shown only now: {secret}"
    _show(record, line, as_json)


def _show(record: dict[str, Any], line: str, as_json: bool) -> None:
    if as_json:
        emit(record)
    else:
        print(printable(line))
