"""KI-1: the spec catalog, routing, the state machine of a run, and policy."""
