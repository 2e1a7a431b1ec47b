import shutil
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import click

from rollwarden.options import stored_data
from rollwarden.terminal import counted
from service.config.loading import load_config
from service.config.model import PRACTICE
from service.problems import Problem
from service.upkeep.archive import Archive
from service.upkeep.restore import RestoredLog, restore


@click.command("restore")
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Give up the data that is there. SQLite and key files are put aside.")
@stored_data
def command(file: IO[bytes], replace: bool, data: Path | None, config_file: Path | None) -> None:
    """Load a backup from FILE, or - for standard input, into SQLite or PostgreSQL. Stop the service first."""
    config = load_config(data, config_file)
    with ExitStack() as stack:
        archive = Archive(file if file.seekable() else _spooled(file, stack), file.name)
        restored = restore(config, archive, replace=replace)
    click.echo(f"Restored the backup of {datetime.fromtimestamp(archive.header.made, UTC):%Y-%m-%d %H:%M} UTC.")
    for path in restored.aside:
        click.echo(f"Put aside, to delete once all is well: {path}")
    for log in restored.logs:
        click.echo(f"{log.forum}: {counted(log.entries, 'entry', 'entries')}. {_next_step(log)}")


def _spooled(pipe: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """A backup is read twice: to check it, and to load it."""
    try:
        copy = stack.enter_context(TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(pipe, copy)
        copy.flush()
    except OSError as error:
        raise Problem(f"The backup cannot be kept in a temporary file: {error.strerror}") from error
    return copy


def _next_step(log: RestoredLog) -> str:
    fork = f"rollwarden fork --forum {log.forum}"
    # The practice log logs its own break at the next start.
    if log.forum == PRACTICE:
        return "Ready to serve."
    if log.guarded and not log.forked:
        return "Ready to serve: it holds every checkpoint that this data folder knows of."
    if log.forked:
        return (
            "The log went on after this backup, so the service will not start.\n"
            f"  Restore a newer backup, or give up the later entries with: {fork}"
        )
    return (
        "Nothing in this data folder tells whether the log went on after this backup.\n"
        f"  If the bot has replied since, save its newest replies in a file and first run: {fork} --replies FILE"
    )
