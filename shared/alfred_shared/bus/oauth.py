"""Tokens for Kafka's SASL/OAUTHBEARER, by the client credentials grant or from a file."""

import asyncio
import time
from pathlib import Path
from urllib.parse import quote_plus

from aiokafka.abc import AbstractTokenProvider

from alfred_shared.config.settings import Settings

_TIMEOUT = 10
_ASSUMED_LIFETIME = 300


class TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        self.fault: str | None = None
        """Why the last request for a token failed. aiokafka reports only a failed connection."""
        self._settings = settings
        self._lock = asyncio.Lock()
        self._token = ""
        self._renew_at = 0.0

    async def token(self) -> str:
        """Return a valid token, or raise `ConnectionError`, after which aiokafka tries again."""
        async with self._lock:
            try:
                if file := self._settings.kafka_token_file:
                    self._token = await asyncio.to_thread(_read, file)
                elif time.monotonic() >= self._renew_at:
                    await self._renew()
            except (OSError, ValueError) as error:
                self.fault = f"No token for Kafka was obtained: {error}."
                raise ConnectionError(self.fault) from None
            self.fault = None
            return self._token

    def extensions(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in self._settings.kafka_extensions.split(","))
        return {name.strip(): value.strip() for name, _, value in pairs if name}

    async def _renew(self) -> None:
        import httpx

        settings, asked_at = self._settings, time.monotonic()
        secret = settings.kafka_password.get_secret_value() if settings.kafka_password else ""
        form = {"grant_type": "client_credentials", "scope": settings.kafka_scope}
        try:
            async with httpx.AsyncClient(timeout=_TIMEOUT) as client:
                reply = await client.post(
                    settings.kafka_token_url or "",
                    data={name: value for name, value in form.items() if value},
                    # RFC 6749, 2.3.1: both halves are form-encoded before they are joined.
                    auth=(quote_plus(settings.kafka_username or ""), quote_plus(secret)),
                )
        except httpx.HTTPError as error:
            raise ValueError(f"the token endpoint gave a {type(error).__name__}") from None
        grant = reply.json() if reply.is_success else None
        if not (isinstance(grant, dict) and isinstance(grant.get("access_token"), str)):
            raise ValueError(f"the token endpoint answered {reply.status_code} without one")
        self._token = grant["access_token"]
        self._renew_at = asked_at + float(grant.get("expires_in") or _ASSUMED_LIFETIME) / 2


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig").strip()
