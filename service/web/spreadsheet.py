"""The roll log as CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator

from service.clock import SECOND
from service.links import Links
from service.web.queries.rolls import Roll
from service.web.templating import as_datetime

COLUMNS = (
    *("entry", "logged", "roll", "status", "flags", "game", "thread", "post", "user_id", "player", "receipt"),
    *("command", "label", "dice", "total", "outcome"),
)
#: Where a spreadsheet would start a formula. Many split a line at semicolons or tabs, whatever the quotes say.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"\u200b-\u200f\u2060\ufeff]*+[=+\-@＝＋－＠])""")

Cell = str | int | None


def as_csv(batches: Iterable[list[Roll]], links: Links) -> Iterator[str]:
    # Without the byte order mark, Excel does not read UTF-8.
    yield "\ufeff" + _lines([list(COLUMNS)])
    for batch in batches:
        yield _lines([_cells(roll, links) for roll in batch])


def _lines(rows: list[list[Cell]]) -> str:
    written = io.StringIO()
    for row in rows:
        cells = [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row]
        csv.writer(written).writerow(cells + [None] * (len(COLUMNS) - len(cells)))
    return written.getvalue()


def _cells(roll: Roll, links: Links) -> list[Cell]:
    logged = as_datetime(roll.logged // SECOND * SECOND).isoformat()
    cells: list[Cell] = [roll.entry, logged, roll.number, roll.status, " ".join(roll.flags)]
    if roll.game:
        cells.append(roll.game.id)
    if origin := roll.origin:
        cells += [origin.thread, origin.post, origin.user_id, origin.name, links.receipt(origin.receipt)]
    if result := roll.result:
        dice = " ".join(f"d{sides}:{face}" for sides, face in result.dice)
        outcome = json.dumps(result.outcome, ensure_ascii=False)
        cells += [result.command, result.label, dice, result.outcome.get("total"), outcome]
    return cells
