"""What a game remembers. These are stored for ever (see `codec`), and hold ids where people would read names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from rules.contract import FightState, Json
from rules.contract import Options as Options
from rules.vocabulary import FIRST_KEYS, KeySpellings, fold

#: A number, the spelling of some dice, True for a trait, or a text (see `as_text`).
SheetValue: TypeAlias = int | str | bool
Command: TypeAlias = Mapping[str, Json]

#: Where a bonus comes from. "base" is the value that is rolled on, "generic" a trait without a number, "absent" is not
#: on the sheet, "claimed" is the master's to grant, and "unusual" is on the sheet but far above what is usual.
Source: TypeAlias = Literal["typed", "base", "sheet", "generic", "absent", "claimed", "rule", "master", "unusual"]
#: The result where the dice decide it, whatever the total.
Spoilt: TypeAlias = Literal["fumble", "failure"]
#: An "attack" hits or misses, and a "blow" has a count of hits.
ExchangeKind: TypeAlias = Literal["attack", "blow", "shot", "damage", "heal", "temphp", "survive"]
PendingKind: TypeAlias = Literal["attack", "contest", "ask", "answer"]
Departure: TypeAlias = Literal["yielded", "removed"]
Condition: TypeAlias = Literal["unhurt", "hurt", "badly-hurt", "down"]
EventKind: TypeAlias = Literal[
    "roll", "act", "passed", "forced", "joined", "unanswered", "sheet", "reopened", "effect", "effect-off", Departure
]

#: An hour in the microseconds of a post's time.
HOUR = 3_600_000_000
#: A sheet that was changed so shortly before a roll or a fight is remarked on.
JUST_BEFORE = 24 * HOUR


@dataclass(frozen=True, slots=True)
class Game:
    #: None until a master types `game`: so long, the forum's defaults hold.
    system: str | None = None
    lang: str | None = None
    options: Options = field(default_factory=dict)
    #: Those appointed in play. The configuration names the others.
    masters: tuple[str, ...] = ()
    #: The hours that have passed in the story.
    clock: int = 0
    #: How many of each there have been.
    characters: int = 0
    fights: int = 0
    notes: int = 0
    #: The foes whose values only masters see.
    hidden: tuple[str, ...] = field(default=(), kw_only=True)
    #: By name, the hash of each rulebook's edition in force; which of them came from the desk; and how many there were.
    rulebooks: Mapping[str, str] = field(default_factory=dict)
    published: tuple[str, ...] = ()
    editions: int = 0
    #: How many tables its masters have set.
    tables: int = 0


@dataclass(frozen=True, slots=True)
class Person:
    #: Those not retired.
    characters: tuple[str, ...] = ()
    npcs: tuple[str, ...] = ()
    default: str | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """A sheet value that was changed."""

    key: str
    old: SheetValue | None = None
    new: SheetValue | None = None
    at: int = 0


def differences(old: Mapping[str, SheetValue | None], new: Mapping[str, SheetValue | None]) -> tuple[Edit, ...]:
    pairs = ((key, old.get(key), new.get(key)) for key in sorted({*old, *new}))
    return tuple(Edit(key, was, now) for key, was, now in pairs if was != now or type(was) is not type(now))


@dataclass(frozen=True, slots=True)
class ChangeRequest:
    """What the owner of an approved sheet wants changed."""

    #: As `sheet` logs them.
    changes: tuple[Json, ...]
    #: Of its latest amendment.
    thread: str
    post: str
    at: int


@dataclass(frozen=True, slots=True)
class Sheet:
    """A character. A poster without one acts through an empty sheet, whose id is their own."""

    id: str
    owner: str
    npc: bool = False
    retired: bool = False
    values: Mapping[str, SheetValue] = field(default_factory=dict)
    #: The most that `hp` and `energy` were ever set to, which healing does not exceed.
    full: Mapping[str, int] = field(default_factory=dict)
    #: The last day's changes, for the report of the next fight.
    edits: tuple[Edit, ...] = ()
    #: The fight that holds this sheet, from invitation to report.
    fight: int | None = None
    #: The fights that awaited a verdict when the character's latest one was reported.
    reported: tuple[int, ...] = ()
    #: How attacks are answered without a post.
    stance: str | None = None
    #: The game's clock when the character got a level or was last refreshed by a rest.
    rested: int = 0
    #: The time of the post that made it. The first version of the rules did not keep that.
    created: int | None = None
    #: By name, the key of each one's stored text.
    macros: Mapping[str, str] = field(default_factory=dict)
    approved: bool = False
    request: ChangeRequest | None = None
    #: How often a request was made or amended, which is also the number of the open one.
    requests: int = 0
    #: Only masters see its values. Others get a copy without any, which has a `condition` instead.
    hidden: bool = field(default=False, kw_only=True)
    condition: Condition | None = field(default=None, kw_only=True)

    def spelling_of(self, key: str, spellings: KeySpellings = FIRST_KEYS) -> str | None:
        """The stored key that a typed one means, whatever its accents or language."""
        if key in self.values:
            return key
        folded = fold(spellings.stored(key))
        return next((stored for stored in self.values if fold(stored) == folded), None)

    def get(self, key: str, spellings: KeySpellings = FIRST_KEYS) -> SheetValue | None:
        """To the rules, a text is like a trait: it is there, and is neither a number nor dice."""
        stored = self.spelling_of(key, spellings)
        return None if stored is None else bool(text_key(self.values[stored])) or self.values[stored]

    def number(self, key: str) -> int | None:
        return as_number(self.values.get(key))

    def most(self, key: str) -> int:
        limit = self.number("maxhp") if key == "hp" else None
        return self.full.get(key, 0) if limit is None else limit

    def has_weapon(self, spelling: str, spellings: KeySpellings = FIRST_KEYS) -> bool:
        """Whether these dice are on the sheet, or are one of its keys."""
        same = (spelling, spelling[1:] if spelling.startswith("1d") else spelling)
        return self.get(spelling, spellings) is not None or any(value in same for value in self.values.values())

    def with_value(self, key: str, value: SheetValue) -> "Sheet":
        return replace(self, values={**self.values, key: value})


def as_number(value: SheetValue | None) -> int | None:
    return value if type(value) is int else None


def as_text(key: str) -> str:
    """A text's words are stored apart, where they can be erased. The sheet holds their key, behind a quotation mark."""
    return f'"{key}'


