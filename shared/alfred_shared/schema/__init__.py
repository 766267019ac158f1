"""JSON values and JSON Schema: pointers, a resolved view and validation."""
