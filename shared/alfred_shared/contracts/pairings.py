"""The properties and enum values that people assigned to a request's names and words."""

from typing import Self

from pydantic import ConfigDict

from alfred_shared.contracts.base_model import Json, Strict


class Pairings(Strict):
    """Properties are named by their pointers, in which `*` stands for every row."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    fields: dict[str, str] = {}
    """The property of each field. A nested key is named `project.code`, a column `lines.qty`."""
    words: dict[str, dict[str, Json]] = {}
    """For a property with an enumeration, the allowed value that each text means."""

    def __or__(self, other: Self) -> Self:
        """Return the pairings of both. Those of `other` win."""
        words = {at: self.words.get(at, {}) | texts for at, texts in other.words.items()}
        return self.but(fields=self.fields | other.fields, words=self.words | words)
