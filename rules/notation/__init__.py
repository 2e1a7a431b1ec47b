"""Dice notation, in three steps.

Parsing gives a `Formula`. `prepare` fills in its sheet keys and checks every limit, which gives a `Plan`. `roll` draws
the plan's dice. Only the first two steps refuse, so no refusal ever costs a die.
"""

from rules.notation.parser import restore
from rules.notation.plan import Lookup, Plan, prepare
from rules.notation.reading import parse_command, parse_expression
from rules.notation.results import Rolled
from rules.notation.rolling import roll
from rules.notation.syntax import Formula
from rules.notation.words import is_die, is_key, looks_like_notation

__all__ = [
    "Formula",
    "Lookup",
    "Plan",
    "Rolled",
    "is_die",
    "is_key",
    "looks_like_notation",
    "parse_command",
    "parse_expression",
    "prepare",
    "restore",
    "roll",
]