def text_key(value: SheetValue | None) -> str | None:
    return value[1:] if isinstance(value, str) and value.startswith('"') else None


@dataclass(frozen=True, slots=True)
class Bonus:
    """Something added to dice."""

    value: int
    #: A sheet key, or a rule's own term such as "stunt".
    name: str | None = None
    source: Source = "typed"


@dataclass(frozen=True, slots=True)
class Throw:
    """One side's dice and all that is added to them."""

    #: Sides, face, and what the face is worth: less than nothing if it is subtracted.
    dice: tuple[tuple[int, int, int], ...] = ()
    bonuses: tuple[Bonus, ...] = ()
    roll: int | None = None
    post: str | None = None
    spoilt: Spoilt | None = None
    #: It stands in for a hidden foe's throw, and so has no dice and no total to show.
    hidden: bool = False

    @property
    def total(self) -> int:
        return sum(worth for _, _, worth in self.dice) + sum(bonus.value for bonus in self.bonuses)

    @property
    def told(self) -> int | None:
        return None if self.hidden else self.total


@dataclass(frozen=True, slots=True)
class Weapon:
    """Damage dice, with the sheet values that they name as those stood at the attack."""

    dice: str
    values: Mapping[str, SheetValue] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Harm:
    """One roll of a weapon's dice."""

    total: int
    faces: tuple[int, ...] = ()
    roll: int | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    #: The argument of `correct` and its value, such as ("attack", 0).
    changes: tuple[tuple[str, int], ...]
    reason: str
    post: str
    was: int = 0
    #: The name of a bonus that was taken out.
    bonus: str | None = None


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Exchange:
    """An attack with its answer, a shot, a `damage`, `heal` or `temphp`. Until it is answered, its number is 0."""

    kind: ExchangeKind
    target: str
    #: None for a mob or a master.
    actor: str | None = None
    number: int = 0
    post: str | None = None
    attack: Throw | None = None
    defence: Throw | None = None
    weapon: Weapon | None = None
    #: The other numbers that the rules need to judge it, such as "armour" or "threshold".
    terms: Mapping[str, int] = field(default_factory=dict)
    #: What a reader should know, such as "parry", "counter", "forced", "typed-weapon", "house-weapon" or "capped".
    marks: tuple[str, ...] = ()
    #: Every roll of the weapon so far. One that a correction made needless stays, should it be needed again.
    harms: tuple[Harm, ...] = ()
    hits: int = 0
    #: Dealt, or for a `heal`, offered.
    damage: int = 0
    void: bool = False
    corrections: tuple[Correction, ...] = ()

    @property
    def mends(self) -> bool:
        return self.kind in ("heal", "temphp", "survive")

    @property
    def dealt(self) -> int:
        return 0 if self.void or self.mends else self.damage

    @property
    def rolls(self) -> tuple[int, ...]:
        parts = (self.attack, self.defence, *self.harms)
        return tuple(dict.fromkeys(part.roll for part in parts if part and part.roll))

    def marked(self, mark: str, wanted: bool = True) -> "Exchange":
        others = tuple(other for other in self.marks if other != mark)
        return replace(self, marks=(*others, mark) if wanted else others)

    def hp_after(self, hp: int, most: int) -> int:
        return self.points_after(hp, 0, most)[0]

    def points_after(self, hp: int, temporary: int, most: int) -> tuple[int, int]:
        """Hit points and temporary ones. These go first, and do not add up."""
        if self.void or not self.mends:
            absorbed = min(temporary, self.dealt)
            return max(0, hp - self.dealt + absorbed), temporary - absorbed
        if self.kind == "temphp":
            return hp, max(temporary, self.damage)
        return max(hp, 1 if self.kind == "survive" else min(most, hp + self.damage)), temporary


