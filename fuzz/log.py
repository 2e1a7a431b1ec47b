import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ledger.entry import PARTS, Part, export_line
from ledger.errors import BadKey, LedgerError
from ledger.export import decode_text, read_lines
from ledger.note import Verifier
from service.audit.findings import Unsound
from service.audit.verification import verify_log

WORDS = (
    "null",
    "true",
    "false",
    "[]",
    "{}",
    '""',
    "-1",
    "0",
    "9007199254740991",
    "\\ud800",
    "\\u0000",
    "\r\n",
    "\ufeff",
)


def check(data: bytes) -> None:
    key, _, export = data.partition(b"\n")
    try:
        verifier = Verifier.parse(key.decode(errors="replace"))
    except BadKey:
        return
    lines = list(read_lines(decode_text(io.BufferedReader(io.BytesIO(export)))))
    for version in (lines, _rehashed(lines)):
        with suppress(Unsound):
            verify_log(version, verifier, workers=1)


def _rehashed(lines: Iterable[str]) -> Iterator[str]:
    """Without this, nearly every change would stop at its line's hash."""
    for index, line in enumerate(lines):
        try:
            entry = json.loads(line)
            record, text, sealed = (Part.of(entry[name]["body"], bytes.fromhex(entry[name]["salt"])) for name in PARTS)
            line = export_line(index, record, text, sealed).decode()
        except (ValueError, LookupError, TypeError, RecursionError, LedgerError):
            pass
        yield line
