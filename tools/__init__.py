"""Launchers for development: Kafka, PostgreSQL and the whole stack on loopback."""
