"""The commands that every game has, whatever its system."""
