import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from rollwarden.options import forum_option, stored_data
from rollwarden.terminal import counted, printable
from service import clock
from service.audit.comparison import Comparison, Difference, Kind
from service.audit.forum_reading import tagged_threads, thread_posts
from service.config.loading import load_config
from service.config.model import Config
from service.problems import Problem
from service.running import ConnectedForum, open_database, stored_log
from service.storage.database import Database
from webhooks.errors import ForumError, PermanentError
from webhooks.kinds import KINDS


@click.command("audit")
@forum_option
@click.option("--thread", "threads", multiple=True, metavar="ID", help="Only this thread. May be repeated.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for every difference.")
@stored_data
def command(forum: str, threads: Sequence[str], as_json: bool, data: Path | None, config_file: Path | None) -> None:
    """Compare the log with the forum: tagged posts without an entry, changed posts, missing or altered replies.

    It only reads. Exits 1 if it finds a fault, or cannot read the forum.
    """
    config = load_config(data, config_file)
    database = open_database(config)
    connected = _connect(database, config, forum)
    comparison = Comparison(connected, config.limits.commands_per_post, clock.now())
    try:
        if not threads:
            with database.read() as connection:
                threads = [*comparison.logged_threads(connection), *tagged_threads(connected)]
        threads = sorted(set(threads), key=lambda id: (len(id), id))
        differences = _compare(database, connected, comparison, threads)
    except ForumError as error:
        raise Problem(f"The forum cannot be read, so the audit is not complete: {printable(str(error))}") from error
    for difference in sorted(differences, key=lambda one: not one.kind.is_fault):
        _print(difference, as_json)
    faults = sum(one.kind.is_fault for one in differences)
    click.echo(
        f"Compared {counted(comparison.posts, 'tagged post')} and {counted(comparison.replies, 'reply', 'replies')} "
        f"in {counted(len(threads), 'thread')}: {counted(faults, 'fault') if faults else 'no faults'}.",
        err=as_json,
    )
    if faults:
        raise SystemExit(1)


def _connect(database: Database, config: Config, forum: str) -> ConnectedForum:
    log = stored_log(database, config, forum)
    if forum not in config.forums:
        raise Problem(f"The forum {forum} has a log but is not configured, so there is no address to read it from.")
    settings = config.forums[forum]
    if not KINDS[settings.kind].readable:
        raise Problem(
            f"A forum of the kind {settings.kind} cannot be read back. Copy its replies into a file instead, "
            "and give that to `rollwarden verify --against`."
        )
    with database.read() as connection:
        return ConnectedForum(settings, KINDS[settings.kind](settings.adapter), log, log.head(connection).since)


def _compare(
    database: Database, forum: ConnectedForum, comparison: Comparison, threads: Sequence[str]
) -> list[Difference]:
    differences: list[Difference] = []
    read: set[str] = set()
    console = Console(stderr=True)
    for thread in track(threads, "Reading threads", console=console, transient=True, disable=not console.is_terminal):
        time.sleep(forum.adapter.pace if read else 0)
        try:
            posts = thread_posts(forum, thread)
        except PermanentError as error:
            differences.append(Difference(Kind.UNREAD, thread, None, None, f"it may be deleted or hidden: {error}"))
            continue
        read.add(thread)
        with database.read() as connection:
            differences += comparison.compare(connection, posts)
    with database.snapshot() as connection:
        return [*differences, *comparison.missing(connection, read)]


def _print(difference: Difference, as_json: bool) -> None:
    kind = difference.kind
    if as_json:
        click.echo(json.dumps({**asdict(difference), "kind": kind.value, "fault": kind.is_fault}))
        return
    place = f"thread {difference.thread_id}" + (f", post {difference.post_id}" if difference.post_id else "")
    title = click.style(kind.value.upper(), fg="red") if kind.is_fault else f"note, {kind.value}"
    click.echo(f"{title}: {printable(f'{place}: {difference.detail}.')}")
    if difference.url:
        click.echo(f"  {printable(difference.url)}")
