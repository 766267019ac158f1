"""One call that can be attempted, over HTTP or as a Python tool."""
