"""Lets the threads that wait to write share one commit, and so one wait for the disk."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

Result = TypeVar("Result")


@dataclass(slots=True)
class _Request:
    work: Callable[[Connection], Any]
    done: bool = False
    result: Any = None
    error: Exception | None = None


class SharedCommits:
    """The first thread to come does the work of all that have come by the time it gets its transaction."""

    def __init__(self, transaction: Callable[[], AbstractContextManager[Connection]]) -> None:
        self._transaction = transaction
        self._waiting: list[_Request] = []
        self._led = False
        self._changed = threading.Condition()

    def __call__(self, work: Callable[[Connection], Result]) -> Result:
        request = _Request(work)
        with self._changed:
            self._waiting.append(request)
            self._changed.wait_for(lambda: request.done or not self._led)
            leads = not request.done
            self._led |= leads
        if leads:
            self._lead()
        if request.error:
            raise request.error
        return cast(Result, request.result)

    def _lead(self) -> None:
        requests: list[_Request] = []
        try:
            with self._transaction() as connection:
                requests = self._take_waiting()
                for request in requests:
                    _do(connection, request, alone=len(requests) == 1)
        except Exception as error:
            requests = requests or self._take_waiting()
            for request in requests:
                request.error = error
        with self._changed:
            for request in requests:
                request.done = True
            self._led = False
            self._changed.notify_all()

    def _take_waiting(self) -> list[_Request]:
        with self._changed:
            requests, self._waiting = self._waiting, []
        return requests


def _do(connection: Connection, request: _Request, alone: bool) -> None:
    if alone:
        request.result = request.work(connection)
        return
    connection.exec_driver_sql("SAVEPOINT shared")
    try:
        request.result = request.work(connection)
    except OperationalError:
        # After a full or failing disk, SQLite may have rolled everything back.
        raise
    except Exception as error:
        connection.exec_driver_sql("ROLLBACK TO shared")
        request.error = error
