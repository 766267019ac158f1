"""The two sides of a mapping: the fields that were read, and the schema's properties."""
