"""Everything that Rollwarden says to players, in their game's language."""
