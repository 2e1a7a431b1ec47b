"""A command's result, for people."""

from rules.contract import Context, Outcome, State
from rules.engine import PlainRoll
from service.wording.notation import in_words, roll_lines
from service.wording.scene import Scene
from webhooks.markup.document import Block, Inline, Paragraph, Strong, joined


def describe(
    outcome: Outcome, scene: Scene, *, who: str, label: str | None, roll: int | None, last: bool = True
) -> list[Block]:
    assert isinstance(outcome, PlainRoll)
    head: list[Inline] = [Strong(who), *([label] if label else []), in_words(outcome.rolled.plan, scene)]
    return [Paragraph((joined(head, " · "), *roll_lines(outcome.rolled, scene)))]


def guidance(state: State, context: Context, scene: Scene) -> list[Block]:
    return []
