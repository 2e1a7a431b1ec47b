"""Checking the log: by itself, against the forum, and against chance.

This file imports nothing, so that `rollwarden verify` loads no web framework and no database driver.
"""
