"""The typed values that services exchange and store."""
