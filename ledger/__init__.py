"""Verifiable dice and the tamper-evident log. Pure: no database and no web."""
