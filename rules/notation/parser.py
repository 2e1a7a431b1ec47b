"""The grammar of a plain roll.

command = [N "#"] sum [("vs" | ">=" | "<=") sum] [label]
sum     = product {("+" | "-") product}
product = operand {("*" | "/") operand}
operand = ["+" | "-"] (dice | N | key | "(" sum ")")
"""

import re
from functools import lru_cache

from rules.limits import Limits
from rules.notation.cursor import Cursor
from rules.notation.pools import bare_sign, read_pool
from rules.notation.syntax import Brackets, Chain, Comparison, Formula, Key, Negated, Node, Pool, spell
from rules.notation.words import DICE, NUMBER, VERSUS, WORD, is_die, is_key
from rules.refusal import Refusal

_REPEAT = re.compile(r"([0-9]+) ?#")
_SIGN = re.compile(r"[<>]=?|=[<>]|==?")
_WHOLE_TARGET = re.compile(r" ?([0-9]+)(?![0-9a-zA-Z]| ?[-+*/])")
_ADVANTAGE = re.compile(r"(?:with )?(?:(adv|advantage)|dis|disadv|disadvantage)(?!\w)", re.IGNORECASE)
_SINGLE_DIE = re.compile(r"(?<![0-9a-z])1?[dwk]([0-9]+|%)", re.IGNORECASE | re.ASCII)
_PROSE = re.compile(r" [^\W\d]+[ '][^\W\d][^0-9#]*")
_LOOSE_MODIFIER = re.compile(r"(?:[kd][hl]|!!?)(?: |$)", re.IGNORECASE)
_TIMES = re.compile(r"[xX·](?= ?[0-9(])")


def read_command(cursor: Cursor) -> tuple[Formula, str | None]:
    repeat = _repeat(cursor)
    expression = _sum(cursor, 0)
    formula = Formula(expression, _comparison(cursor, expression), repeat)
    return formula, _label(cursor, formula)


def read_expression(cursor: Cursor) -> Formula:
    expression = _sum(cursor, 0)
    if cursor.peek():
        raise _leftover(cursor)
    return Formula(expression)


@lru_cache(maxsize=512)
def restore(spelling: str, limits: Limits) -> Formula:
    """The formula behind a canonical spelling. That may be longer than a typed command can be: `d6` became `1d6`."""
    return read_command(Cursor(spelling, limits, polish=False))[0]


def _repeat(cursor: Cursor) -> int | None:
    found = cursor.take(_REPEAT)
    if not found:
        return None
    repeat = cursor.number(found[1])
    if repeat == 0:
        raise Refusal("dice_no_dice", *cursor.rewritten(*found.span(), ""))
    return repeat


def _sum(cursor: Cursor, depth: int) -> Node:
    first, rest = _product(cursor, depth), []
    while (operator := cursor.peek()) in ("+", "-"):
        cursor.at += 1
        rest.append((operator, _product(cursor, depth)))
    return Chain(first, tuple(rest)) if rest else first


def _product(cursor: Cursor, depth: int) -> Node:
    first, rest = _operand(cursor, depth), []
    while (operator := cursor.peek()) in ("*", "/"):
        cursor.at += 1
        rest.append((operator, _operand(cursor, depth)))
    return Chain(first, tuple(rest)) if rest else first


def _operand(cursor: Cursor, depth: int) -> Node:
    sign = cursor.peek()
    if sign in ("+", "-"):
        cursor.at += 1
    operand = _brackets(cursor, depth + 1) if cursor.peek() == "(" else _value(cursor)
    return Negated(operand) if sign == "-" else operand


def _brackets(cursor: Cursor, depth: int) -> Node:
    if depth > cursor.limits.bracket_depth:
        flat = cursor.text.replace("(", "").replace(")", "")
        raise Refusal("dice_too_deep", flat, limit=cursor.limits.bracket_depth)
    opening = cursor.at
    cursor.at += 1
    inner = _sum(cursor, depth)
    if cursor.peek() == ")":
        cursor.at += 1
        return Brackets(inner)
    if ")" in cursor.text[cursor.at :]:
        raise _leftover(cursor)
    end = len(cursor.text[: cursor.at].rstrip())
    raise Refusal("dice_open_bracket", *cursor.rewritten(end, end, ")"), *cursor.rewritten(opening, opening + 1, ""))


