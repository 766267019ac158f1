"""Words: folding, splitting and the shared vocabulary."""
