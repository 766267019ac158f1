"""The intake's outbox, and how far it has read each mailbox."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "intake_outbox",
        sa.Column("request_id", sa.Text(), primary_key=True),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False, index=True),
    )
    op.create_table(
        "intake_cursors",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("uid", sa.BigInteger(), nullable=False),
    )
