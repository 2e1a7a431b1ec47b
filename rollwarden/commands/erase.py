from pathlib import Path

import click

from rollwarden.options import forum_option, stored_data
from service.config.loading import load_config
from service.log.erasure import erase
from service.running import open_database, stored_log


@click.command("erase")
@forum_option
@click.option("--user", required=True, metavar="ID", help="The person's user id on the forum.")
@stored_data
@click.confirmation_option(prompt="Erase this person's name, posts, labels and reasons? This cannot be undone.")
def command(forum: str, user: str, data: Path | None, config_file: Path | None) -> None:
    """Erase one person's text. Their rolls stand, and the log still verifies."""
    config = load_config(data, config_file)
    database = open_database(config)
    count = erase(database, stored_log(database, config, forum), user)
    click.echo(f"Entries whose text is now erased: {count}. Earlier backups and exports still hold it.")
