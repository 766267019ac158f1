"""The net amount, tax and total, by their captions and by arithmetic."""
