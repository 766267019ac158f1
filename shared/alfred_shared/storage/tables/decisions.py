"""Written for a known person, by the command or the gateway."""

from sqlalchemy import Column, Double, Index, Table, Text, text

from alfred_shared.storage.tables import metadata

decisions = Table(
    "decisions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request_id", Text, nullable=False, index=True),
    Column("correlation_id", Text, nullable=False),
    Column("actor", Text, nullable=False),
    Column("decision", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # The operator stamps these two in the transaction that acts on the decision.
    Column("handled_at", Double),
    Column("refusal", Text),
    Index("ix_decisions_open", "created_at", sqlite_where=text("handled_at IS NULL")),
)

unnamed_profiles = Table(
    "unnamed_profiles",
    metadata,
    Column("name", Text, primary_key=True),
    Column("profile", Text, nullable=False),
)
