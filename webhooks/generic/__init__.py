"""The generic protocol, for any forum that can be given a small bridge."""
