"""Reading what all trade documents print: a head, two parties, lines and totals."""
