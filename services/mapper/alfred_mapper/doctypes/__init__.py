"""What the mapper derives for each type of document."""
