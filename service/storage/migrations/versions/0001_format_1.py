"""The tables of format 1. It is released, so it never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "access_links",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("api_only", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("issued_at", sa.BigInteger(), nullable=False),
        sa.Column("opened_at", sa.BigInteger()),
        sa.Column("revoked_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("token_hash", name="access_links_by_token"),
    )
    op.create_table(
        "answered",
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("forum", "post_id"),
    )
    op.create_table(
        "appointments",
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("person", "game"),
    )
    op.create_table(
        "contacts",
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("webhook_at", sa.BigInteger()),
        sa.Column("send_after", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("look_up_after", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("poll_after", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("polled_at", sa.BigInteger()),
        sa.Column("started_at", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("caught_up_at", sa.BigInteger()),
        sa.Column("cursor", sa.Text()),
        sa.Column("look_up_error", sa.Text()),
        sa.Column("poll_error", sa.Text()),
        sa.Column("beacon_error", sa.Text()),
        sa.PrimaryKeyConstraint("forum"),
    )
    op.create_table(
        "entries",
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("entry", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("hashes", sa.LargeBinary(), nullable=False),
        sa.Column("record_salt", sa.LargeBinary(), nullable=False),
        sa.Column("record", sa.Text(), nullable=False),
        sa.Column("text_salt", sa.LargeBinary()),
        sa.Column("text", sa.Text()),
        sa.Column("text_hash", sa.LargeBinary(), nullable=False),
        sa.Column("sealed_salt", sa.LargeBinary(), nullable=False),
        sa.Column("sealed", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("logged", sa.BigInteger(), nullable=False),
        sa.Column("visibility", sa.Text(), nullable=False),
        sa.Column("game", sa.Text()),
        sa.Column("post", sa.BigInteger()),
        sa.Column("person", sa.Text()),
        sa.Column("at", sa.BigInteger()),
        sa.Column("status", sa.Text()),
        sa.Column("roll", sa.BigInteger()),
        sa.Column("receipt", sa.Text()),
        sa.Column("shown", sa.Text()),
        sa.Column("rules_on", sa.Text()),
        sa.Column("counted", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("secret", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("revealed", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("edited", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("deleted", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("corrected", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("void", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("forum", "entry"),
    )
    op.create_index("entries_by_person", "entries", ["person", "at"])
    op.create_index("entries_by_post", "entries", ["post"])
    _partial_index("entries_by_receipt", "entries", ["receipt"], "receipt IS NOT NULL", unique=True)
    _partial_index("roll_log_by_date", "entries", ["forum", "logged", "entry"], "roll IS NOT NULL")
    _partial_index("roll_log_by_game", "entries", ["game", "entry"], "roll IS NOT NULL")
    _partial_index("roll_log_by_game_and_person", "entries", ["game", "person", "entry"], "roll IS NOT NULL")
    _partial_index("roll_log_by_person", "entries", ["person", "entry"], "roll IS NOT NULL")
    _partial_index("roll_log_corrected", "entries", ["forum", "entry", "game", "person"], "corrected")
    _partial_index("roll_log_deleted", "entries", ["forum", "entry", "game", "person"], "deleted")
    _partial_index("roll_log_edited", "entries", ["forum", "entry", "game", "person"], "edited")
    _partial_index("roll_log_hidden", "entries", ["game", "entry"], "secret OR visibility = 'whisper'")
    _partial_index("roll_log_void", "entries", ["forum", "entry", "game", "person"], "void")
    _partial_index("rolls_by_game", "entries", ["game", "roll"], "roll IS NOT NULL", unique=True)
    _partial_index("rulings_by_game", "entries", ["game", "entry"], "rules_on IS NOT NULL")
    op.create_table(
        "faces",
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("sides", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("face", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("times", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("forum", "person", "sides", "face"),
    )
    op.create_table(
        "fights",
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("thread_id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("game", "number"),
        sa.UniqueConstraint("token", name="fights_by_token"),
    )
    op.create_index("fights_by_state", "fights", ["forum", "state", "since"])
    op.create_table(
        "games",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("scope_id", sa.Text(), nullable=False),
        sa.Column("category_id", sa.Text()),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("active_at", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("token", name="games_by_token"),
    )
    op.create_index("games_by_activity", "games", ["forum", "active_at"])
    op.create_table(
        "inbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("post", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("rank", sa.BigInteger(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("received", sa.BigInteger(), nullable=False),
        sa.Column("declaration", sa.BigInteger()),
        sa.Column("policy", sa.BigInteger()),
        sa.Column("round", sa.BigInteger()),
        sa.Column("signature", sa.LargeBinary()),
        sa.Column("queued", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _partial_index("inbox_awaiting_beacon", "inbox", ["game", "declaration"], "round IS NOT NULL AND signature IS NULL")
    op.create_index("inbox_by_game", "inbox", ["game"])
    op.create_table(
        "joins",
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("thread_id", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("forum", "thread_id"),
    )
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.Column("lapses", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "logs",
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("verifier_key", sa.Text(), nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("frontier", sa.LargeBinary(), nullable=False),
        sa.Column("policies", sa.Text(), nullable=False),
        sa.Column("forked_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("forum"),
    )
    op.create_table(
        "lookups",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("received", sa.BigInteger(), nullable=False),
        sa.Column("attempts", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("lookups_by_post", "lookups", ["forum", "post_id"])
    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("thread_id", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("post", sa.BigInteger(), nullable=False),
        sa.Column("reply_id", sa.Text(), nullable=False),
        sa.Column("marker", sa.Text(), nullable=False),
        sa.Column("entry", sa.BigInteger(), nullable=False),
        sa.Column("lang", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("final", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("results", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("received", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("attempts", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("unsure", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("sent_at", sa.BigInteger()),
        sa.Column("sent_as", sa.Text()),
        sa.Column("moderated", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("outbox_by_post", "outbox", ["post"])
    _partial_index("outbox_open", "outbox", ["forum", "id"], "state IN ('waiting', 'sending')")
    _partial_index("outbox_open_by_thread", "outbox", ["forum", "thread_id", "id"], "state IN ('waiting', 'sending')")
    _partial_index("outbox_parked", "outbox", ["forum", "id"], "state = 'parked'")
    op.create_table(
        "people",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_key", sa.Text(), nullable=False),
        sa.Column("groups", sa.Text(), nullable=False),
        sa.Column("staff", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("named_at", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("people_by_name", "people", ["forum", "name_key"])
    op.create_table(
        "posts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("forum", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("thread_id", sa.Text(), nullable=False),
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("visibility", sa.Text(), nullable=False),
        sa.Column("written", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text()),
        sa.Column("number", sa.BigInteger()),
        sa.Column("local", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("version_at", sa.BigInteger()),
        sa.Column("text_hash", sa.Text()),
        sa.Column("deleted", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("deletion_at", sa.BigInteger(), server_default=sa.text("0"), nullable=False),
        sa.Column("standing", sa.Text()),
        sa.Column("edited", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("forum", "post_id", name="posts_by_post_id"),
    )
    _partial_index("local_posts_by_game", "posts", ["game", "id"], "local")
    op.create_index("posts_by_person", "posts", ["person", "game"])
    op.create_index("posts_by_thread", "posts", ["forum", "thread_id", "id"])
    op.create_table(
        "sessions",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("link", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("opened_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("secret_hash", "link"),
    )
    op.create_index("sessions_by_link", "sessions", ["link", "opened_at"])
    op.create_table(
        "states",
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("game", "key"),
    )
    _partial_index(
        "busy_threads",
        "states",
        ["game"],
        "substr(\"key\", 1, 7) = 'thread:' AND (value LIKE '%\"fight\":%' OR value LIKE '%\"pending\":%')",
    )
    op.create_table(
        "words",
        sa.Column("game", sa.Text(), nullable=False),
        sa.Column("is_name", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("game", "key"),
    )
    op.create_index("names_by_game", "words", ["game", "is_name"])


def _partial_index(name: str, table: str, columns: list[str], where: str, unique: bool = False) -> None:
    op.create_index(name, table, columns, unique=unique, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
