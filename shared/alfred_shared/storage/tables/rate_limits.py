"""Written through `storage.rate_limits`. A service uses only keys with its own prefix."""

from sqlalchemy import Column, Double, Table, Text

from alfred_shared.storage.tables import metadata

rates = Table(
    "rates",
    metadata,
    Column("key", Text, primary_key=True),
    # When the bucket is full again. After that the row says nothing and may be deleted.
    Column("full_at", Double, nullable=False),
    # How long the latest taker was told to wait.
    Column("wait", Double, nullable=False),
)
