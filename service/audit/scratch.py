"""What a replay must remember grows with the log. The older part of it goes to a temporary file."""

import sqlite3

#: Characters kept in memory, counting each item's overhead as `_OVERHEAD`.
_ROOM = 12_000_000
_OVERHEAD = 200
#: Each key in the file marks one of so many bytes by its hash. Few new keys then have to be looked for there.
_MARKS = 2**22

#: The temporary file failed, which says nothing about the log.
ScratchError = sqlite3.OperationalError


class Scratch:
    """Texts under text keys."""

    def __init__(self, room: int = _ROOM) -> None:
        self._room = room
        self._used = 0
        self._recent: dict[str, str | None] = {}
        #: The keys in `_recent` that the file lacks, or has with another text.
        self._changed: set[str] = set()
        self._file: sqlite3.Connection | None = None
        self._marks = bytearray(_MARKS)

    def get(self, key: str) -> str | None:
        if key in self._recent or self._file is None or not self._marks[hash(key) % _MARKS]:
            return self._recent.get(key)
        row = self._file.execute("SELECT value FROM items WHERE key = ?", (key,)).fetchone()
        value: str | None = row[0] if row else None
        # Most reads are of the few keys that each command of a game wants, and which seldom change.
        self._keep(key, value)
        return value

    def put(self, key: str, value: str | None) -> None:
        self._changed.add(key)
        self._keep(key, value)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _keep(self, key: str, value: str | None) -> None:
        if key in self._recent:
            self._used += len(value or "") - len(self._recent[key] or "")
        else:
            self._used += len(key) + len(value or "") + _OVERHEAD
        self._recent[key] = value
        if self._used > self._room:
            self._spill()

    def _spill(self) -> None:
        if self._file is None:
            # With an empty name, SQLite makes a private file and removes it by itself.
            self._file = sqlite3.connect("")
            self._file.execute("PRAGMA journal_mode = OFF")
            self._file.execute("CREATE TABLE items (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")
        with self._file:
            changes = [(key, self._recent[key]) for key in sorted(self._changed)]
            self._file.executemany("REPLACE INTO items VALUES (?, ?)", changes)
        for key in self._changed:
            self._marks[hash(key) % _MARKS] = 1
        self._changed.clear()
        self._recent.clear()
        self._used = 0
