"""The work behind each command. `commands` only parses arguments, so that `--help` is quick."""
