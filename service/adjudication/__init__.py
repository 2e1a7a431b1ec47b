"""From a waiting post to game state, log entries and a reply, in one commit."""
