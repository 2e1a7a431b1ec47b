"""The tables that a game's masters have set."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rules.codec import encode
from rules.draws.checking import check_rows, circle_or_depth, named_in
from rules.refusal import Refusal
from rules.store import Records, Store
from rules.tables.model import DEEPEST, RollTable
from rules.tables.storing import store_table
from rules.vocabulary import fold

MOST_TABLES = 100
_INDEX = "tables"


@dataclass(frozen=True, slots=True)
class _Index:
    #: By folded name: the name as it was typed, then the folded names in its rows.
    entries: Mapping[str, list[str]] = field(default_factory=dict)


def _entries(store: Records) -> Mapping[str, list[str]]:
    return (store.load(_Index, _INDEX) or _Index()).entries if store.game().tables else {}


def names(store: Records) -> list[str]:
    return sorted((entry[0] for entry in _entries(store).values()), key=fold)


def put(store: Store, table: RollTable) -> None:
    """In place of one with its name."""
    check_rows(table)
    key = fold(table.name)
    entries = {**_entries(store), key: [table.name, *sorted(named_in(table) - {fold(table.by or "")})]}
    if len(entries) > MOST_TABLES:
        raise Refusal("too-many-tables", "table", limit=MOST_TABLES)
    for name, circle in circle_or_depth({name: entry[1:] for name, entry in entries.items()}):
        if circle:
            raise Refusal("table-circle", table=table.name)
        raise Refusal("tables-too-deep", table=entries[name][0], limit=DEEPEST)
    store_table(store, table.name, table)
    _save(store, entries)


def remove(store: Store, name: str) -> None:
    store_table(store, name, None)
    _save(store, {key: entry for key, entry in _entries(store).items() if key != fold(name)})


def _save(store: Store, entries: Mapping[str, list[str]]) -> None:
    store.set(_INDEX, encode(_Index(entries)))
    store.put_game(replace(store.game(), tables=len(entries)))
