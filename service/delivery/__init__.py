"""Gets each reply from the outbox to its thread, once and in order."""
