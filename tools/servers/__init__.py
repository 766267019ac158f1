"""Real third-party servers on loopback, for the tests in `tests/servers`.

Each module has `install()`, which fetches its program into the user's cache, and `for_tests()`, a
context manager that runs it and yields the `ALFRED_TEST_*` variables that point at it.
"""
