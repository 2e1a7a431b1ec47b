"""The rule systems. A new one is a module beside this file, and a line in `_MODULES`."""

from functools import cache
from importlib import import_module

from rules.contract import Context
from rules.records import Fight
from rules.store import Store
from rules.system import Rules, System
from rules.vocabulary import SHEET_KEYS, WORDS, Vocabulary

_MODULES = [
    "awe",
    "duello",
    "heroic",
    "rollunder",
    "torwelten",
]

#: A game without a system still has plain dice, sheets and fights.
PLAIN = System("plain", "en", verbs=())

SYSTEMS: dict[str, System] = {name: import_module(f"rules.systems.{name}").SYSTEM for name in _MODULES}
SYSTEMS[PLAIN.name] = PLAIN


@cache
def vocabulary(*preferred: str) -> Vocabulary:
    """Every system's words work in every game. Where spellings differ, those of the `preferred` systems are shown."""
    others = (system.words for name, system in SYSTEMS.items() if name not in preferred)
    return Vocabulary(*(SYSTEMS[name].words for name in preferred), WORDS, SHEET_KEYS, *others)


def game_rules(store: Store, context: Context) -> Rules:
    game = store.game()
    if game.system is None:
        return Rules(SYSTEMS[context.system or PLAIN.name], context.options)
    return Rules(SYSTEMS[game.system], game.options)


def fight_rules(fight: Fight) -> Rules:
    return Rules(SYSTEMS[fight.system], fight.options)


def thread_rules(store: Store, context: Context) -> Rules:
    """A fight keeps the system and options that it began with."""
    number = store.thread(context.thread).fight
    return game_rules(store, context) if number is None else fight_rules(store.fight(number))
