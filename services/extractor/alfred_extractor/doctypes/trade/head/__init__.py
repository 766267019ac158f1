"""The document's kind, number, dates and currency."""