def _value(cursor: Cursor) -> Node:
    if found := cursor.take(DICE):
        return read_pool(cursor, found)
    if found := cursor.take(NUMBER):
        return cursor.number(found[0])
    found = WORD.match(cursor.text, cursor.at)
    if found and is_key(found[0].lower()):
        cursor.at = found.end()
        return Key(found[0].lower())
    before, rest = cursor.text[: cursor.at].rstrip(), cursor.text[cursor.at :]
    if not cursor.text:
        raise Refusal("dice_empty")
    if not rest or rest[0] in ")#":
        completed = cursor.rewritten(len(before), len(before), " 10" if before[-1:].isalpha() else "1")
        raise Refusal("dice_unfinished", before.rstrip("+-*/ ") + " " + rest, *completed, typed=before or rest)
    raise Refusal("dice_unexpected", *cursor.rewritten(cursor.at, cursor.at + 1, ""), typed=rest.split()[0])


def _comparison(cursor: Cursor, left: Node) -> Comparison | None:
    if not cursor.peek():
        return None
    start = cursor.at
    if found := VERSUS.match(cursor.text, start):
        # "gegen den Ork" and "contre le troll" say whom the roll is for.
        if found[0][0] not in "vV" and _PROSE.fullmatch(cursor.text, found.end()):
            return None
        cursor.at = found.end()
        return Comparison(True, _sum(cursor, 0))
    found = cursor.take(_SIGN)
    if not found:
        return None
    sign = found[0]
    if sign in (">", "<"):
        if target := cursor.take(_WHOLE_TARGET):
            raise bare_sign(cursor, start, cursor.at, cursor.number(target[1]))
        raise Refusal("dice_bare_sign", *cursor.rewritten(start, cursor.at, sign + "="), sign=sign)
    if sign not in (">=", "<="):
        meanings = [">=", "<="] if sign.endswith("=") else [sign[::-1]]
        raise Refusal("dice_unexpected", *cursor.rewritten(start, cursor.at, *meanings), typed=sign)
    if isinstance(left, Pool) and left.plain and left.count > 1:
        dice, repeat = spell(left), _REPEAT.match(cursor.text)
        meanings = cursor.rewritten(repeat.end() if repeat else 0, start, f"({dice})", f"{dice}cs")
        raise Refusal("dice_sum_or_count", *meanings, dice=dice)
    return Comparison(sign == ">=", _sum(cursor, 0))


def _label(cursor: Cursor, formula: Formula) -> str | None:
    first = cursor.peek()
    if not first:
        return None
    rest = cursor.text[cursor.at :]
    if first == "#":
        return rest[1:].strip() or None
    # Beside a selection, "advantage" only says why there is one.
    if (advantage := _ADVANTAGE.match(rest)) and not any(pool.select for pool in formula.pools):
        raise _advantage(cursor, advantage)
    words = rest.partition("#")[0]
    if (
        cursor.text[cursor.at - 1] != " "
        or first in ")<>="
        or any(character.isdigit() for character in words)
        or is_die(rest.split()[0])
        or _LOOSE_MODIFIER.match(rest)
    ):
        raise _leftover(cursor)
    return rest


def _advantage(cursor: Cursor, word: re.Match[str]) -> Refusal:
    roll, rest = cursor.text[: cursor.at].rstrip(), word.string[word.end() :]
    selection = "kh1" if word[1] else "kl1"
    twice, changed = _SINGLE_DIE.subn(rf"2d\g<1>{selection}", roll, count=1)
    meanings = [twice + rest if changed else f"2d20{selection}", f"{roll} # {word.string}"]
    return Refusal("dice_ambiguous_advantage", *meanings, typed=word[0])


def _leftover(cursor: Cursor) -> Refusal:
    """The refusal for what stands after a complete expression."""
    before, rest = cursor.text[: cursor.at].rstrip(), cursor.text[cursor.at :]
    spaced = len(before) < cursor.at
    if spaced and NUMBER.match(rest) and not DICE.match(rest):
        meanings = [before + rest] if before[-1] in "0123456789!" else []
        return Refusal("dice_missing_operator", *meanings, f"{before}+{rest}", typed=rest.split()[0])
    if _TIMES.match(rest):
        meanings = [f"{before}*{rest[1:]}"]
    elif before.isdigit() and DICE.match(rest):
        meanings = [before + rest]
    elif DICE.match(rest.removeprefix(",").lstrip()):
        meanings = [f"{before}+{rest.removeprefix(',').lstrip()}"]
    elif rest[0] == "(":
        meanings = [f"{before}*{rest}", f"{before} # {rest}"]
    elif spaced and is_die("d6" + rest.split()[0]):
        meanings = [before + rest]
    elif spaced and rest[0].isalpha() and any(character.isdigit() for character in rest):
        return Refusal("dice_digit_in_label", f"{before} # {rest}", before, typed=rest)
    else:
        meanings = [before]
    return Refusal("dice_unexpected", *meanings, typed=rest.split()[0])
