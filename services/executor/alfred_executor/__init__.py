"""The generic HTTP client, and the only holder of API credentials."""