@dataclass(frozen=True, slots=True)
class Pending:
    """An attack, a contest or a master's `ask` that waits for one character."""

    kind: PendingKind
    on: str
    since: int
    #: What answers it. The first word of the first one is the command that `force` plays.
    answers: tuple[str, ...]
    system: str
    by: str | None = None
    roll: int | None = None
    fight: int | None = None
    attack: Exchange | None = None
    #: A contest's first result: the higher tuple wins, and its last number is the one that people compare.
    rank: tuple[int, ...] = ()
    #: The check that was asked for, and the sheet values that it uses, as they stood then.
    command: Command = field(default_factory=dict)
    values: Mapping[str, SheetValue] = field(default_factory=dict, kw_only=True)
    #: What a rulebook's answer can read of the command that awaits it.
    passed: Mapping[str, Json] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Thread:
    #: The fight that is invited, running or over.
    fight: int | None = None
    #: The fights that await a verdict, oldest first.
    reported: tuple[int, ...] = ()
    pending: tuple[Pending, ...] = ()
    #: The latest complex actions, for `status`.
    tasks: tuple[str, ...] = ()
    joined: str | None = None


@dataclass(frozen=True, slots=True)
class ClosedRolls:
    """How many of a game's rolls up to that number are secret or whispered, and not revealed."""

    up_to: int = 0
    count: int = 0


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Roll:
    """All that `correct`, `void` and karma need of an earlier roll. A sealed one holds nothing but that fact."""

    sealed: bool = False
    revealed: bool = False
    void: bool = False
    actor: str | None = None
    thread: str = ""
    post: str = ""
    system: str | None = None
    options: Options = field(default_factory=dict)
    command: Command = field(default_factory=dict)
    #: The arguments that a master fixed.
    granted: tuple[str, ...] = ()
    faces: tuple[tuple[int, int], ...] = ()
    #: The sheet values that it read.
    values: Mapping[str, SheetValue | None] = field(default_factory=dict)
    #: The fight that it was made in, and its outcome for that fight's report.
    fight: int | None = None
    outcome: Mapping[str, Json] = field(default_factory=dict)
    #: Later play rests on it in a way that nothing below shows.
    final: bool = False
    corrected: bool = False
    fumbled: bool = False
    # What it did to the game:
    opened: bool = False
    answered: Pending | None = None
    #: Fight (0 outside one) and number.
    exchange: tuple[int, int] | None = None
    #: Character, sheet key, old and new number.
    shifts: tuple[tuple[str, str, int, int], ...] = ()
    #: State key, old and new text.
    writes: tuple[tuple[str, str | None, str], ...] = ()
    #: The version of the rules under which it was made, and is read again.
    version: int = 1
    #: The hidden foes whose values went into it.
    foes: tuple[str, ...] = field(default=(), kw_only=True)
    #: The exchanges of `fight` that its hurting and healing came to.
    wounds: tuple[int, ...] = ()
    #: What else of the game it went by, besides `values`.
    facts: Mapping[str, int] = field(default_factory=dict)
    #: For a rulebook's command in a fight, the points to check: kind, what was typed, and its number.
    doubts: tuple[tuple[str, str | None, int | None], ...] = ()


