"""The fight machinery that all systems share."""
