"""The statements that every post runs. On SQLite, SQLAlchemy's work around one is several times the database's own."""

import sqlite3
from collections import namedtuple
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

from service.storage.packed import Packed, pack, unpack

Values = Mapping[str, Any]

#: The driver lets go of the interpreter for each named parameter, and under load must wait to get it back.
_DIALECT = sqlite.dialect(paramstyle="qmark")


@dataclass(frozen=True, slots=True)
class _Compiled:
    sql: str
    #: The names of its parameters, in order.
    order: Sequence[str]
    #: The values that are written in the statement itself.
    fixed: Values
    packed: Sequence[str]

    def parameters(self, row: Values) -> list[Any]:
        values = {**self.fixed, **row}
        for name in self.packed:
            values[name] = None if values[name] is None else pack(values[name])
        return [values[name] for name in self.order]


class Prepared:
    """On SQLite it is compiled once and goes straight to the driver, where a flag reads as 0 or 1.

    It has no parameter that expands to a list.
    """

    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._packed = {one.name for one in getattr(statement, "selected_columns", ()) if isinstance(one.type, Packed)}
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def run(self, connection: Connection, *rows: Values) -> int:
        """Once for each of the rows, which all have the same names. Gives how many rows of the table that changed."""
        if not rows:
            return 0
        if not _is_direct(connection):
            return connection.execute(self._statement, rows).rowcount
        return self._on_sqlite(connection, rows)[0].rowcount

    def all(self, connection: Connection, values: Values) -> Sequence[Any]:
        if not _is_direct(connection):
            return connection.execute(self._statement, values).all()
        cursor, found = self._on_sqlite(connection, [values])
        if not found:
            return found
        rows = list(map(_row_type(cursor.description)._make, found))
        for name in self._packed:
            rows = [row._replace(**{name: getattr(row, name) and unpack(getattr(row, name))}) for row in rows]
        return rows

    def first(self, connection: Connection, values: Values) -> Any:
        """None if there is no row."""
        return next(iter(self.all(connection, values)), None)

    def scalar(self, connection: Connection, values: Values) -> Any:
        row = self.first(connection, values)
        return None if row is None else row[0]

    def _on_sqlite(self, connection: Connection, rows: Sequence[Values]) -> tuple[sqlite3.Cursor, list[Any]]:
        names = tuple(rows[0])
        compiled = self._compiled.get(names) or self._compiled.setdefault(names, self._compile(names))
        bound = list(map(compiled.parameters, rows))
        driver: Any = connection.connection.dbapi_connection
        try:
            cursor = driver.executemany(compiled.sql, bound) if bound[1:] else driver.execute(compiled.sql, bound[0])
            return cursor, cursor.fetchall()
        except sqlite3.Error as error:
            raise DBAPIError.instance(compiled.sql, None, error, sqlite3.Error) from error

    def _compile(self, names: Sequence[str]) -> _Compiled:
        compiled = self._statement.compile(dialect=_DIALECT, column_keys=names)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        return _Compiled(
            str(compiled),
            compiled.positiontup,
            {name: bind.value for name, bind in binds.items() if not bind.required},
            [name for name, bind in binds.items() if isinstance(bind.type, Packed)],
        )


def _is_direct(connection: Connection) -> bool:
    """Whoever listens to the engine, such as a profiler, still hears of every statement."""
    return connection.dialect.name == "sqlite" and not connection.engine.dispatch.before_cursor_execute


@cache
def _row_type(description: Sequence[Sequence[Any]]) -> Any:
    return namedtuple("Row", [column[0] for column in description], rename=True)
