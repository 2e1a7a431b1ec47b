"""Keeping an installation going: backups, and what monitoring asks."""
