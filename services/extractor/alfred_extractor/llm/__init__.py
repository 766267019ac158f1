"""The LLM stage: one call for the fields still open, checked against the pages."""