@dataclass(frozen=True, slots=True)
class Fighter:
    id: str
    side: int
    accepted: bool = True
    left: Departure | None = None
    #: Now, at the start, and at most. A fighter without `hp` has None, and never falls.
    hp: int | None = None
    start: int | None = None
    most: int = 0
    taken: int = 0
    healed: bool = False
    #: Since their last turn began.
    parries: int = 0
    #: In the copy of a hidden foe that all may see, which has no hit points unless they are 0.
    condition: Condition | None = field(default=None, kw_only=True)

    @property
    def standing(self) -> bool:
        return self.left is None and self.hp != 0


@dataclass(frozen=True, slots=True)
class Fight:
    number: int
    thread: str
    state: FightState
    system: str
    options: Options
    #: The challenger first, then as named.
    fighters: tuple[Fighter, ...]
    opened: int
    order: tuple[str, ...] = ()
    #: Where turns are enforced: whose it is, the actions left in it, and whether attacks are barred in it.
    turn: str | None = None
    actions: int = 0
    guarded: bool = False
    #: The time of the latest move, and the place of the latest post with a move: written, order, post.
    since: int = 0
    moved: tuple[int, int, str] | None = None
    exchanges: int = 0
    events: int = 0
    #: The attacks that the report found unanswered.
    frozen: tuple[Pending, ...] = ()
    #: The verdict: who gave it, and the key of their note.
    judge: str | None = None
    note: str | None = None
    #: One of the side that the verdict has winning, or else that it is a draw.
    winner: str | None = None
    draw: bool = False

    @property
    def underway(self) -> bool:
        return self.state in ("running", "over")

    @property
    def standing(self) -> tuple[str, ...]:
        return tuple(fighter.id for fighter in self.fighters if fighter.standing)

    @property
    def sides_left(self) -> int:
        return len({fighter.side for fighter in self.fighters if fighter.standing})

    def has(self, who: str | None) -> bool:
        return any(fighter.id == who and fighter.left is None for fighter in self.fighters)

    def fighter(self, who: str) -> Fighter:
        return next(fighter for fighter in self.fighters if fighter.id == who)

    def foes(self, who: str) -> tuple[str, ...]:
        side = self.fighter(who).side
        return tuple(fighter.id for fighter in self.fighters if fighter.standing and fighter.side != side)

    def with_fighter(self, changed: Fighter) -> "Fight":
        return replace(self, fighters=tuple(changed if old.id == changed.id else old for old in self.fighters))


@dataclass(frozen=True, slots=True)
class Initiative:
    who: str
    #: The first throw, and one more for each tie.
    throws: tuple[Throw, ...]


@dataclass(frozen=True, slots=True)
class Opening:
    """How a fight began. Only its report reads this."""

    sheets: tuple[Sheet, ...] = ()
    initiative: tuple[Initiative, ...] = ()
    post: str | None = None
    roll: int | None = None


@dataclass(frozen=True, slots=True, weakref_slot=True)
class Event:
    """Something in a fight that is no exchange."""

    kind: EventKind
    post: str
    #: How many exchanges came before it.
    after: int = 0
    who: str | None = None
    roll: int | None = None
    #: The kind of action, the sheet keys that were changed, an effect, or the exchange that play went on from.
    detail: str | None = None
