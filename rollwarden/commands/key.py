from pathlib import Path

import click

from rollwarden.options import forum_option, stored_data
from service.config.loading import load_config
from service.log.head import find_head
from service.log.keys import Keys, KeyStore
from service.log.opening import prepare_log
from service.problems import Problem
from service.running import open_database, stored_log


@click.command("key")
@forum_option
@click.option("--secret", is_flag=True, help="Print the secret keys instead, as a variable for the environment.")
@click.option("--new", is_flag=True, help="Print new secret keys and store nothing, for a host without a lasting disk.")
@click.option("--rotate", is_flag=True, help="Roll later posts with a new VRF key. The verifier key stays.")
@stored_data
def command(forum: str, secret: bool, new: bool, rotate: bool, data: Path | None, config_file: Path | None) -> None:
    """Print a forum's public verifier key."""
    if new:
        click.echo(f"{KeyStore(Path(), forum).variable}={Keys.generate().line()}")
        return
    config = load_config(data, config_file)
    database = open_database(config)
    with database.read() as connection:
        head = find_head(connection, forum)
    if head is None and forum in config.forums:
        log = prepare_log(database, config.data, forum, config.forums[forum].beacon)
    else:
        log = stored_log(database, config, forum)
    if rotate:
        if head is None:
            raise Problem(f"The keys of {forum} were made just now, so there is nothing to rotate.")
        if log.store.in_environment:
            click.echo(f"{log.store.variable}={log.keys.rotated().line()}")
            click.echo("Set this for every process and restart them all. The change is logged then.", err=True)
            return
        log.store.save(log.keys.rotated())
        log = prepare_log(database, config.data, forum, head.policies[-1].beacon is not None)
        click.echo("The new VRF key is logged, and rolls the posts written from now on.", err=True)
    click.echo(f"{log.store.variable}={log.keys.line()}" if secret else log.verifier_key)
