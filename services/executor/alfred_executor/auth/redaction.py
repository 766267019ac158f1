"""Redacts secrets from an API's replies."""

import json
import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

from alfred_shared.config.secret_parameters import REDACTED
from alfred_shared.contracts.base_model import Json

# A secret shorter than this can be part of an honest id, so it is replaced only as a whole word.
_DISTINCTIVE = 8
_MAX_DEPTH = 100


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def text(self, text: str) -> str:
        for spelling in self._spellings:
            if spelling not in text:
                continue
            if len(spelling) >= _DISTINCTIVE:
                text = text.replace(spelling, REDACTED)
            else:
                text = re.sub(rf"(?<![\w-]){re.escape(spelling)}(?![\w-])", REDACTED, text)
        return text

    def binary(self, content: bytes) -> bytes:
        for spelling in self._spellings:
            if len(spelling) >= _DISTINCTIVE:
                content = content.replace(spelling.encode(), REDACTED.encode())
        return content

    def value(self, value: Json, depth: int = 0) -> Json:
        """Redact a JSON value. Raises `ValueError` if it is too deep for a message to carry."""
        if isinstance(value, str):
            return self.text(value)
        if depth > _MAX_DEPTH:
            raise ValueError("nested too deep")
        if isinstance(value, list):
            return [self.value(item, depth + 1) for item in value]
        if isinstance(value, dict):
            return {self._key(key): self.value(item, depth + 1) for key, item in value.items()}
        return value

    def _key(self, key: str) -> str:
        return self.text(key) if len(key) >= _DISTINCTIVE else key


def _spellings(secret: str) -> set[str]:
    in_json = json.dumps(secret)[1:-1]
    in_url = {quote(secret, safe=""), quote(secret), quote_plus(secret)}
    return {secret, in_json, in_json.replace("/", "\\/"), *in_url}
