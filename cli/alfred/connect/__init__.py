"""Proposes a profile that books supplier invoices. Only `live` does any I/O."""
