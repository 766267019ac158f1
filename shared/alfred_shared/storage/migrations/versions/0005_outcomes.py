"""Runs hold their document's outcome and their LLM cost, and what is forgotten leaves a record."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

from alfred_shared.contracts.document_outcomes import document_outcome, first_stop
from alfred_shared.contracts.mapping import Question
from alfred_shared.contracts.messages.public import AuditEntry

revision = "0005"
down_revision = "0004"

_AT_ONCE = 500


def upgrade() -> None:
    op.add_column("runs", sa.Column("outcome", sa.Text()))
    op.add_column("runs", sa.Column("cost_usd", sa.Double()))
    _fill()
    for name, columns, condition in (
        (
            "ix_runs_counted",
            ["created_at", "owner", "outcome", "cost_usd", "supplier"],
            "outcome IS NOT NULL OR cost_usd IS NOT NULL",
        ),
        ("ix_runs_payable", ["status", "due", "owner", "currency", "total"], "due IS NOT NULL"),
    ):
        where = sa.text(condition)
        op.create_index(name, "runs", columns, postgresql_where=where, sqlite_where=where)
    op.create_table(
        "forgotten",
        sa.Column("at", sa.Double(), primary_key=True),
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("api", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
    )


def _fill() -> None:
    runs = sa.table("runs", *map(sa.column, ("id", "state", "purged_at", "outcome", "cost_usd")))
    kept = sa.select(runs.c.id, runs.c.state).where(runs.c.purged_at.is_(None))
    page = kept.order_by(runs.c.id).limit(_AT_ONCE)
    fill = runs.update().where(runs.c.id == sa.bindparam("run"))
    connection, last = op.get_bind(), ""
    while rows := connection.execute(page.where(runs.c.id > last)).all():
        connection.execute(fill, [{"run": r.id} | _columns(json.loads(r.state)) for r in rows])
        last = rows[-1].id


def _columns(run: dict[str, Any]) -> dict[str, object]:
    start = run["start"]
    counts = (start.get("documents") or run.get("attachments")) and not start.get("dry_run")
    cost = sum(call.get("cost_usd") or 0 for call in run.get("model_calls", ()))
    return {"outcome": _outcome(run) if counts else None, "cost_usd": cost or None}


def _outcome(run: dict[str, Any]) -> str | None:
    audit = [AuditEntry.model_validate(entry) for entry in run.get("audit", ())]
    stop = first_stop(audit)
    if stop == len(audit) - 1:
        findings = (run.get("step") or {}).get("findings") or ()
        questions = [Question.model_validate(each) for each in run.get("questions", ())]
        return document_outcome(audit, questions, [finding["check"] for finding in findings])
    # The run has moved on. Its audit trail still names the findings, but not the questions.
    reviews = [entry.detail for entry in audit[:stop] if entry.event == "reviewed"]
    checks = reviews[-1].split(", ") if reviews and reviews[-1] != "no findings" else []
    return document_outcome(audit, (), checks)
