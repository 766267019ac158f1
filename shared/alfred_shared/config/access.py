"""Who is acting, and what a profile lets them use."""

from collections.abc import Iterable

from alfred_shared.config.profiles import Profile
from alfred_shared.contracts.base_model import Model

LOCAL = "local"
"""Someone at the command line, who holds the database's credentials and so may do everything."""
ADMIN = "admin"
APPROVER = "approver"
"""May read and decide other people's runs."""


class Actor(Model):
    name: str
    roles: tuple[str, ...] = ()

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)


TOPIC = Actor(name="topic:", roles=("topic",))
"""Whoever produced to Kafka. No user's name has a colon."""


def may_use(actor: Actor, profile: Profile, name: str) -> bool:
    """Whether `actor` may use the operation or recipe `name`."""
    if name in profile.recipes:
        roles = profile.recipes[name].roles
    elif profile.operations is None:
        return actor.has(LOCAL)
    elif name in profile.operations:
        roles = profile.operations[name].roles
    else:
        return False
    return roles is None or actor.has(LOCAL, ADMIN, *roles)


def known_roles(profiles: Iterable[Profile]) -> set[str]:
    """Return the built-in roles, and those that the profiles name."""
    named = {ADMIN, APPROVER}
    for profile in profiles:
        named.update(*(policy.roles or () for policy in (profile.operations or {}).values()))
        named.update(*(recipe.roles or () for recipe in profile.recipes.values()))
        named.update(*(rule.roles or () for rule in profile.auto_approve))
    return named


def sees_all_runs(actor: Actor) -> bool:
    return actor.has(LOCAL, ADMIN, APPROVER)


def may_see(actor: Actor, owner: str) -> bool:
    """Whether `actor` may read and decide a run that `owner` started."""
    return actor.name == owner or sees_all_runs(actor)
