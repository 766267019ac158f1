"""Builds the body, with a decision or a question for each property."""
