"""Sends each write at most once."""
