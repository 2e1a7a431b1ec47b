"""An entry's three salted parts, its leaf, and the lines of an export."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import orjson
import rfc8785

from ledger.errors import FormatError
from ledger.merkle import leaf_hash

FORMAT = 1
SALT_BYTES = 16
PARTS = ("record", "text", "sealed")

_AS_RFC_8785 = orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER
_BEYOND_U_FFFF = re.compile(rb"[\xf0-\xf4]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def canonical(value: Any) -> bytes:
    """JSON as RFC 8785 has it. Floats are refused, and so are integers that JavaScript cannot hold exactly."""
    try:
        is_plain = _is_plain([value])
    except RecursionError:
        is_plain = False
    return canonical_plain(value) if is_plain else _by_the_letter(value)


def canonical_plain(value: Any) -> bytes:
    """The same for a value that is known to hold no float, such as one from a line of an export.

    Without floats, orjson differs from RFC 8785 only in the order of keys beyond U+FFFF; they escape strings alike.
    """
    try:
        written = orjson.dumps(value, option=_AS_RFC_8785)
    except orjson.JSONEncodeError:
        return _by_the_letter(value)
    return written if written.isascii() or not _BEYOND_U_FFFF.search(written) else _by_the_letter(value)


def _by_the_letter(value: Any) -> bytes:
    try:
        return rfc8785.dumps(_as_builtins(value))
    except (ValueError, RecursionError) as error:
        raise FormatError(f"it cannot be written as canonical JSON ({type(error).__name__})") from None


def _is_plain(values: Any) -> bool:
    for value in values:
        kind = type(value)
        if kind is str or kind is int or kind is bool or value is None:
            continue
        if not (_is_plain(value.values()) if kind is dict else (kind is list or kind is tuple) and _is_plain(value)):
            return False
    return True


def _as_builtins(value: Any) -> Any:
    if isinstance(value, float):
        raise FormatError("the log holds no floats")
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise FormatError("a key in the log is a string")
        return {key: _as_builtins(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_builtins(item) for item in value]
    return value


@dataclass(frozen=True, slots=True)
class Part:
    #: Random, so that the hash of a withheld or erased part does not let anyone test guesses.
    salt: bytes
    #: Canonical JSON.
    body: bytes

    def __post_init__(self) -> None:
        if len(self.salt) != SALT_BYTES:
            raise FormatError(f"a salt is {SALT_BYTES} bytes, not {len(self.salt)}")

    @classmethod
    def of(cls, value: Any, salt: bytes) -> "Part":
        return cls(salt, canonical(value))

    @property
    def hash(self) -> bytes:
        return part_hash(self.salt, self.body)


def part_hash(salt: bytes, body: bytes) -> bytes:
    return sha256(salt + body).digest()


def leaf_data(record_hash: bytes, text_hash: bytes, sealed_hash: bytes) -> bytes:
    return bytes([FORMAT]) + record_hash + text_hash + sealed_hash


def export_line(
    index: int, record: Part | bytes, text: Part | bytes, sealed: Part | bytes, leaf: bytes | None = None
) -> bytes:
    """One entry, with its newline. A part that is withheld or erased is given as its hash.

    The line repeats the leaf's hash: the root alone would show that a log was edited, but not where.
    """
    parts = (record, text, sealed)
    leaf = leaf or leaf_hash(leaf_data(*(part.hash if isinstance(part, Part) else part for part in parts)))
    head = b'{"format":%d,"index":%d,"leaf":"%b"' % (FORMAT, index, leaf.hex().encode())
    return head + b',"record":%b,"text":%b,"sealed":%b}\n' % tuple(map(_write_part, parts))


def checkpoint_line(note: str) -> bytes:
    """The last line of an export, with its newline."""
    return b'{"format":%d,"checkpoint":%b}\n' % (FORMAT, json.dumps(note).encode())


def _write_part(part: Part | bytes) -> bytes:
    if not isinstance(part, Part):
        return b'{"hash":"%b"}' % part.hex().encode()
    body = part.body
    if not body.isascii():
        # An export is ASCII, so that no shell's code page and no reader's idea of a line break can harm it.
        body = _NOT_ASCII.sub(lambda match: json.dumps(match[0])[1:-1], body.decode()).encode()
    return b'{"salt":"%b","body":%b}' % (part.salt.hex().encode(), body)
