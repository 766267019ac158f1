"""Converts a field's value to the type, unit and format of a property."""
