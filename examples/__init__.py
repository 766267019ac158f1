"""The demo shop, sample documents and profiles for real APIs."""
