"""What a new version of a post means, given what stands from its earlier ones."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from service.log.records import Change
from webhooks.markup.tags import Tag

FORMAT = 1
#: Spaces matter only between words and numbers: `1d20 + 5` is `1d20+5`, but `1d2 0` is not `1d20`.
_IDLE_SPACE = re.compile(r"(?<!\w) | (?!\w)")


class Naming(Protocol):
    """The forum's keys. `verify` plans a post's tags without them."""

    def name_for(self, *words: str) -> str: ...


@dataclass(frozen=True, slots=True)
class Standing:
    """A post's adjudicated tags. Each is kept as a fingerprint, so that this holds no text."""

    next_slot: int = 0
    accepted: tuple[str, ...] = ()
    #: Refused tags that the post still has. They are not tried again until they change.
    refused: tuple[str, ...] = ()
    #: The tags of the latest version, sorted.
    latest: tuple[str, ...] = ()
    #: Whether any accepted command changed the game.
    has_play: bool = False

    @classmethod
    def load(cls, stored: str | None) -> "Standing":
        if stored is None:
            return cls()
        kept = json.loads(stored)
        tags = (tuple(kept[name]) for name in ("accepted", "refused", "latest"))
        return cls(kept["next_slot"], next(tags), next(tags), next(tags), kept["has_play"])

    def dump(self) -> str:
        return json.dumps({"format": FORMAT, **{name: getattr(self, name) for name in self.__slots__}})

    def after(self, accepted: Sequence[str], refused: Sequence[str], slots: int, has_play: bool) -> "Standing":
        return replace(
            self,
            next_slot=self.next_slot + slots,
            accepted=(*self.accepted, *accepted),
            refused=(*self.refused, *refused),
            has_play=self.has_play or has_play,
        )


@dataclass(frozen=True, slots=True)
class Plan:
    change: Change
    #: The tags to play, with their fingerprints.
    tags: tuple[Tag, ...]
    fingerprints: tuple[str, ...]
    #: Whether the thread is to be told what stands. Rewording a post that was already noticed is no news.
    notice: bool
    #: Before those tags are played.
    standing: Standing


def plan(standing: Standing, tags: Sequence[Tag], keys: Naming, *, overfull: bool = False) -> Plan:
    """With `overfull`, `tags` is only the start of a post that has too many, and is one refusal whatever it holds."""
    prints = [fingerprint_of(tag, keys) for tag in tags]
    latest = ("overfull",) if overfull else tuple(sorted(prints))
    seen = replace(standing, latest=latest)
    if latest == standing.latest:
        return Plan("changed" if _lacks_accepted(standing, prints) and not overfull else "prose", (), (), False, seen)
    if overfull:
        return Plan("added", (Tag(""),), ("",), False, seen)
    if tags and not standing.accepted and not standing.refused:
        return Plan("added", tuple(tags), tuple(prints), False, seen)
    if _lacks_accepted(standing, prints):
        return Plan("changed", (), (), True, seen)
    still_refused = (Counter(prints) - Counter(standing.accepted)) & Counter(standing.refused)
    known = Counter(standing.accepted) + still_refused
    new = []
    for position, fingerprint in enumerate(prints):
        known[fingerprint] -= 1
        if known[fingerprint] < 0:
            new.append(position)
    return Plan(
        "added" if new else "prose",
        tuple(tags[position] for position in new),
        tuple(prints[position] for position in new),
        False,
        replace(seen, refused=tuple(still_refused.elements())),
    )


def _lacks_accepted(standing: Standing, prints: Sequence[str]) -> bool:
    return bool(Counter(standing.accepted) - Counter(prints))


def fingerprint_of(tag: Tag, keys: Naming) -> str:
    command, label = " ".join(tag.command.casefold().split()), " ".join((tag.label or "").casefold().split())
    return keys.name_for("tag", _IDLE_SPACE.sub("", command), label, tag.fault or "")
