"""The extractor's worker process, and the messages that it exchanges with the service."""

WORKER_MODULE = "alfred_extractor.workers.main"
