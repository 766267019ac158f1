"""The `intake` section of `alfred.yaml`: the mailboxes and folders that post comes from."""

from datetime import date
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from alfred_shared.config.credentials import Credential, Secret
from alfred_shared.contracts.base_model import Json, Strict


class Mailbox(Strict):
    host: str
    port: int | None = Field(None, ge=1, le=65535)
    """Without it, the usual one for `tls`."""
    tls: Literal["implicit", "starttls"] = "implicit"
    ca_file: str | None = None
    username: str
    password: Secret | None = None
    oauth2: Credential | None = None
    folder: str = "INBOX"
    since: date
    """Older mail is left alone. It has no default, since that mail may be booked already."""

    @field_validator("oauth2", mode="before")
    @classmethod
    def _typed(cls, raw: Json) -> Json:
        return raw | {"type": "oauth2"} if isinstance(raw, dict) else raw

    @model_validator(mode="after")
    def _one_login(self) -> Self:
        if (self.password is None) == (self.oauth2 is None):
            raise ValueError("give either password or oauth2")
        return self


class IntakeSource(Strict):
    mailbox: Mailbox | None = None
    folder: str | None = Field(None, min_length=1)
    poll_seconds: float = Field(30, gt=0)
    settle_seconds: float = Field(30, gt=0)
    """For how long a file must stay unchanged before it is taken."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if (self.mailbox is None) == (self.folder is None):
            raise ValueError("give either mailbox or folder")
        return self

    @property
    def event_type(self) -> str:
        return "alfred.mail.received" if self.mailbox else "alfred.file.received"


def event_source(name: str) -> str:
    """Return the `source` of the events of the intake source with this name."""
    return f"intake:{name}"
