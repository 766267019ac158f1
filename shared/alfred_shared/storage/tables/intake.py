"""Written by the intake."""

from sqlalchemy import BigInteger, Column, Double, Table, Text

from alfred_shared.storage.tables import metadata

# An event stays here, and is published again, until the operator has stored its run.
intake_outbox = Table(
    "intake_outbox",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("event", Text, nullable=False),
    Column("due_at", Double, nullable=False, index=True),
)

# How far each mailbox has been read. The key includes its UIDVALIDITY.
intake_cursors = Table(
    "intake_cursors",
    metadata,
    Column("key", Text, primary_key=True),
    Column("uid", BigInteger, nullable=False),
)
