"""What a replay must remember grows with the log. The older part of it goes to a temporary file."""

import sqlite3

#: Characters kept in memory, counting each item's overhead as `_OVERHEAD`.
_ROOM = 12_000_000
_OVERHEAD = 200

#: The temporary file failed, which says nothing about the log.
ScratchError = sqlite3.OperationalError


class Scratch:
    """Texts under text keys."""

    def __init__(self, room: int = _ROOM) -> None:
        self._room = room
        self._used = 0
        self._recent: dict[str, str | None] = {}
        self._file: sqlite3.Connection | None = None

    def get(self, key: str) -> str | None:
        if key in self._recent or self._file is None:
            return self._recent.get(key)
        row = self._file.execute("SELECT value FROM items WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, key: str, value: str | None) -> None:
        if key in self._recent:
            self._used += len(value or "") - len(self._recent[key] or "")
        else:
            self._used += len(key) + len(value or "") + _OVERHEAD
        self._recent[key] = value
        if self._used > self._room:
            self._spill()

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _spill(self) -> None:
        if self._file is None:
            # With an empty name, SQLite makes a private file and removes it by itself.
            self._file = sqlite3.connect("")
            self._file.execute("PRAGMA journal_mode = OFF")
            self._file.execute("CREATE TABLE items (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")
        with self._file:
            self._file.executemany("REPLACE INTO items VALUES (?, ?)", sorted(self._recent.items()))
        self._recent.clear()
        self._used = 0
