"""Stores runs, publishes their outbox, and sweeps and purges them."""
