"""The typed messages: `public` for the topics that others use, the rest between services."""
