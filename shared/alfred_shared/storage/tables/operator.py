"""Written by the operator."""

from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text, text

from alfred_shared.storage.tables import metadata

_LISTED = (
    "kind", "supplier", "number", "date", "due", "net", "tax", "total", "currency",
    "supplier_words", "words",
)  # fmt: skip
LIST_COLUMNS = (*_LISTED, "outcome", "cost_usd")
_COUNTED = text("outcome IS NOT NULL OR cost_usd IS NOT NULL")
_PAYABLE = text("due IS NOT NULL")

runs = Table(
    "runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("correlation_id", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("api", Text),
    Column("operation", Text),
    Column("title", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    # Whether the broker is known to have this revision's command or result.
    Column("published", Boolean, nullable=False),
    # When the sweep should look at the run, to publish its outbox again.
    Column("due_at", Double, index=True),
    # A purged run keeps its id and status, so that a repeat of its request starts nothing.
    Column("purged_at", Double),
    Column("state", Text, nullable=False),
    # The run as others see it. For a run from a topic, written only when it stops or is held up.
    Column("result", Text),
    # What a list shows of the document, and searches. See `alfred_shared.storage.run_list`.
    *(Column(name, Text) for name in _LISTED),
    # Written once. See `alfred_shared.contracts.document_outcomes`.
    Column("outcome", Text),
    Column("cost_usd", Double),
    # These two hold all that the overview sums.
    Index(
        "ix_runs_counted",
        *("created_at", "owner", "outcome", "cost_usd", "supplier"),
        sqlite_where=_COUNTED,
    ),
    Index(
        "ix_runs_payable",
        *("status", "due", "owner", "currency", "total"),
        sqlite_where=_PAYABLE,
    ),
    Index(None, "date"),
    Index(None, "status", "created_at"),
    Index(None, "owner", "created_at"),
    Index("ix_runs_kept", "created_at", sqlite_where=text("purged_at IS NULL")),
)

releases = Table(
    "releases",
    metadata,
    Column("command_id", Text, primary_key=True),
    Column("request_id", Text, nullable=False, index=True),
    Column("seal", Text, nullable=False),
    Column("base_url", Text, nullable=False),
)

# These prevent duplicates. The purge takes only the summary; the identity is made of hashes.
claims = Table(
    "claims",
    metadata,
    Column("id", Text, primary_key=True),
    Column("request_id", Text, nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("since", Double, nullable=False),
    Column("identity", Text, nullable=False),
    Column("summary", Text),
)

claim_keys = Table(
    "claim_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("claim_id", Text, primary_key=True, index=True),
)

# Runs that go on when another run's write of the same document has an outcome.
claim_waits = Table(
    "claim_waits",
    metadata,
    Column("request_id", Text, primary_key=True),
    Column("claim_id", Text, nullable=False),
)

# The keys of release 0.1.0. Those that cannot be converted to claims stay here.
legacy_claims = Table(
    "legacy_claims",
    metadata,
    Column("key", Text, primary_key=True),
    Column("request_id", Text, nullable=False, index=True),
    Column("unseen", Boolean, nullable=False, index=True),
)

# What people confirmed. See `alfred_shared.storage.memories`.
memories = Table(
    "memories",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("api", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("confirmed_by", Text, nullable=False),
    Column("confirmed_at", Double, nullable=False),
)
