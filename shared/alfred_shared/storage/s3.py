"""S3 clients. Region and credentials come from the standard AWS_* variables or the machine."""

from datetime import timedelta
from typing import Any

from obstore.store import S3Store

from alfred_shared.config.settings import Settings


def open_bucket(settings: Settings, bucket: str, prefix: str | None = None) -> S3Store:
    config: dict[str, Any] = {}
    if settings.s3_endpoint:
        config["endpoint"] = settings.s3_endpoint
    if settings.s3_access_key and settings.s3_secret_key:
        config["access_key_id"] = settings.s3_access_key
        config["secret_access_key"] = settings.s3_secret_key.get_secret_value()
    return S3Store(
        bucket,
        prefix=prefix,
        client_options={"allow_http": (settings.s3_endpoint or "").startswith("http://")},
        # The bus waits out longer outages, and says so.
        retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},
        **config,
    )
