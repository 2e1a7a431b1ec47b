"""Frozen records as the JSON texts of a game's state.

A record's field names are the stored format. A field that has its default is left out, so a later release can add one.
"""

import json
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from weakref import WeakValueDictionary

from rules.contract import Json
from rules.recent import Recent

R = TypeVar("R")

#: Longer records, such as tables, are cached by their size instead of their number.
_SHORT = 4_000
_LONG = Recent[Any](1_000_000)
#: The records with a `weakref_slot` that are still in use. So a report is made anew from the last one's exchanges.
_HELD = WeakValueDictionary[tuple[type, str], Any]()


def encode(record: object) -> str:
    return _ENCODER.encode(record)


def decode(kind: type[R], text: str) -> R:
    if len(text) > _SHORT:
        record: R = _LONG.get((kind.__name__, text), lambda: (_decoded.__wrapped__(kind, text), len(text)))
    else:
        record = _decoded(kind, text)  # type: ignore[arg-type]
    return record


@lru_cache(maxsize=256)
def _decoded(kind: type, text: str) -> Any:
    record = _HELD.get((kind, text))
    if record is None:
        record = _reader(kind)(json.loads(text))
        if hasattr(record, "__weakref__"):
            _HELD[kind, text] = record
    return record


def _set_fields(record: object) -> dict[str, Any]:
    return {name: value for name, default in _defaults(type(record)) if (value := getattr(record, name)) != default}  # type: ignore[arg-type]


# Sorted, because the log sorts a command's keys, and a replay must come to the very same texts.
_ENCODER = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False, default=_set_fields)


@cache
def _defaults(kind: type) -> tuple[tuple[str, object], ...]:
    return tuple(
        (field.name, field.default if field.default_factory is MISSING else field.default_factory())
        for field in fields(kind)
    )


@cache
def _reader(kind: Any) -> Callable[[Json], Any]:
    if isinstance(kind, type) and is_dataclass(kind):
        readers = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda stored: kind(**{name: readers[name](value) for name, value in stored.items()})
    origin, parts = get_origin(kind), get_args(kind)
    if origin is tuple and parts[-1] is ...:
        item = _reader(parts[0])
        return lambda stored: tuple(map(item, stored))
    if origin is tuple:
        return tuple
    if origin is UnionType and parts[1:] == (NoneType,):
        present = _reader(parts[0])
        return lambda stored: None if stored is None else present(stored)
    return lambda stored: stored
