"""Profiles by name: those of `alfred.yaml`, and the unnamed ones that `--spec` stores."""

from sqlalchemy import select

from alfred_shared.config.profiles import Config, Profile
from alfred_shared.contracts.base_model import digest
from alfred_shared.errors import Refused
from alfred_shared.storage.database import Database
from alfred_shared.storage.tables.decisions import unnamed_profiles

UNNAMED = "~"


class Apis:
    def __init__(self, config: Config, database: Database) -> None:
        self.config = config
        self._database = database
        self.loaded = dict(config.apis)

    async def profile(self, name: str) -> Profile:
        if name not in self.loaded and name.startswith(UNNAMED):
            query = select(unnamed_profiles.c.profile).where(unnamed_profiles.c.name == name)
            if rows := await self._database.fetch(query):
                self.loaded[name] = Profile.model_validate_json(rows[0].profile)
        if name not in self.loaded:
            known = ", ".join(self.config.apis) or "none"
            raise Refused("unknown_api", f"There is no API named {name!r}. Configured: {known}.")
        return self.loaded[name]

    async def store(self, profile: Profile) -> str:
        """Keep an unnamed profile, so that a later command can finish its runs."""
        name = UNNAMED + digest(profile.model_dump(mode="json", exclude_defaults=True))[:16]
        row = {"name": name, "profile": profile.model_dump_json(exclude_defaults=True)}
        await self._database.execute(
            self._database.insert(unnamed_profiles).on_conflict_do_nothing(), row
        )
        self.loaded[name] = profile
        return name
