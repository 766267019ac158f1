"""Opens a request's files and turns their pages into words with boxes."""
