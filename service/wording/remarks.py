"""The rules' one-sentence results, and the sentences that they add to other results."""

from typing import Any

from rules.books.spelling import typed_again, typed_modifiers
from rules.outcomes import Remark
from rules.records import Command
from service.wording import book_refusals, campaigns, turns
from service.wording.commands import native, native_arguments
from service.wording.conditions import condition_line
from service.wording.scene import Scene
from service.wording.sentences import sentence, stored, with_names
from service.wording.speech import N_
from service.wording.system import worded, wordings
from service.wording.working import key_name
from webhooks.markup.document import Inline

REMARKS = {
    **campaigns.REMARKS,
    **book_refusals.REMARKS,
    # Games and sheets
    "appointed": N_("{who} is now a master of this game."),
    "joined-game": N_("From now on this thread belongs to the game of thread {thread}."),
    "fight-keeps-rules": N_("The fight in this thread keeps the rules that it began with."),
    "in-use": N_("Your commands now act for {who}."),
    "put-away": N_("{who} is retired. To undo that: {hints}"),
    "below-zero": N_("Less than nothing counts as 0."),
    "hp-left": N_("Hit points of {who}: {hp}"),
    "d66": N_("That was one die with 66 faces. For tens and units: {hints}"),
    "chain-stopped": N_("The chain of further dice stopped at its limit."),
    "link-coming": N_("Your sign-in link comes by private message. If none arrives, check that you accept messages."),
    # What is pending
    "asked": N_("The master asks for a roll from {names}."),
    "asked-lacks-key": N_("The sheet of {who} has no {key} yet, and needs it for this roll."),
    "forced": N_("Rolled for {who}, who has not answered."),
    "turn-forced": N_("{who} has not moved, so the turn passes."),
    "pending-cancelled": N_("Cancelled without effect: all that was waiting for {names}."),
    "task-cancelled": N_("The task “{task}” is cancelled."),
    # Rulings
    "reason": N_("Reason: {reason}"),
    "corrected": N_("Roll {roll} by {who} is read again, on the same dice."),
    "corrected-amount": N_("Roll {roll} is read again, on the same dice."),
    "voided": N_("Roll {roll} is struck from play. It stays in the log."),
    "revealed": N_("Secret roll {roll} is revealed."),
    "revealed-void": N_("Secret roll {roll} is revealed. It has been struck from play."),
    "stay-closed": N_("Secret or whispered rolls of this game that stay closed: {count}"),
    "none-closed": N_("No other roll of this game is closed."),
    # Fights
    "hits-scored": N_("Hits: {hits}"),
    "condition": lambda details, scene: condition_line(details["who"], details["state"], scene),
    "invited": N_("{who} challenges {names} to a fight."),
    "invited-allies": N_("Invited to the side of {who}: {names}"),
    "accepted": N_("{who} accepts."),
    "declined": N_("{who} declines."),
    "joined": N_("{who} joins the fight."),
    "removed": N_("{who} is out of the fight, by the master’s decision."),
    "yielded": N_("{who} yields."),
    "reopened": N_("Fight {fight} is open again."),
    "fight-cancelled": N_("Fight {fight} is cancelled, without effect on any sheet."),
    "verdict-due": N_("The verdict on fight {fight} is still due, so its damage is not on the sheets yet."),
    "tie-stands": N_("The tie between {names} would not break, so they keep the order in which they were named."),
}


def remark_line(remark: Remark, scene: Scene) -> Inline:
    message = REMARKS.get(remark.code) or turns.REMARKS.get(remark.code) or worded(lambda one: one.remarks, remark.code)
    if message is None:
        raise LookupError(f"the remark {remark.code} has no wording")
    return sentence(message, remark.details, scene) if isinstance(message, str) else message(remark.details, scene)


def spelled(command: Command, scene: Scene) -> str:
    """A parsed check, much as it was typed."""
    if command.get("do") == "roll":
        return scene.named(str(command["dice"]))
    if command.get("do") == "draw":
        return scene.named(" ".join([native("draw", scene), command["name"], *typed_modifiers(command)]))
    if command.get("do") == "choose":
        return native("choose", scene)
    if scene.system.book and (typed := typed_again(scene.system.book, command)):
        return with_names(scene.named(native(typed, scene)), scene)
    first = [name for name in command if name == "value" or any(name in one.typed for one in wordings().values())]
    words = [_by_position(name, command[name], scene) for name in sorted(first, key=lambda name: name != "value")]
    words += typed_modifiers(command)
    for name, value in sorted(command.items()):
        if name == "vs":
            words.append(f"vs {value}")
        elif name not in ("do", "as", "mods", *first) and value is not False:
            words.append(name if value is True else f"{name}={stored(value, scene) if name == 'task' else value}")
    if "do" not in command:  # Arguments that a master has fixed for later checks.
        return native_arguments(" ".join(words), "check", scene)
    return scene.named(native(" ".join([command["do"], *words]), scene))


def _by_position(name: str, value: Any, scene: Scene) -> str:
    return (worded(lambda one: one.typed, name) or as_key)(value, scene)


def as_key(value: Any, scene: Scene) -> str:
    """A number, level or sheet key that was typed alone."""
    return key_name(str(value), scene)
