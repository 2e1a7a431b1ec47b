import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from rollwarden.options import forum_option, stored_data
from rollwarden.terminal import counted, printable
from service.adjudication.recording import LARGEST_TALLIED_DIE
from service.audit.faces import Player, Sample, samples
from service.audit.fit import FALSE_ALARMS, FEWEST_DICE, Histogram, Judgement
from service.config.loading import load_config
from service.intake.admission import name_key
from service.problems import Problem
from service.running import open_database, stored_log

_BAR = 40
_WORDS = {Judgement.TOO_FEW: "too few to tell", Judgement.ORDINARY: "ordinary luck", Judgement.UNUSUAL: "UNUSUAL"}


def _die_size(text: str) -> int:
    if match := re.fullmatch("[dwk]?([0-9]{1,7})", text.strip().lower()):
        return int(match[1])
    raise ValueError("write the die as 20 or d20.")


@click.command("stats")
@forum_option
@click.option("--player", metavar="NAME", help="Only this player's dice, by forum name or user id.")
@click.option("--die", metavar="FACES", type=_die_size, help="Only this die, as 20 or d20.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for every row.")
@stored_data
def command(
    forum: str, player: str | None, die: int | None, as_json: bool, data: Path | None, config_file: Path | None
) -> None:
    """Count the faces rolled, by die size and by player, and say whether they look like fair dice."""
    config = load_config(data, config_file)
    database = open_database(config)
    stored_log(database, config, forum)
    with database.read() as connection:
        everything = samples(connection, forum)
    chosen = [one for one in everything if player is None or _is(one.player, player)]
    if player is not None and not chosen:
        raise Problem(f"Nobody with the name or user id {printable(player)} has rolled dice in public on {forum}.")
    chosen = [one for one in chosen if die in (None, one.histogram.sides)]
    if as_json:
        for sample in chosen:
            click.echo(json.dumps(_fields(sample)))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    if not chosen:
        console.print(f"No {'dice have' if die is None else f'd{die} has'} been counted yet.")
    for sample in chosen:
        if player is not None or sample.player is None:
            console.print(f"d{sample.histogram.sides}, {_name(sample.player)}", style="bold")
            console.print(*_chart(sample.histogram), sep="\n", end="\n\n")
    if chosen:
        console.print(_table(chosen))
        console.print("", *_explanation(chosen, everything), sep="\n")
    console.print(
        f"Not counted: secret rolls, whispers, private threads, and dice of more than {LARGEST_TALLIED_DIE} faces."
    )


def _is(player: Player | None, wanted: str) -> bool:
    return player is not None and (wanted == player.user_id or name_key(wanted.lstrip("@")) == name_key(player.name))


def _name(player: Player | None) -> str:
    return "everybody" if player is None else printable(player.name or f"user {player.user_id}")


def _chart(histogram: Histogram) -> list[str]:
    bands = histogram.bands()
    scale = _BAR / max(max(band.count, band.expected) for band in bands)
    lines = []
    for band in bands:
        faces = str(band.low) if band.low == band.high else f"{band.low}-{band.high}"
        bar, mark = ("#" * round(band.count * scale)).ljust(_BAR), round(band.expected * scale)
        lines.append(f"{faces:>7} {bar[:mark]}|{bar[mark:]} {band.count:,}")
    return lines


def _table(rows: Sequence[Sample]) -> Table:
    numbers = (Column(title, justify="right") for title in ("Die", "Dice", "Average", "Usual average"))
    table = Table("Who", *numbers, "The faces", box=None, pad_edge=False)
    for row in rows:
        histogram, (low, high) = row.histogram, row.histogram.usual_means()
        figures = (f"d{histogram.sides}", f"{histogram.dice:,}", f"{histogram.mean:.2f}", f"{low:.2f} to {high:.2f}")
        style = "bold red" if row.fit.judgement is Judgement.UNUSUAL else None
        table.add_row(Text(_name(row.player)), *figures, _WORDS[row.fit.judgement], style=style)
    return table


def _explanation(chosen: Sequence[Sample], everything: Sequence[Sample]) -> list[str]:
    tested = sum(one.fit.judgement is not Judgement.TOO_FEW for one in everything)
    judgements = {one.fit.judgement for one in chosen}
    lines = [
        "In the charts, | marks what fair dice give in the long run. Fair dice land outside the usual average about "
        "one time in 20, so in a long table some always do."
    ]
    if Judgement.TOO_FEW in judgements:
        lines.append(f"Too few to tell: with under {FEWEST_DICE} dice, wild streaks are normal, so no test is made.")
    if Judgement.ORDINARY in judgements:
        lines.append(
            f"Ordinary luck: fair dice often fall this unevenly, given that {counted(tested, 'row')} of this forum "
            "could be tested. A slight bias would take thousands of dice to show."
        )
    if Judgement.UNUSUAL in judgements:
        lines.append(
            f"UNUSUAL: fair dice give a row this uneven in fewer than 1 report in {round(1 / FALSE_ALARMS)}, even "
            f"with {counted(tested, 'row')} tested. That does happen, above all if you look often."
        )
    return [*lines, "Counting proves nothing either way. `rollwarden verify` checks every single die."]


def _fields(sample: Sample) -> dict[str, Any]:
    histogram, player = sample.histogram, sample.player
    return {
        "player": player and {"id": player.user_id, "name": player.name},
        "sides": histogram.sides,
        "dice": histogram.dice,
        "faces": [histogram.faces.get(face, 0) for face in range(1, histogram.sides + 1)],
        "mean": histogram.mean,
        **asdict(sample.fit),
        "judgement": sample.fit.judgement.value,
    }
