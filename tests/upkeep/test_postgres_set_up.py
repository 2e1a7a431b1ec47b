"""PostgreSQL as admins really create it."""

import uuid

import psycopg
import pytest

from service.config.loading import database_url
from service.problems import Problem


@pytest.fixture
def create(postgres, harness):
    """Points the harness at a new database, made with these options for a new user."""

    def create(options):
        name, url = f"test_{uuid.uuid4().hex}", postgres.new_database()
        with psycopg.connect(url, autocommit=True) as admin:
            admin.execute(f"CREATE USER {name}")
            admin.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options.format(user=name)}")
        with psycopg.connect(f"{url.rpartition('/')[0]}/{name}", autocommit=True, client_encoding="utf8") as admin:
            # The default since PostgreSQL 15: only a database's owner may create tables in it.
            admin.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
            if "OWNER" in options:
                admin.execute(f"GRANT CREATE ON SCHEMA public TO {name}")
        harness.database_url = database_url(f"postgres://{name}@127.0.0.1:{postgres.port}/{name}", harness.data)
        return harness

    return create


def test_a_database_made_under_the_c_locale_holds_any_text(create):
    reply = create("OWNER {user} ENCODING SQL_ASCII").start().post("[roll=Zażółć 🎲]1d6[/roll]")
    assert reply["results"][0]["label"] == "Zażółć 🎲"


@pytest.mark.parametrize(
    ("options", "cause"), [("OWNER {user} ENCODING LATIN1", "Create it as UTF8"), ("", "permission denied for schema")]
)
def test_an_unfit_database_is_refused_with_the_cause(create, options, cause):
    with pytest.raises(Problem, match=cause):
        create(options).start()
