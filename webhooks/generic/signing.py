"""Standard Webhooks (https://www.standardwebhooks.com), the symmetric scheme `v1`."""

import base64
import hmac
import re
import time
from collections.abc import Mapping

from webhooks.errors import Unauthenticated
from webhooks.signatures import required_header, same

TOLERANCE_SECONDS = 300


def decode_secret(secret: str) -> bytes:
    """Raises `ValueError` unless the secret is base64, with or without `whsec_` and padding."""
    encoded = secret.removeprefix("whsec_").rstrip("=")
    key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    if not key:
        raise ValueError("empty secret")
    return key


def sign(key: bytes, message_id: str, body: bytes) -> dict[str, str]:
    timestamp = str(int(time.time()))
    return {
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": _signature(key, message_id, timestamp, body),
    }


def verify(key: bytes, headers: Mapping[str, str], body: bytes) -> None:
    message_id = required_header(headers, "webhook-id")
    timestamp = required_header(headers, "webhook-timestamp")
    # A sender that is changing its secret lists a signature for each.
    offered = required_header(headers, "webhook-signature").split()
    expected = _signature(key, message_id, timestamp, body)
    if not any(same(signature, expected) for signature in offered):
        raise Unauthenticated("webhook-signature does not match the body and this forum's secret")
    if not re.fullmatch(r"[0-9]{1,15}", timestamp) or abs(time.time() - int(timestamp)) > TOLERANCE_SECONDS:
        raise Unauthenticated("webhook-timestamp must be Unix seconds, within five minutes of this server's clock")


def _signature(key: bytes, message_id: str, timestamp: str, body: bytes) -> str:
    # WSGI decodes headers as Latin-1, so this gives back the bytes that the sender signed.
    signed = f"{message_id}.{timestamp}.".encode("latin-1", "replace") + body
    # `hmac.digest` would let go of the interpreter, and under load must wait to get it back.
    return "v1," + base64.b64encode(hmac.new(key, signed, "sha256").digest()).decode()
