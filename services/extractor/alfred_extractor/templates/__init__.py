"""What approvals and corrections have taught about senders' pages."""
