"""Settings and profiles: how they are declared, read and checked."""
