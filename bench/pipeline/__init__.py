"""The whole path from topic to result, on Kafka and PostgreSQL, beside its baselines."""
