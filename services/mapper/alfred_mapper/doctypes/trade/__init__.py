"""What the mapper knows of all trade documents: totals, lines and parties."""
