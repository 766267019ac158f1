"""One module per group of commands. Each imports its service late, to keep start-up quick."""
