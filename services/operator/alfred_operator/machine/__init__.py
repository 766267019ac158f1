"""The state machine of a run. Pure: `advance.advance` is the way in, and nothing here does I/O."""
