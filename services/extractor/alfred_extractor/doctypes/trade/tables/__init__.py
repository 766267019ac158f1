"""The table of priced lines."""
