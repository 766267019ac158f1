"""KI-2: a document and wanted fields become values with confidence and source."""
