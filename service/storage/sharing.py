"""Lets the threads that wait to write share one commit, and so one wait for the disk."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, text
from sqlalchemy.exc import OperationalError

from service.storage.prepared import Prepared

Result = TypeVar("Result")

_SAVEPOINT = Prepared(text("SAVEPOINT shared"))
# While savepoints pile up, SQLite keeps the pages of each, and soon does so in a temporary file.
_RELEASE = Prepared(text("RELEASE shared"))


@dataclass(slots=True)
class _Request:
    work: Callable[[Connection], Any]
    durable: bool
    #: Set when the work is done, or when its thread is to lead the next commit.
    called: threading.Event = field(default_factory=threading.Event)
    done: bool = False
    result: Any = None
    error: Exception | None = None


class SharedCommits:
    """One thread does the work of all that came while the previous commit was under way."""

    def __init__(self, transaction: Callable[[bool], AbstractContextManager[Connection]]) -> None:
        self._transaction = transaction
        #: The thread of the first request leads. Requests leave when they are done.
        self._queue: list[_Request] = []
        self._lock = threading.Lock()

    def __call__(self, work: Callable[[Connection], Result], durable: bool) -> Result:
        request = _Request(work, durable)
        with self._lock:
            self._queue.append(request)
            leads = len(self._queue) == 1
        if not leads:
            request.called.wait()
        if not request.done:
            self._lead()
        if request.error:
            raise request.error
        return cast(Result, request.result)

    def _lead(self) -> None:
        with self._lock:
            requests = self._queue.copy()
        try:
            with self._transaction(any(request.durable for request in requests)) as connection:
                for request in requests:
                    _do(connection, request, alone=len(requests) == 1)
        except Exception as error:
            for request in requests:
                request.error = error
        for request in requests:
            request.done = True
        with self._lock:
            del self._queue[: len(requests)]
            for request in (*requests, *self._queue[:1]):
                request.called.set()


def _do(connection: Connection, request: _Request, alone: bool) -> None:
    if alone:
        request.result = request.work(connection)
        return
    _SAVEPOINT.run(connection, {})
    try:
        request.result = request.work(connection)
    except OperationalError:
        # After a full or failing disk, SQLite may have rolled everything back.
        raise
    except Exception as error:
        connection.exec_driver_sql("ROLLBACK TO shared")
        request.error = error
    _RELEASE.run(connection, {})
