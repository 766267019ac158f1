"""What every JSON body must satisfy before it is stored."""

from pydantic import ConfigDict, model_validator

from alfred_shared.contracts.base_model import Json, Strict
from alfred_shared.contracts.storable import storable

MAX_BODY_BYTES = 2**20


class JsonBody(Strict):
    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, raw: Json) -> Json:
        return storable(raw)
