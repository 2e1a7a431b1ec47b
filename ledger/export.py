"""Reads an export line by line, as it was written or as Windows tools have saved it."""

import codecs
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from ledger.encoding import from_hex
from ledger.entry import FORMAT, PARTS, SALT_BYTES, canonical, canonical_plain, leaf_data, part_hash
from ledger.errors import FormatError, UnknownVersion
from ledger.merkle import HASH_BYTES, leaf_hash

#: Several times what the longest post makes; it keeps a file without line breaks from filling the memory.
LONGEST_LINE = 32 * 2**20

_ENTRY_FIELDS = {"format", "index", "leaf", *PARTS}
_CHECKPOINT_FIELDS = {"format", "checkpoint"}
_OPEN_PART_FIELDS = {"salt", "body"}


class Missing:
    """The body of a part that an export gives by its hash alone."""


@dataclass(frozen=True, slots=True)
class EntryLine:
    index: int
    leaf: bytes
    #: Each is the part's JSON value, or `Missing`.
    record: Any
    text: Any
    sealed: Any

    @property
    def play(self) -> dict[str, Any]:
        """The record, joined with the sealed part where that is there. Both must be objects."""
        play: dict[str, Any] = self.record if self.sealed is Missing or not self.sealed else self.record | self.sealed
        return play


@dataclass(frozen=True, slots=True)
class CheckpointLine:
    note: str


def decode_text(stream: io.BufferedReader) -> io.TextIOWrapper:
    """UTF-8, or the UTF-16 that PowerShell's `>` writes. Damaged bytes stay in their line, which then fails."""
    start = stream.peek(2)[:2]
    if start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        encoding = "utf-16"
    else:
        encoding = "utf-16-le" if start == b"{\x00" else "utf-8-sig"
    return io.TextIOWrapper(stream, encoding=encoding, errors="replace")


def read_lines(text: io.TextIOWrapper) -> Iterator[str]:
    """The lines that are not blank."""
    while line := text.readline(LONGEST_LINE):
        if not line.isspace():
            yield line


def parse_line(line: str) -> EntryLine | CheckpointLine:
    """Spacing, escapes and the order of keys are free, since the hashes are over canonical JSON. Nothing else is."""
    try:
        value = _decode(line)
    except (ValueError, RecursionError):
        raise FormatError("the line is not JSON: the file is damaged, cut short, or not an export") from None
    return _line_of(value, canonical_plain)


def parse_value(value: Any) -> EntryLine | CheckpointLine:
    return _line_of(value, canonical)


def _line_of(value: Any, write: Callable[[Any], bytes]) -> EntryLine | CheckpointLine:
    if not isinstance(value, dict) or type(value.get("format")) is not int:
        raise FormatError("the line names no format version: it is not a line of an export")
    if value["format"] != FORMAT:
        raise UnknownVersion(f"the line has format version {value['format']}, and this release reads only {FORMAT}")
    if value.keys() == _CHECKPOINT_FIELDS and isinstance(value["checkpoint"], str):
        return CheckpointLine(value["checkpoint"])
    if value.keys() != _ENTRY_FIELDS or type(value["index"]) is not int:
        raise FormatError("the line has neither the fields of an entry nor those of a checkpoint")
    record_hash, record = _read_part("record", value["record"], write)
    text_hash, text = _read_part("text", value["text"], write)
    sealed_hash, sealed = _read_part("sealed", value["sealed"], write)
    leaf = leaf_hash(leaf_data(record_hash, text_hash, sealed_hash))
    if leaf.hex() != value["leaf"]:
        raise FormatError("it was altered: its parts do not give its leaf hash")
    return EntryLine(value["index"], leaf, record, text, sealed)


def _read_part(name: str, part: Any, write: Callable[[Any], bytes]) -> tuple[bytes, Any]:
    if isinstance(part, dict):
        if part.keys() == _OPEN_PART_FIELDS:
            salt = from_hex(part["salt"], SALT_BYTES, f"its {name} salt")
            return part_hash(salt, write(part["body"])), part["body"]
        if part.keys() == {"hash"}:
            return from_hex(part["hash"], HASH_BYTES, f"its {name} hash"), Missing
    raise FormatError(f"its {name} part is neither a salt with a body nor a hash")


def _refuse_number(text: str) -> NoReturn:
    raise FormatError(f"the log holds only whole numbers, not {text[:20]}")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person could read one value while the hash covers the other."""
    value = dict(pairs)
    if len(value) != len(pairs):
        raise FormatError("it was altered: a key stands twice in one object")
    return value


_decode = json.JSONDecoder(
    parse_float=_refuse_number, parse_constant=_refuse_number, object_pairs_hook=_unique_keys
).decode
