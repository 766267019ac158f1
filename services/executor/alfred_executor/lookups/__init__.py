"""Finds the API's record for a name."""
