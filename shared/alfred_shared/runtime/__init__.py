"""What a running process needs: its adapters, health endpoint, retries and periodic tasks."""
