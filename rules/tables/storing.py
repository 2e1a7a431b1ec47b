"""Where a game's state keeps a table that its masters have set."""

from rules.codec import encode
from rules.store import Records, Store
from rules.tables.model import RollTable
from rules.vocabulary import fold


def stored_table(store: Records, name: str) -> RollTable | None:
    return store.load(RollTable, _key(name)) if store.game().tables else None


def store_table(store: Store, name: str, table: RollTable | None) -> None:
    store.set(_key(name), encode(table) if table else None)


def _key(name: str) -> str:
    return f"table:{fold(name)}"
