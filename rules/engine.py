"""The one engine that the worker, `play` and `verify` all run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rules import notation
from rules.contract import Context, Directory, Json, Reading, Resolution, State
from rules.dice import Dice
from rules.refusal import Refusal

VERSION = 1


@dataclass(frozen=True, slots=True)
class PlainRoll:
    rolled: notation.Rolled

    def fields(self, name: Callable[[str], str]) -> dict[str, Json]:
        return self.rolled.fields()


def read(typed: str, state: State, context: Context, directory: Directory) -> Reading:
    if typed.lower().startswith("secret "):
        inner = read(typed[7:], state, context, directory)
        return Reading({**inner.command, "secret": True}, label=inner.label)
    formula, label = notation.parse_command(typed, context.limits, language(state, context) == "pl")
    return Reading({"do": "roll", "dice": formula.spelling}, label=label)


def resolve(state: State, command: Mapping[str, Json], context: Context, dice: Dice) -> Resolution:
    plan = notation.prepare(notation.restore(command["dice"], context.limits), context.limits)
    if context.dice_asked + plan.dice_asked > context.limits.dice_per_post:
        raise Refusal("dice_too_many", asked=plan.dice_asked, limit=context.limits.dice_per_post)
    number, changes = skip_sealed(state)
    return Resolution(PlainRoll(notation.roll(plan, dice)), changes, number, plan.dice_asked, "secret" in command)


def skip_sealed(state: State) -> tuple[int, Mapping[str, str | None]]:
    number = int(state.get("rolls") or 0) + 1
    return number, {"rolls": str(number)}


def language(state: State, context: Context) -> str:
    return context.lang or "en"


def check_defaults(system: str | None, lang: str | None, options: Mapping[str, int | str]) -> None:
    pass
