"""Worker processes that open untrusted files, with no secrets and limited memory and time."""
