"""Written by the gateway, `alfred memories forget` and `alfred layouts forget`."""

from sqlalchemy import Column, Double, Table, Text

from alfred_shared.storage.tables import metadata

# The audit trail of `alfred_shared.storage.learned`.
forgotten = Table(
    "forgotten",
    metadata,
    Column("at", Double, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("api", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("by", Text, nullable=False),
)
