"""Faults under load, on real Kafka and PostgreSQL, judged from the API's own log."""
