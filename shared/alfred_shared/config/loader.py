"""Reads `alfred.yaml`. Every mistake is a `UsageError` that names its key."""

import os
import re
from pathlib import Path

from pydantic import ValidationError

from alfred_shared.config.checks import config_faults
from alfred_shared.config.credentials import Credential, Secret, TokenCall
from alfred_shared.config.intake import IntakeSource
from alfred_shared.config.profiles import Config, Profile
from alfred_shared.config.secret_parameters import find_secret_parameters
from alfred_shared.config.settings import Settings
from alfred_shared.contracts.base_model import Json, explain
from alfred_shared.errors import UsageError

DEFAULT_FILE = "alfred.yaml"
MAX_CONFIG_BYTES = 4 * 2**20
MAX_FAULTS_SHOWN = 10

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


def config_path(settings: Settings) -> Path | None:
    if settings.config is not None:
        return settings.config.expanduser().absolute()
    default = Path(DEFAULT_FILE).absolute()
    return default if default.is_file() else None


def load_config(settings: Settings) -> Config:
    """Load `ALFRED_CONFIG`, else `./alfred.yaml` if it exists, else an empty configuration."""
    path = config_path(settings)
    if path is None:
        return Config()
    try:
        config = _located(Config.model_validate(_read(path)), path.parent)
        if faults := list(config_faults(config))[:MAX_FAULTS_SHOWN]:
            raise ValueError("; ".join(f"{key}: {fault}" for key, fault in faults))
    except ValidationError as error:
        message = explain(error).replace("Extra inputs are not permitted", "unknown key")
        raise UsageError("bad_config", f"{path}: {message}") from error
    except ValueError as error:
        raise UsageError("bad_config", f"{path}: {error}") from error
    except OSError as error:
        raise UsageError("bad_config", f"Cannot read {path}: {error.strerror}.") from error
    return config


def located(place: str, folder: Path) -> str:
    """Return a URL unchanged, and a path made absolute."""
    if "://" in place:
        return place
    return os.path.normpath(folder / os.path.expanduser(place))  # noqa: PTH111 - it never raises


def _read(path: Path) -> dict[str, Json]:
    from alfred_shared.config.yaml12 import parse_yaml

    with path.open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES + 1)
    if len(data) > MAX_CONFIG_BYTES:
        raise ValueError(f"the file is larger than {MAX_CONFIG_BYTES // 2**20} MB")
    raw = parse_yaml(data, unique_keys=True)
    if not isinstance(raw, dict | None):
        raise ValueError("expected keys such as apis at the top")
    # A known key whose entries are all commented out is as good as absent.
    return {k: v for k, v in (raw or {}).items() if v is not None or k not in Config.model_fields}


def _located(config: Config, folder: Path) -> Config:
    return config.but(
        apis={name: _profile(p, f"apis.{name}", folder) for name, p in config.apis.items()},
        intake={name: _intake(source, folder) for name, source in config.intake.items()},
        document_sources=tuple(s and located(s, folder) for s in config.document_sources),
    )


def _profile(profile: Profile, key: str, folder: Path) -> Profile:
    base_url = _expanded(profile.base_url, f"{key}.base_url")
    return profile.but(
        spec=profile.spec and located(profile.spec, folder),
        overlay=profile.overlay and located(profile.overlay, folder),
        tools=profile.tools and located(profile.tools, folder),
        base_url=base_url,
        parameters=_expanded(profile.parameters, f"{key}.parameters"),
        secret_parameters=find_secret_parameters(profile),
        auth=tuple(_credential(credential, folder, base_url) for credential in profile.auth),
    )


def _intake(source: IntakeSource, folder: Path) -> IntakeSource:
    if (box := source.mailbox) is None:
        return source.but(folder=located(source.folder or "", folder))
    box = box.but(
        ca_file=box.ca_file and located(box.ca_file, folder),
        password=_secret(box.password, folder),
        oauth2=box.oauth2 and _credential(box.oauth2, folder, None),
    )
    return source.but(mailbox=box)


def _secret(named: Secret | None, folder: Path) -> Secret | None:
    return named.but(file=located(named.file, folder)) if named and named.file else named


def _credential(credential: Credential, folder: Path, base_url: str | None) -> Credential:
    def url(call: TokenCall) -> str:
        return base_url.rstrip("/") + call.url if base_url and call.url[:1] == "/" else call.url

    if login := credential.login:
        refresh = login.refresh and login.refresh.but(url=url(login.refresh))
        login = login.but(url=url(login), refresh=refresh)
    return credential.but(
        secret=_secret(credential.secret, folder),
        refresh_token=_secret(credential.refresh_token, folder),
        login=login,
    )


def _expanded(value: Json, key: str) -> Json:
    """Replace `${NAME}` and `${NAME:-default}` as a shell would."""
    if isinstance(value, dict):
        return {name: _expanded(member, f"{key}.{name}") for name, member in value.items()}
    if isinstance(value, list):
        return [_expanded(item, key) for item in value]
    if not isinstance(value, str):
        return value
    if "${" in _VARIABLE.sub("", value):
        raise ValueError(f"{key}: write a variable as ${{NAME}} or ${{NAME:-default}}")

    def lookup(match: re.Match[str]) -> str:
        text = os.environ.get(match[1]) or match[2]
        if text is None:
            raise ValueError(f"{key}: the variable {match[1]} is not set")
        return text

    return _VARIABLE.sub(lookup, value)
