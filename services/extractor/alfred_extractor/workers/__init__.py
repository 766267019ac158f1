"""The processes that open untrusted files."""
