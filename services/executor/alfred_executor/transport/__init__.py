"""Sends one request and classifies the response."""
