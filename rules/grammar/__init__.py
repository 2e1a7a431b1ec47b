"""From the words of a command to its arguments. Only `engine.read` comes here, so no replay depends on it."""
