"""A page of a list. The next one starts from its last item, so nothing is counted and no row is skipped over."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, Row, Select

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    more: bool


def page_of(connection: Connection, query: Select[Any], size: int, read: Callable[[Row[Any]], Item]) -> Page[Item]:
    rows = connection.execute(query.limit(size + 1)).all()
    return Page([read(row) for row in rows[:size]], more=len(rows) > size)


def first_of(items: Sequence[Item], size: int) -> Page[Item]:
    return Page(list(items[:size]), more=len(items) > size)
