"""An invoice's derived totals, lines and parties."""
