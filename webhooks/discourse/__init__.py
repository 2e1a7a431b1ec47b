"""Discourse: its webhooks and its REST API."""
