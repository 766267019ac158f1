"""Written by the executor, and purged with their runs. Times are the database's own."""

from sqlalchemy import Boolean, Column, Double, Table, Text

from alfred_shared.storage.tables import metadata

# The write log. A row may be deleted together with its release, never before.
# To cancel a write, the operator records its outcome here while no executor holds its lease.
writes = Table(
    "writes",
    metadata,
    Column("command_id", Text, primary_key=True),
    Column("request_id", Text, nullable=False, index=True),
    Column("base_url", Text, nullable=False),
    # The latest lease. While `lease_until` is set, its owner may be sending.
    Column("owner", Text, nullable=False),
    Column("lease_until", Double),
    # Whether an attempt before that lease may have been written.
    Column("doubt", Boolean, nullable=False),
    Column("first_sent_at", Double),
    Column("outcome", Text),
    Column("finished", Text),
    # Whether the outcome replaced an `outcome_unknown`.
    Column("late", Boolean, nullable=False),
)

# Commands that wait for their API, off the topic so that they hold up nothing else.
parked_calls = Table(
    "parked_calls",
    metadata,
    Column("command_id", Text, primary_key=True),
    Column("api", Text, nullable=False),
    Column("since", Double, nullable=False),
    # Both are empty once the command is back on the topic.
    Column("due_at", Double, index=True),
    Column("command", Text),
    Column("traceparent", Text),
)

oauth_tokens = Table(
    "oauth_tokens",
    metadata,
    Column("key", Text, primary_key=True),
    # Encrypted with a key made from the configured secret, which only its service has.
    Column("sealed", Text, nullable=False),
    # Set while one replica asks for a new token.
    Column("lease_until", Double),
)
