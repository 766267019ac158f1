"""Reads an operation's arguments from an intent, and finds the words that nothing uses."""
