"""Claims hold a document's identity and state. The operator converts the old keys at its start."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "legacy_claims",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("request_id", sa.Text(), nullable=False, index=True),
        sa.Column("unseen", sa.Boolean(), nullable=False, index=True),
    )
    op.execute("INSERT INTO legacy_claims SELECT key, request_id, TRUE FROM claims")
    op.drop_table("claims")
    op.create_table(
        "claims",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("request_id", sa.Text(), nullable=False, index=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text()),
    )
    op.create_table(
        "claim_keys",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("claim_id", sa.Text(), primary_key=True, index=True),
    )
    op.create_table(
        "claim_waits",
        sa.Column("request_id", sa.Text(), primary_key=True),
        sa.Column("claim_id", sa.Text(), nullable=False),
    )
