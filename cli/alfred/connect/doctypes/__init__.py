"""What `alfred init` knows of booking suppliers' invoices and credit notes."""
