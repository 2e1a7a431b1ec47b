"""The parts that web and worker processes share."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from service.config.model import PRACTICE, Config, ForumConfig
from service.links import Links
from service.log.forking import log_fork
from service.log.forum_log import Forked, ForumLog
from service.log.opening import open_log, prepare_log
from service.log.restricting import restrict_categories
from service.problems import Problem
from service.rush import Rush
from service.storage.database import Database
from service.storage.leases import Leases
from service.storage.schema import migrate
from service.workload import Workload
from webhooks.forum import Forum
from webhooks.kinds import KINDS

Job = Literal["look_up", "adjudicate", "fetch_beacons", "deliver", "catch_up", "send_links", "remind"]
#: Tells a worker that a forum has a job due. It never raises, and may do nothing: every worker also sweeps.
Wake = Callable[[Job, str], None]


@dataclass(frozen=True, slots=True)
class ConnectedForum:
    config: ForumConfig
    adapter: Forum
    log: ForumLog
    #: When the forum was connected. Earlier posts are not rolled.
    since: int
    workload: Workload = field(default_factory=Workload, compare=False)
    rush: Rush = field(default_factory=Rush, compare=False)

    @property
    def name(self) -> str:
        return self.config.name


@dataclass(frozen=True, slots=True)
class Service:
    config: Config
    database: Database
    leases: Leases
    links: Links
    forums: dict[str, ConnectedForum]
    wake: Wake = lambda job, forum: None
    #: Once set, jobs finish the step that they are in and take no other.
    stopping: threading.Event = field(default_factory=threading.Event)


def open_database(config: Config) -> Database:
    """With this release's schema, created or migrated if need be."""
    try:
        config.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Problem(f"{config.data}: cannot be the data folder: {error.strerror}") from error
    database = Database(config.database_url)
    migrate(database)
    return database


def open_service(config: Config) -> Service:
    """Creates schema, keys and each log's first entry on first use. Any number of processes may do so at once."""
    database = open_database(config)
    forums = {}
    for name, forum in config.forums.items():
        log = _prepare(database, config, forum)
        restrict_categories(database, log, forum.restricted_categories)
        with database.read() as connection:
            forums[name] = ConnectedForum(forum, KINDS[forum.kind](forum.adapter), log, log.head(connection).since)
    return Service(config, database, Leases(database), Links(config.public_url), forums)


def stored_log(database: Database, config: Config, forum: str) -> ForumLog:
    """The log of a forum that has one, whether or not it is still configured. Changes nothing."""
    with database.read() as connection:
        log = open_log(connection, config.data, forum)
    if log is None:
        if forum in config.forums:
            raise Problem(f"The forum {forum} has no log in {config.data} yet. `rollwarden serve` starts one.")
        raise Problem(f"There is no forum named {forum}. Configured: {', '.join(config.forums) or 'none'}.")
    return log


def _prepare(database: Database, config: Config, forum: ForumConfig) -> ForumLog:
    try:
        return prepare_log(database, config.data, forum.name, forum.beacon)
    except Forked:
        if forum.name != PRACTICE:
            raise
    # Nothing rests on the practice log, so its break is logged without troubling the admin.
    log = stored_log(database, config, PRACTICE)
    log_fork(database, log, forum.beacon, "The practice log goes on from an older database.", [])
    return log
