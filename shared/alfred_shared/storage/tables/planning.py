"""Written by the operator's planner."""

from sqlalchemy import Column, Double, Table, Text

from alfred_shared.storage.tables import metadata

# What the model chose for an intent. No operation means that it found nothing to fit.
model_choices = Table(
    "model_choices",
    metadata,
    Column("key", Text, primary_key=True),
    Column("api", Text),
    Column("operation", Text),
    Column("chosen_at", Double, nullable=False, index=True),
)
