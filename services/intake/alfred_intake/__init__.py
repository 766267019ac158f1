"""The intake: turns the post in mailboxes and folders into document events."""
