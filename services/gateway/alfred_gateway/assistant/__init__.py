"""Alfred as an MCP server: five tools with which an assistant uses any number of operations."""
