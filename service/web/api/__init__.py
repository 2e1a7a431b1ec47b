"""The read API: games, rolls, fights and sheets, as JSON, for the holder of a token."""
