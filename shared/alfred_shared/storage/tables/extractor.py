"""Written by the extractor."""

from sqlalchemy import Column, Double, Table, Text

from alfred_shared.storage.tables import metadata

layouts = Table(
    "layouts",
    metadata,
    Column("id", Text, primary_key=True),
    # The words by which the sender's pages are recognised.
    Column("mark", Text, nullable=False, index=True),
    Column("layout", Text, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("learned_at", Double, nullable=False),
)

lessons = Table(
    "layout_lessons",
    metadata,
    # A lesson is taken once, so a redelivery undoes neither a later one nor `layouts forget`.
    Column("request_id", Text, primary_key=True),
    Column("learned_at", Double, nullable=False),
)
