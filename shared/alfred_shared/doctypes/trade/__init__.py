"""What all trade documents share: two parties, totals, lines, and their arithmetic."""
