"""A fight's report: all that a master who was absent needs for the verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rules.outcomes import Fields, Namer
from rules.records import JUST_BEFORE as JUST_BEFORE
from rules.records import Edit, Event, Exchange, Fight, Opening, Roll
from rules.store import Store
from rules.tracker import temporary

#: The bonus sources and exchange marks that are points to check, gravest first.
_DOUBTS = (
    *(
        "by-fighting-master",
        "healed",
        "shielded",
        "unusual",
        "absent",
        "typed-weapon",
        "typed-amount",
        "typed-damage",
        "typed",
        "typed-value",
        "typed-argument",
    ),
    *("generic", "claimed", "claimed-word", "armour-class", "house-weapon", "capped", "cut", "forced"),
)


@dataclass(frozen=True, slots=True)
class Line:
    """An exchange, and the hit points that it left its target."""

    exchange: Exchange
    hp: int | None


@dataclass(frozen=True, slots=True)
class Aside:
    """An event, with its roll if it was one."""

    event: Event
    roll: Roll | None = None


@dataclass(frozen=True, slots=True)
class Point:
    """Something to check. The same thing in several exchanges is one point."""

    #: A bonus's source, an exchange's mark, "unanswered", "sheet-new", "sheet-before" or "sheet-during".
    code: str
    who: str | None
    #: The bonus, weapon or sheet key.
    what: str | None = None
    value: int | None = None
    exchanges: tuple[int, ...] = ()
    edit: Edit | None = None


@dataclass(frozen=True, slots=True)
class Report:
    fight: Fight
    opening: Opening
    #: In the order of play.
    entries: tuple[Line | Aside, ...]
    points: tuple[Point, ...]

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Line))

    @property
    def posts(self) -> dict[str, tuple[int, ...]]:
        """Each post with a roll or move of the fight, and the exchanges that it is part of."""
        posts: dict[str, tuple[int, ...]] = {self.opening.post: ()} if self.opening.post else {}
        for entry in self.entries:
            if isinstance(entry, Aside):
                posts.setdefault(entry.event.post, ())
                continue
            exchange = entry.exchange
            for post in dict.fromkeys(part.post for part in (exchange.attack, exchange.defence, exchange) if part):
                if post:
                    posts[post] = (*posts.get(post, ()), exchange.number)
        return posts

    def fields(self, name: Namer) -> Fields:
        fighters = self.fight.fighters
        return {
            "damage": {name(fighter.id): fighter.taken for fighter in fighters},
            "hp": {name(fighter.id): fighter.hp for fighter in fighters if fighter.hp is not None},
        }


def report_of(store: Store, fight: Fight) -> Report:
    opening, lines, events = store.opening(fight.number), lines_of(store, fight), store.events(fight)
    exchanges = [line.exchange for line in lines]
    store.expect(f"roll:{event.roll}" for event in events if event.roll)
    entries: list[Line | Aside] = list(lines)
    entries += [
        Aside(event, store.roll(event.roll) if event.kind == "roll" and event.roll else None) for event in events
    ]
    entries.sort(key=lambda entry: entry.exchange.number if isinstance(entry, Line) else entry.event.after)
    points = (
        *early_falls(lines),
        *_exchange_points(exchanges),
        *_roll_points(entries, exchanges),
        *_other_points(fight, opening, events),
    )
    return Report(fight, opening, tuple(entries), points)


def lines_of(store: Store, fight: Fight) -> list[Line]:
    points = {
        one.id: (one.start, temporary(store, fight.number, one.id).start if one.healed else 0)
        for one in fight.fighters
        if one.start is not None
    }
    lines = []
    for exchange in store.exchanges(fight):
        who = exchange.target
        if who in points:
            points[who] = exchange.points_after(*points[who], fight.fighter(who).most)
        lines.append(Line(exchange, points[who][0] if who in points else None))
    return lines


def early_falls(lines: Sequence[Line]) -> list[Point]:
    """Those whom a correction fells in one exchange, and who still fight in later ones."""
    corrected, fell = set[str](), dict[str, int]()
    later: dict[tuple[str, int], list[int]] = {}
    for line in lines:
        exchange = line.exchange
        if not exchange.void and exchange.kind != "survive":
            for who in (exchange.actor, exchange.target if exchange.attack else None):
                if who in fell and who in corrected:
                    later.setdefault((who, fell[who]), []).append(exchange.number)
        if exchange.corrections:
            corrected.add(exchange.target)
        if line.hp == 0:
            fell.setdefault(exchange.target, exchange.number)
        else:
            fell.pop(exchange.target, None)
    return [Point("fell-early", who, None, fall, tuple(numbers)) for (who, fall), numbers in later.items()]


def _exchange_points(exchanges: list[Exchange]) -> list[Point]:
    found: dict[tuple[str, str | None, str | None, int | None], dict[int, None]] = {}
    for exchange in exchanges:
        if not exchange.void:
            for doubt in _doubts(exchange):
                found.setdefault(doubt, {})[exchange.number] = None
    points = [Point(*doubt, tuple(numbers)) for doubt, numbers in found.items()]
    return sorted(points, key=lambda point: _DOUBTS.index(point.code))


def _roll_points(entries: list[Line | Aside], exchanges: list[Exchange]) -> list[Point]:
    """A rulebook's command is a roll, which may have come to exchanges."""
    struck = {exchange.number for exchange in exchanges if exchange.void}
    found: dict[tuple[str, str | None, str | None, int | None], list[int]] = {}
    for roll in (entry.roll for entry in entries if isinstance(entry, Aside)):
        if roll and not roll.void and not (roll.wounds and struck.issuperset(roll.wounds)):
            for code, what, value in dict.fromkeys(roll.doubts):
                found.setdefault((code, roll.actor, what, value), []).extend(roll.wounds)
    points = [Point(*doubt, tuple(numbers)) for doubt, numbers in found.items()]
    return sorted(points, key=lambda point: _DOUBTS.index(point.code))


