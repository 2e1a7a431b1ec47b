"""Bytes as text, read strictly: each value has one spelling, so no edit of a log can go unnoticed."""

import base64

from ledger.errors import FormatError


def from_hex(text: object, length: int, what: str) -> bytes:
    """Exactly `length` bytes, written as lower-case hex."""
    if isinstance(text, str) and len(text) == 2 * length:
        try:
            data = bytes.fromhex(text)
        except ValueError:
            pass
        else:
            if data.hex() == text:
                return data
    raise FormatError(f"{what} is not {length} bytes of lower-case hex")


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def from_base64(text: str, what: str) -> bytes:
    try:
        data = base64.b64decode(text, validate=True)
    except ValueError:
        raise FormatError(f"{what} is not base64") from None
    if to_base64(data) != text:
        raise FormatError(f"{what} is not canonical base64")
    return data
