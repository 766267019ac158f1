"""Prints results, for people or as JSON lines."""
