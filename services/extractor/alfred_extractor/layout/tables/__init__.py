"""Tables: their headers, rows and wrapped cells, and the items of an invoice."""
