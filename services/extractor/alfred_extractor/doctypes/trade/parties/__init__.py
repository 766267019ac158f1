"""Seller and buyer, with their addresses, tax numbers and accounts."""
