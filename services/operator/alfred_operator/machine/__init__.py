"""The state machine of a run. Its entry point is `advance.advance`, and it does no I/O."""
