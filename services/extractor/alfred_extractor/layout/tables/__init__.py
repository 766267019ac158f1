"""Tables: their headers, rows and wrapped cells."""
