from pathlib import Path

import click

from rollwarden.options import forum_option, stored_data
from service.audit.findings import Unsound
from service.audit.witnesses import read_witnesses
from service.config.loading import load_config
from service.log.forking import log_fork
from service.log.forum_log import ForumLog
from service.log.witness import Sighting
from service.problems import Problem
from service.running import open_database, stored_log
from service.textfiles import read_text
from webhooks.payloads import storable


@click.command("fork")
@forum_option
@click.option("--reason", default="The database was restored from an older copy.", help="Logged for all to read.")
@click.option(
    "--replies",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The bot's newest replies, copied from the forum. Needed if the data folder was lost too.",
)
@stored_data
@click.confirmation_option(prompt="Give up the entries that this database lacks, and log that for good?")
def command(forum: str, reason: str, replies: Path | None, data: Path | None, config_file: Path | None) -> None:
    """Go on from a restored older database, logging the checkpoint that is given up."""
    config = load_config(data, config_file)
    database = open_database(config)
    log = stored_log(database, config, forum)
    log.witness.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    beacon = forum in config.forums and config.forums[forum].beacon
    fork = log_fork(database, log, beacon, storable(reason), _copied(replies, log) if replies else [])
    click.echo(
        f"Entry {fork.entry} logs the fork, giving up a checkpoint of {fork.abandoned_size} entries.\n"
        f"Posts already answered, which will not be rolled again: {fork.answered_posts}."
    )


def _copied(replies: Path, log: ForumLog) -> list[Sighting]:
    try:
        witnesses, cut = read_witnesses(read_text(replies), log.keys.signer.verifier)
    except Unsound as error:
        raise Problem(f"{replies}: {error}") from error
    # The line that is cut could be the newest, and the fork would then give up too little, for good.
    if cut:
        raise Problem(f"{replies}: a line of evidence was cut short in copying. Copy it whole, or take it out.")
    if not witnesses:
        raise Problem(f'{replies}: no line of evidence found. Copy whole replies, with the line that starts "rw1-".')
    return [Sighting(witness.checkpoint.size, witness.checkpoint.root, "") for witness in witnesses]
