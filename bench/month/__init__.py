"""A generated quarter, from a real mailbox into a real ERP: `python -m bench.month`."""
