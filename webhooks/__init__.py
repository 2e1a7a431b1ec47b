"""Talking to forums: receiving posts, sending replies, and the markup of both."""
