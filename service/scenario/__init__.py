"""Plays posts from a file through the real tag reader and rules, with no server."""
