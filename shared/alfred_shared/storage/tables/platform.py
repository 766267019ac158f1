"""Written by the bus and the blob store, on behalf of any service."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text

from alfred_shared.storage.tables import metadata

dead_letters = Table(
    "dead_letters",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Double, nullable=False, index=True),
    Column("replayed_at", Double),
    Column("letter", Text, nullable=False),
)

# Records that were being handled when a consumer died. See `alfred_shared.bus.poison`.
suspects = Table(
    "suspects",
    metadata,
    Column("consumer_group", Text, primary_key=True),
    Column("partition", Integer, primary_key=True),
    Column("offset", BigInteger, primary_key=True),
    Column("tries", Integer, nullable=False),
)

# Used only where a database is configured and no other blob store is.
blobs = Table(
    "blobs",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("stored_at", Double, nullable=False),
    Column("data", LargeBinary, nullable=False),
    Index(None, "kind", "stored_at"),
)
