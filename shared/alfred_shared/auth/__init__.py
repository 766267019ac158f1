"""Tokens that expire, for the services that hold credentials."""
