import sys
from pathlib import Path

import click

from rollwarden.options import stored_data
from rollwarden.terminal import counted
from service.config.loading import load_config
from service.problems import Problem
from service.textfiles import private_file
from service.upkeep.backup import back_up, check_replaceable


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@stored_data
def command(file: Path, data: Path | None, config_file: Path | None) -> None:
    """Save the database and the secret keys in FILE, or - for standard output. The service may be running."""
    config = load_config(data, config_file)
    piped = file == Path("-")
    if not piped:
        check_replaceable(file)
        with private_file(file) as output:
            saved = back_up(config, output)
    elif sys.stdout.isatty():
        raise Problem("A backup is not for the terminal. Name a file, or redirect the output.")
    else:
        try:
            # A buffer of its own, so that a failure shows here and not when the interpreter ends.
            with open(sys.stdout.fileno(), "wb", closefd=False) as output:
                saved = back_up(config, output)
        except OSError as error:
            raise Problem(f"Standard output cannot be written: {error.strerror}") from error
    for log in saved:
        click.echo(f"{log.forum}: {counted(log.entries, 'entry', 'entries')}", err=piped)
        if not log.has_keys:
            click.echo(
                f"Warning: {log.forum} is not configured, and is saved without its keys, which are gone.", err=True
            )
    click.echo(f"Saved{'' if piped else f' in {file}'}. It holds the secret keys: keep it private.", err=piped)
