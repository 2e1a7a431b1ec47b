"""Checking that a webhook comes from the forum."""

import hmac
from collections.abc import Mapping

from webhooks.errors import Unauthenticated


def header(headers: Mapping[str, str], name: str) -> str:
    """A header's value, however its name was capitalised; empty if it is absent."""
    wanted = name.lower()
    return next((value.strip() for key, value in headers.items() if key.lower() == wanted), "")


def required_header(headers: Mapping[str, str], name: str) -> str:
    if value := header(headers, name):
        return value
    raise Unauthenticated(f"the header {name} is missing")


def same(given: str, expected: str) -> bool:
    """Compares in constant time. As bytes, because `compare_digest` raises on text that is not ASCII."""
    return hmac.compare_digest(given.encode("utf-8", "replace"), expected.encode())
