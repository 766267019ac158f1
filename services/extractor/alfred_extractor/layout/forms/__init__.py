"""Fields that are known only by the name under which they are wanted."""
