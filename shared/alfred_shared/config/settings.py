"""Settings, from `ALFRED_*` variables. `docs/configuration.md` explains each."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from alfred_shared.errors import UsageError

_FOR_A_BARE_SPEC = ("ALFRED_API_TOKEN", "ALFRED_API_KEY")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ALFRED_", env_ignore_empty=True, frozen=True)

    # Where things are
    home: Path = Field(default_factory=lambda: Path.home() / ".alfred")
    config: Path | None = None
    database_url: SecretStr | None = None
    blobs: str | None = None
    s3_endpoint: str | None = None
    s3_access_key: str | None = None
    s3_secret_key: SecretStr | None = None

    # Kafka
    kafka: str | None = None
    topic_prefix: str = Field("", pattern=r"^[A-Za-z0-9._-]{0,100}$")
    kafka_partitions: int = Field(12, ge=1)
    kafka_replication: int | None = Field(None, ge=1)
    kafka_retention_days: float = Field(7, gt=0)
    kafka_session_seconds: float = Field(10, ge=1)
    kafka_max_message_bytes: int = Field(17 * 2**20, ge=2**19)
    kafka_compression: Literal["lz4", "zstd", "snappy", "gzip", "none"] = "lz4"
    kafka_tls: bool = False
    kafka_ca_file: Path | None = None
    kafka_cert_file: Path | None = None
    kafka_key_file: Path | None = None
    kafka_key_password: SecretStr | None = None
    kafka_sasl: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] | None = None
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_token_url: str | None = Field(None, pattern=r"^https?://\S+$")
    kafka_token_file: Path | None = None
    kafka_scope: str | None = None
    kafka_extensions: str = Field("", pattern=r"^(\s*\w+=[^,]*,?)*$")
    drain_seconds: float = Field(10, ge=0)

    # Telemetry
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)
    otlp_endpoint: str | None = None

    # The model
    llm: Literal["none", "openai", "gemini"] = "none"
    llm_model: str | None = None
    llm_base_url: str | None = None
    llm_api_key: SecretStr | None = None
    llm_api: Literal["auto", "chat", "responses"] = "auto"
    llm_effort: str | None = Field(None, pattern=r"^[a-z]+$")
    llm_timeout: float = Field(120, gt=0)
    llm_patience_seconds: float = Field(60, ge=0)

    # Operator
    keep_days: float = Field(365, gt=0)
    sweep_seconds: float = Field(5, gt=0)
    chat_max_steps: int = Field(12, ge=1)
    chat_max_tokens: int = Field(200_000, ge=1)

    # Extractor
    extract_workers: int | None = Field(None, ge=1)
    scan_workers: int | None = Field(None, ge=1)
    extract_timeout: float = Field(60, gt=0)

    # Executor
    lease_seconds: float = Field(15, gt=0)
    api_concurrency: int = Field(64, ge=1)
    api_backlog: int = Field(512, ge=0)
    api_patience_hours: float = Field(24, ge=0)
    max_reply_bytes: int = Field(32 * 2**20, ge=1)

    # Gateway
    host: str = "127.0.0.1"
    port: int = Field(8080, ge=1, le=65535)
    session_hours: float = Field(12, gt=0)
    user_runs_per_minute: int = Field(30, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _without_carriage_returns(cls, given: dict[str, object]) -> dict[str, object]:
        """A file of variables that was saved on Windows ends each value with one."""
        cleaned = {k: v.removesuffix("\r") if isinstance(v, str) else v for k, v in given.items()}
        return {key: value for key, value in cleaned.items() if value != "" or given[key] == ""}


_VARIABLES = frozenset(f"ALFRED_{name.upper()}" for name in Settings.model_fields)


def unknown_variables() -> list[str]:
    """Return the `ALFRED_*` variables that are set, and that Alfred does not read."""
    ours = (name for name in os.environ if name.startswith("ALFRED_"))
    return sorted({*ours} - {*_VARIABLES, *_FOR_A_BARE_SPEC})


def _refuse_misspellings() -> None:
    """A default in place of the meant database would not know what has been booked."""
    for name in unknown_variables():
        from rapidfuzz.distance import OSA

        for meant in sorted(_VARIABLES - os.environ.keys()):
            if OSA.distance(name.upper(), meant) <= 1:
                raise UsageError("bad_setting", f"{name} is no setting. Did you mean {meant}?")


def load_settings() -> Settings:
    _refuse_misspellings()
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"ALFRED_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise UsageError("bad_setting", "; ".join(faults)) from error
