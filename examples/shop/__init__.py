"""A small shop with a REST API, for the demo and the tests."""
