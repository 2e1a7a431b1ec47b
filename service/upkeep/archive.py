"""The backup file: gzipped JSON Lines, written and read a line at a time.

    {"format": "rollwarden-backup", "version": 1, "schema": "0001", "made": <Unix seconds>}
    {"forum": "main", "keys": "rollwarden-keys-1:..." or null, "checkpoints": [[size, "<root>", "<post id>"], ...]}
    {"table": "entries", "columns": [...], "binary": [...], "rows": [[...], ...]}
    {"sha256": "<of all the lines above>"}

A forum or a table takes as many lines as it needs. Roots and `binary` columns are hex.
"""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from service.log.keys import Keys
from service.log.witness import Sighting
from service.problems import Problem

FORMAT = "rollwarden-backup"
VERSION = 1
_GZIP_MAGIC = b"\x1f\x8b"
_LONGEST_HEADER = 4096


@dataclass(frozen=True, slots=True)
class Header:
    #: The revision that the tables had.
    schema: str
    #: Unix seconds.
    made: int


@dataclass(frozen=True, slots=True)
class ForumFiles:
    """What a forum keeps outside the database."""

    forum: str
    keys: Keys | None = field(repr=False)
    checkpoints: Sequence[Sighting]


@dataclass(frozen=True, slots=True)
class Rows:
    table: str
    columns: Sequence[str]
    binary: Sequence[str]
    rows: Sequence[Sequence[Any]]


Section = ForumFiles | Rows


def write_archive(file: IO[bytes], header: Header, sections: Iterable[Section]) -> None:
    digest = hashlib.sha256()
    # Most of a log is hashes, which a higher level only takes longer over.
    with gzip.GzipFile(filename="", mode="wb", fileobj=file, compresslevel=3) as packed:

        def write(fields: dict[str, Any]) -> None:
            line = json.dumps(fields, separators=(",", ":"), default=bytes.hex).encode() + b"\n"
            digest.update(line)
            packed.write(line)

        write({"format": FORMAT, "version": VERSION, "schema": header.schema, "made": header.made})
        for section in sections:
            write(_dump(section))
        write({"sha256": digest.hexdigest()})


class Archive:
    """`file` can seek. It may have been unpacked, as browsers do to a download."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        self.name = name
        try:
            first = json.loads(self._from_start().readline(_LONGEST_HEADER))
            if first["format"] != FORMAT:
                raise ValueError
            if first["version"] != VERSION:
                raise Problem(
                    f"{name}: a backup of format {first['version']!r}, from a newer Rollwarden. Upgrade this one."
                )
            self.header = Header(str(first["schema"]), int(first["made"]))
        except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
            raise Problem(f"{name}: not a Rollwarden backup, or its start is damaged.") from error

    def sections(self) -> Iterator[Section]:
        """Only the end shows that the file is whole, so read it through once before trusting any of it."""
        try:
            lines = self._from_start()
            digest = hashlib.sha256(lines.readline())
            for line in lines:
                fields = json.loads(line)
                if "sha256" in fields:
                    # Reading on to the end also makes gzip check its own sum.
                    if fields["sha256"] != digest.hexdigest() or lines.read(1):
                        raise ValueError
                    return
                digest.update(line)
                yield _load(fields, self.name)
            raise EOFError
        except EOFError as error:
            raise Problem(f"{self.name}: the backup is cut short, and cannot be restored.") from error
        except (OSError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
            raise Problem(f"{self.name}: the backup is damaged, and cannot be restored.") from error

    def _from_start(self) -> IO[bytes] | gzip.GzipFile:
        self._file.seek(0)
        packed = self._file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
        self._file.seek(0)
        return gzip.GzipFile(mode="rb", fileobj=self._file) if packed else self._file


def _dump(section: Section) -> dict[str, Any]:
    if isinstance(section, Rows):
        return {"table": section.table, "columns": section.columns, "binary": section.binary, "rows": section.rows}
    checkpoints = [(seen.size, seen.root, seen.post_id) for seen in section.checkpoints]
    return {"forum": section.forum, "keys": section.keys and section.keys.line(), "checkpoints": checkpoints}


def _load(fields: dict[str, Any], name: str) -> Section:
    if "forum" in fields:
        keys = None if fields["keys"] is None else Keys.parse(str(fields["keys"]), f"{name} is damaged")
        checkpoints = [
            Sighting(int(size), bytes.fromhex(root), str(post)) for size, root, post in fields["checkpoints"]
        ]
        return ForumFiles(str(fields["forum"]), keys, checkpoints)
    for position in map(list(fields["columns"]).index, fields["binary"]):
        for row in fields["rows"]:
            if row[position] is not None:
                row[position] = bytes.fromhex(row[position])
    return Rows(str(fields["table"]), fields["columns"], fields["binary"], fields["rows"])
