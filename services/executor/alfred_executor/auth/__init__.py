"""Credentials: where they go in a request, how tokens are renewed, and their redaction."""
