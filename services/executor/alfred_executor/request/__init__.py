"""Encodes a call as an HTTP request. No I/O."""
