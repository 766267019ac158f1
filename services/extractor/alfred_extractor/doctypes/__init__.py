"""What the extractor knows of particular kinds of document."""