def _doubts(exchange: Exchange) -> Iterator[tuple[str, str | None, str | None, int | None]]:
    for who, throw in ((exchange.actor, exchange.attack), (exchange.target, exchange.defence)):
        for bonus in throw.bonuses if throw else ():
            if bonus.name == "armour-class":
                yield from [(bonus.name, who, None, bonus.value)] * (bonus.source != "sheet")
            elif bonus.source in _DOUBTS and bonus.value:
                yield bonus.source, who, bonus.name, bonus.value
            elif bonus.source == "base" and bonus.name is None:
                yield "typed-value", who, None, bonus.value
    for mark in exchange.marks:
        if mark == "house-weapon" and not exchange.hits:
            continue  # The default was never used.
        if mark == "typed-weapon" and exchange.weapon and exchange.weapon.dice.isdigit():
            yield "typed-amount", exchange.actor, None, int(exchange.weapon.dice)
        elif mark in ("typed-weapon", "house-weapon") and exchange.weapon:
            yield mark, exchange.actor, exchange.weapon.dice, None
        elif mark == "typed-damage":
            yield mark, exchange.actor, None, exchange.terms["extra"]
        elif mark in ("healed", "shielded"):
            yield mark, exchange.actor, None, exchange.damage
        elif mark in ("capped", "cut"):
            yield mark, exchange.actor, None, None
        elif mark in _DOUBTS:
            yield mark, exchange.target, None, None


def _other_points(fight: Fight, opening: Opening, events: list[Event]) -> Iterator[Point]:
    for one in fight.frozen:
        yield Point("unanswered", one.on, value=one.roll)
    for event in events:
        if event.kind == "unanswered":
            yield Point("unanswered", event.who, value=event.roll)
        elif event.kind == "sheet":
            yield Point("sheet-during", event.who, event.detail)
    for sheet in opening.sheets:
        if not sheet.npc and sheet.created is not None and fight.opened - sheet.created <= JUST_BEFORE:
            yield from [Point("sheet-new", sheet.id)] * (not sheet.approved)
        for edit in sheet.edits:
            if fight.opened - edit.at <= JUST_BEFORE:
                yield Point("sheet-before", sheet.id, edit.key, edit=edit)
