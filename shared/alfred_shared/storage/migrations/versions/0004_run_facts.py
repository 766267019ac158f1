"""Runs hold their document's supplier, number, dates and amounts, and words to search by."""

import json

import sqlalchemy as sa
from alembic import op

from alfred_shared.contracts.fields import Field
from alfred_shared.storage.run_list import list_columns

revision = "0004"
down_revision = "0003"

_ADDED = (
    "kind", "supplier", "number", "date", "due", "net", "tax", "total", "currency",
    "supplier_words", "words",
)  # fmt: skip
_AT_ONCE = 500


def upgrade() -> None:
    for name in _ADDED:
        op.add_column("runs", sa.Column(name, sa.Text()))
    op.create_index("ix_runs_date", "runs", ["date"])
    runs = sa.table("runs", *map(sa.column, ("id", "title", "state", "purged_at", *_ADDED)))
    kept = sa.select(runs.c.id, runs.c.title, runs.c.state).where(runs.c.purged_at.is_(None))
    page = kept.order_by(runs.c.id).limit(_AT_ONCE)
    fill = runs.update().where(runs.c.id == sa.bindparam("run"))
    connection, last = op.get_bind(), ""
    while rows := connection.execute(page.where(runs.c.id > last)).all():
        connection.execute(fill, [{"run": row.id} | _columns(row.state, row.title) for row in rows])
        last = rows[-1].id


def _columns(state: str, title: str) -> dict[str, str | None]:
    stored = (json.loads(state).get("step") or {}).get("fields") or {}
    columns = list_columns({name: Field.model_validate(f) for name, f in stored.items()}, title)
    return {name: columns[name] for name in _ADDED}
