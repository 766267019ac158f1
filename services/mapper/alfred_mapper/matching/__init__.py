"""Decides which field fills which property."""
