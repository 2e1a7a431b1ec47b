"""Histograms of the faces that came up in public rolls, from the running counts.

Secret rolls are not in those, even once revealed: a master chooses which to reveal, and that would skew the count.
"""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from service.audit.fit import Fit, Histogram, judge
from service.storage.tables import faces, people


@dataclass(frozen=True, slots=True)
class Player:
    id: str
    user_id: str
    #: Empty once erased.
    name: str


@dataclass(frozen=True, slots=True)
class Sample:
    #: None for everybody's dice together.
    player: Player | None
    histogram: Histogram
    fit: Fit


def samples(connection: Connection, forum: str, *, by_player: bool = True) -> list[Sample]:
    """Everybody's dice by size, then each player's. All are judged together, whichever of them are then shown."""
    counted: list[tuple[Player | None, Histogram]] = [(None, one) for one in _histograms(connection, forum)]
    if by_player:
        counted += _players_histograms(connection, forum)
    fits = judge([histogram for _, histogram in counted])
    return [Sample(player, histogram, fit) for (player, histogram), fit in zip(counted, fits, strict=True)]


def _histograms(connection: Connection, forum: str) -> list[Histogram]:
    totals = select(faces.c.sides, faces.c.face, func.sum(faces.c.times)).where(faces.c.forum == forum)
    by_size: dict[int, dict[int, int]] = defaultdict(dict)
    for sides, face, count in connection.execute(totals.group_by(faces.c.sides, faces.c.face)):
        by_size[sides][face] = int(count)
    return [Histogram(sides, by_size[sides]) for sides in sorted(by_size)]


def _players_histograms(connection: Connection, forum: str) -> list[tuple[Player, Histogram]]:
    counts = (
        select(faces.c.person, people.c.user_id, people.c.name, faces.c.sides, faces.c.face, faces.c.times)
        .select_from(faces.outerjoin(people, people.c.id == faces.c.person))
        .where(faces.c.forum == forum)
    )
    groups: dict[tuple[Player, int], dict[int, int]] = defaultdict(dict)
    for person, user_id, name, sides, face, count in connection.execute(counts):
        groups[Player(person, user_id or "", name or ""), sides][face] = count
    ordered = sorted(groups, key=lambda key: (key[0].name.casefold(), key[0].id, key[1]))
    return [(player, Histogram(sides, groups[player, sides])) for player, sides in ordered]
