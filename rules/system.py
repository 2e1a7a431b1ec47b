"""What a rule system declares: its commands, its options, and how its fights go."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rules.contract import Outcome
from rules.outcomes import Remark
from rules.records import Command, Exchange, Fight, Options, Roll, Sheet, SheetValue

if TYPE_CHECKING:
    from rules.grammar.arguments import Argument
    from rules.table import Table


@dataclass(frozen=True, slots=True)
class Verb:
    """One command. The first word of its usage is its name."""

    usage: str
    #: A spelling that works, with NAME for a character.
    example: str
    play: Callable[["Table", Command], Outcome]
    takes: tuple["Argument", ...] = ()
    masters_only: bool = False
    #: A roll that stands alone: a master can `ask` for it, and it can be secret.
    check: bool = False
    #: A move in a fight, which an edit cannot add once the fight has moved on.
    move: bool = False
    #: It changes nothing, so a whisper may hold it.
    looks: bool = False
    #: Reads an earlier roll again with changed arguments. Without this, the roll is undone and played anew.
    reread: Callable[["Table", Roll, Command], Outcome] | None = None

    @property
    def name(self) -> str:
        return self.usage.partition(" ")[0]


@dataclass(frozen=True, slots=True)
class HouseRule:
    """A game option: one of some words with the default first, or else a number or dice like its default."""

    default: int | str
    others: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Turns:
    """For a system that enforces turns."""

    #: Ends the turn in hand, if any, and begins the next.
    hand_on: Callable[[Fight], Fight]
    #: What the fighter whose turn it is can type. `{id}` stands for a name.
    moves: Callable[[Fight], tuple[str, ...]]
    #: Whose turn it will be once the attack in hand is answered.
    foresee: Callable[[Fight], str | None] = lambda fight: fight.turn


@dataclass(frozen=True, slots=True)
class InitiativeRule:
    #: The sides of the dice that a fighter throws and sums. It refuses a sheet that cannot fight.
    dice: Callable[["Table", Sheet], tuple[int, ...]]
    #: The sheet key whose higher number settles a tie, before those still tied throw again.
    tiebreak: str | None = None


@dataclass(frozen=True, slots=True)
class System:
    name: str
    #: The language of its rulebook, and so of its games unless a master says otherwise.
    lang: str
    verbs: tuple[Verb, ...]
    options: Mapping[str, HouseRule] = field(default_factory=dict)
    #: Other spellings of its own commands and arguments, as in `vocabulary.WORDS`.
    words: Mapping[str, str] = field(default_factory=dict)
    #: The names of its difficulties, which no sheet may use as keys.
    levels: tuple[str, ...] = ()
    #: The values of a typical sheet, for `help` and refusals.
    sheet: str = "hp=10"
    #: Refuses a value that its rules could not use, or that the poster may not set.
    check_value: Callable[["Table", str, SheetValue | None], None] = lambda table, key, value: None
    #: Values that a sheet has without anyone setting them.
    implied: Callable[[Sheet], Mapping[str, SheetValue]] = lambda sheet: {}
    #: What `status` adds about the thread.
    status: Callable[["Table"], tuple[Remark, ...]] = lambda table: ()

    #: Without it, fighters keep the order in which they were named.
    initiative: InitiativeRule | None = None
    turns: Turns | None = None
    #: The exact number of fighters, if there is one.
    fighters: int | None = None
    #: Sets an answered attack's hits and damage from its throws, drawing only the dice that it does not have yet.
    judge: Callable[["Table", Exchange], Exchange] = lambda table, exchange: exchange


#: The hours after which an opponent may `force` a silent fighter.
SHARED_OPTIONS = {"patience": HouseRule(72)}


@dataclass(frozen=True, slots=True)
class Rules:
    """A system with the options that were set for it."""

    system: System
    options: Options

    @property
    def house_rules(self) -> dict[str, HouseRule]:
        return {**self.system.options, **SHARED_OPTIONS}

    def option(self, name: str) -> int | str:
        return self.options.get(name, self.house_rules[name].default)
