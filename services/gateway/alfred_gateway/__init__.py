"""AgentDesk's HTTP and Server-Sent Events front."""
