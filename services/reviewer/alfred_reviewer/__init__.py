"""KI-4: checks a planned write before anyone approves it."""
