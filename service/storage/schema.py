"""Brings a database to this release's schema."""

from importlib.resources import files

from sqlalchemy import Connection, inspect, text

from service.problems import Problem
from service.storage.database import Database

#: The newest revision in migrations/versions. Knowing it here spares most starts the loading of Alembic.
REVISION = "0001"
_MIGRATION_LOCK = 0x726F6C6C


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def migrate(database: Database) -> bool:
    """Whether there was anything to do. Processes that start together take turns."""
    with database.read() as connection:
        if revision_of(connection) == REVISION:
            return False
    from alembic.command import upgrade
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(files("service.storage") / "migrations").replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    with database.write() as connection:
        if not database.is_sqlite:
            connection.execute(text("SET LOCAL lock_timeout = 0"))
            connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
        found = revision_of(connection)
        if found is not None and found not in known:
            raise Problem(f"The database has schema {found}, from a newer Rollwarden. Upgrade this one.")
        config.attributes["connection"] = connection
        upgrade(config, "head")
    return found != REVISION
