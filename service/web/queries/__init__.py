"""What the pages and the API read. No query here costs more as the log grows."""
