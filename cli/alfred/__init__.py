"""The command, the Python client and the all-in-one composition."""
