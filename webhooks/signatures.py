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
    """Compares in constant time. As the bytes sent, because `compare_digest` raises on text that is not ASCII."""
    return hmac.compare_digest(given.encode("latin-1", "replace"), expected.encode())


def required_secret(secret: str | None) -> str:
    if secret is None:
        raise Unauthenticated("this forum has no `secret` configured, so it takes no webhooks")
    return secret


def check_hex_hmac(headers: Mapping[str, str], name: str, digest: str, secret: str | None, body: bytes) -> None:
    """Checks a header of the form `<digest>=<hex HMAC of the body>`."""
    expected = f"{digest}={hmac.digest(required_secret(secret).encode(), body, digest).hex()}"
    if not same(required_header(headers, name).lower(), expected):
        raise Unauthenticated(f"{name} does not match the body and this forum's secret")
