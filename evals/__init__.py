"""Accuracy figures from data that is in the repository, or that this package makes."""
