"""Written by the gateway and by `alfred users`."""

from sqlalchemy import Column, Double, Index, Integer, Table, Text

from alfred_shared.storage.tables import metadata

# A removed user keeps a row, because runs and audit trails know people by name.
users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("roles", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

# Browser sessions and API tokens. Only a hash of each secret is kept.
logins = Table(
    "logins",
    metadata,
    Column("secret_hash", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("owner", Text, nullable=False, index=True),
    Column("label", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

# Who has shown that they hold a document, and so may attach it.
uploads = Table(
    "uploads",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("sha256", Text, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
)

conversations = Table(
    "conversations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("title", Text, nullable=False),
    Column("updated_at", Double, nullable=False),
    Index(None, "owner", "updated_at"),
)

chat_messages = Table(
    "chat_messages",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("decision_id", Text, nullable=False),
    Column("conversation", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("documents", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Index(None, "conversation", "created_at"),
)
