import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

import click

from ledger.errors import BadKey
from ledger.export import decode_text, read_lines
from ledger.note import Verifier
from rollwarden.terminal import counted, printable
from service.audit.findings import Sound, Unsound
from service.audit.scratch import ScratchError
from service.audit.verification import verify_log
from service.audit.witnesses import Witness, read_witnesses

_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
_WITHHELD = {
    "secret": "of secret rolls not yet revealed",
    "whisper": "of whispers",
    "private": "of private threads",
    "restricted": "of restricted categories",
    "hidden": "for hidden foes",
}


@click.command("verify")
@click.argument("file", type=_FILE)
@click.option("--key", required=True, help="The forum's public key, as `rollwarden key` prints it.")
@click.option("--strict", is_flag=True, help="Fail if the export withholds any part.")
@click.option(
    "--against",
    type=_FILE,
    multiple=True,
    help="Raw posts, a saved page of the forum, or a saved checkpoint. The log must extend each reply's evidence, "
    "and hold the results that it shows. May be repeated.",
)
def command(file: Path, key: str, strict: bool, against: Sequence[Path]) -> None:
    """Check an exported log offline: its signature, every proof and die, and every game. FILE may be -.

    Exits 0 if the log is sound, 1 if it is not, and 2 if the arguments cannot be used.
    """
    verifier = _read_key(key)
    # The lines that are read ahead would set off a search for cycles many times a batch, and they have none.
    gc.set_threshold(20_000)
    try:
        witnesses = [witness for path in against for witness in _read_witnesses(path, verifier)]
        with _opened(file, "FILE", progress=sys.stderr.isatty()) as text:
            sound = verify_log(read_lines(text), verifier, witnesses)
    except Unsound as unsound:
        _say(f"NOT SOUND: {unsound}.", "red")
        raise SystemExit(1) from None
    except ScratchError as error:
        raise click.UsageError(
            f"A log this long needs a temporary file: {error}. Set TMPDIR to a folder with room."
        ) from None
    withheld = sound.tally.withheld.total()
    if strict and withheld:
        _say(
            f"NOT SOUND under --strict: the export withholds {counted(withheld, 'part')}. Ask for `export --all`.",
            "red",
        )
    else:
        _say(f"Sound: {counted(sound.checkpoint.size, 'entry', 'entries')}, signed by {verifier.name}.", "green")
    for line in _details(sound, len(witnesses)):
        _say(f"  {line}")
    for line in _cautions(sound):
        _say(f"Note: {line}", "yellow")
    if strict and withheld:
        raise SystemExit(1)


def _read_key(key: str) -> Verifier:
    try:
        return Verifier.parse(key.strip().strip("\ufeff\u200b\"'`“”"))
    except BadKey as error:
        raise click.BadParameter(f"{error}. `rollwarden key --forum NAME` prints it.", param_hint="--key") from None


def _read_witnesses(path: Path, verifier: Verifier) -> list[Witness]:
    with _opened(path, "--against") as text:
        witnesses, cut = read_witnesses(text.read(), verifier)
    if not witnesses:
        raise click.BadParameter(
            f"{path} holds no whole line of evidence. It starts with rw1-, and is in the address of the link that "
            "ends each reply. Copying from the screen leaves that behind: save the page, or the posts' raw text.",
            param_hint="--against",
        )
    if cut:
        click.echo(f"{path}: passing over {counted(cut, 'line')} of evidence cut short in copying.", err=True)
    return witnesses


@contextmanager
def _opened(path: Path, argument: str, progress: bool = False) -> Iterator[io.TextIOWrapper]:
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            if progress and (size := os.fstat(stream.fileno()).st_size):
                # Imported here, since it would add a twentieth of a second to every script's run.
                from rich.console import Console
                from rich.progress import wrap_file

                bar = wrap_file(stream, size, description="Verifying", console=Console(stderr=True), transient=True)
                stream = stack.enter_context(bar)
            yield decode_text(io.BufferedReader(cast(io.RawIOBase, stream), 2**16))
    except OSError as error:
        raise click.BadParameter(f"{path} cannot be read: {error.strerror or error}.", param_hint=argument) from None


def _details(sound: Sound, witnesses: int) -> Iterator[str]:
    tally = sound.tally
    with_beacon = f", {tally.beacons:,} of them with a beacon" if tally.beacons else ""
    yield f"Dice: {tally.dice:,} recomputed from {counted(tally.draws, 'proof')}{with_beacon}."
    yield f"Games: {sound.games:,}, with {counted(tally.replayed, 'command')} replayed to the same outcome."
    unchecked = (
        f"; {tally.unchecked:,} unchecked, whose text or names are erased or withheld" if tally.unchecked else ""
    )
    yield f"Tags: {counted(tally.reread, 'command')} read again from the posts{unchecked}."
    reasons = ", ".join(f"{tally.withheld[why]:,} {words}" for why, words in _WITHHELD.items() if tally.withheld[why])
    yield f"Withheld: {counted(tally.withheld.total(), 'part')}" + (f" ({reasons}), not checked." if reasons else ".")
    if tally.foes_hidden or tally.foes_revealed:
        yield f"Foes: {tally.foes_revealed:,} revealed as they were sealed, {tally.foes_hidden:,} still hidden."
    yield f"Erased: the text of {counted(tally.erased, 'entry', 'entries')}."
    if witnesses:
        yield f"Against: the log extends {counted(witnesses, 'checkpoint')} that you gave."
        yield f"Replies: the results in {tally.replies:,} of them were compared with the log's."


def _cautions(sound: Sound) -> Iterator[str]:
    tally = sound.tally
    yield from tally.events
    for entries, words in (
        (tally.unreplayed, "Outcomes that cannot be checked until the hidden foes of their game are revealed"),
        (tally.unresolved, "Declared for a beacon round and never resolved (still waiting, or held back)"),
        (tally.late, "Declared only after the beacon round was out, so the key's holder could have known the dice"),
        (tally.superseded, "Played under a policy that had been superseded, for a post dated before the change"),
        (tally.redated, "Played under a policy that began after the post was written"),
        (tally.retried, "Rolled in an edit, after the same tag had been refused or had failed in that post"),
        (tally.misprinted, "With a rulebook whose text, as players read it, is not the rules that were played"),
        (tally.relabelled, "Logged with another label than the post gives"),
        (tally.failed, "Commands that the service failed to play, and so drew no dice for"),
        (tally.answered, "Posts that were answered on an abandoned branch, and not rolled again"),
    ):
        if entries:
            more = f" and {len(entries) - 10:,} more" if len(entries) > 10 else ""
            yield f"{words}: {'entry' if len(entries) == 1 else 'entries'} {', '.join(map(str, entries[:10]))}{more}."


def _say(line: str, colour: str | None = None) -> None:
    click.secho(printable(line), fg=colour)
