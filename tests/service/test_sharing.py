"""Work that shares a commit on SQLite."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import insert

from service.storage.tables import answered
from tests.support.waiting import wait_for


def test_work_that_fails_takes_none_of_the_rest_with_it(harness):
    database = harness.start().service.database
    under_way, go_on, workers = threading.Event(), threading.Event(), {}

    def write(name, connection):
        connection.execute(insert(answered).values(forum="main", post_id=name))
        workers[name] = threading.current_thread()
        under_way.set()
        go_on.wait(60)
        if name == "bad":
            raise ZeroDivisionError
        return name

    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(database.share, lambda connection: write("first", connection))
        under_way.wait(60)
        later = {
            name: pool.submit(database.share, lambda connection, name=name: write(name, connection))
            for name in ("one", "bad", "two")
        }
        wait_for(lambda: len(database._shared._queue) == 4, "the three to queue")
        go_on.set()

    assert [future.result() for future in (first, later["one"], later["two"])] == ["first", "one", "two"]
    with pytest.raises(ZeroDivisionError):
        later["bad"].result()
    assert [row.post_id for row in harness.rows(answered)] == ["first", "one", "two"]
    assert len({workers[name] for name in later}) == 1
