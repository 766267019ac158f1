"""File formats, and documents as pages."""
