"""The rules' one-sentence results, and the sentences that they add to other results."""

from collections.abc import Mapping
from typing import Any

from rules.outcomes import Remark
from rules.records import Command
from service.wording.commands import native, native_arguments
from service.wording.scene import Scene
from service.wording.sentences import detail, sentence, stored
from service.wording.speech import N_
from service.wording.working import key_name
from webhooks.markup.document import Code, Inline, Strong, joined

REMARKS = {
    # Games and sheets
    "appointed": N_("{who} is now a master of this game."),
    "joined-game": N_("From now on this thread belongs to the game of thread {thread}."),
    "fight-keeps-rules": N_("The fight in this thread keeps the rules that it began with."),
    "in-use": N_("Your commands now act for {who}."),
    "put-away": N_("{who} is retired. To undo that: {hints}"),
    "below-zero": N_("Less than nothing counts as 0."),
    "hp-left": N_("Hit points of {who}: {hp}"),
    "chain-stopped": N_("The chain of further dice stopped at its limit."),
    # What is pending
    "asked": N_("The master asks for a roll from {names}."),
    "asked-lacks-key": N_("The sheet of {who} has no {key} yet, and needs it for this roll."),
    "forced": N_("Rolled for {who}, who has not answered."),
    "turn-forced": N_("{who} has not moved, so the turn passes."),
    "pending-cancelled": N_("Cancelled without effect: all that was waiting for {names}."),
    # Rulings
    "reason": N_("Reason: {reason}"),
    "corrected": N_("Roll {roll} by {who} is read again, on the same dice."),
    "corrected-amount": N_("Roll {roll} is read again, on the same dice."),
    "voided": N_("Roll {roll} is struck from play. It stays in the log."),
    "revealed": N_("Secret roll {roll} is revealed."),
    "revealed-void": N_("Secret roll {roll} is revealed. It has been struck from play."),
    # Fights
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
    # heroic
    "rolls-on": N_("The die reaches 20, so it is rolled again and added."),
    "second-die-subtracted": N_("After a 1, a second die is subtracted."),
    "stunt-lost": N_("The stunt is lost on a 1."),
    "karma-left": N_("Karma left: {left}"),
    "karma-boost": N_("A point of karma adds 20 to roll {roll}."),
    "karma-avert": N_("A point of karma averts the fumble of roll {roll}: the die counts as 2."),
    "karma-survive": N_("{who} spends a point of karma, and survives."),
    "karma-insight": N_("{who} spends a point of karma on an insight."),
    "karma-refilled": N_("Karma is refilled for {names}."),
    "karma-too-soon": N_("No karma yet for {names}: a pool refills only once in 24 hours."),
    "rested": N_("A rest. Hours that pass in the game: {hours}"),
    "allowed": N_("{who} may roll once more on “{task}”."),
    "felled": N_("Hits: {hits}. Foes felled: {felled} of {count}."),
    "mob-to-split": N_("The master now shares out this attack: {hints}"),
    "split": N_("The mob’s attack is shared out. Left over: {left}"),
    "damage-not-taken": N_("Outside a fight, only a master takes this off the sheet: {hints}"),
    # awe
    "act-move": N_("{who} uses an action to move."),
    "act-skill": N_("{who} uses an action on a skill."),
    "act-eat": N_("{who} uses an action to eat."),
    "act-drink": N_("{who} uses an action to drink."),
    "act-swap": N_("{who} uses an action to draw or change a weapon."),
    "passed": N_("{who} ends the turn."),
    "stance-defend": N_("From now on, {who} defends against every attack at once. To undo that: {hints}"),
    "stance-parry": N_("From now on, {who} parries every attack at once. To undo that: {hints}"),
    "stance-ask": N_("{who} answers each attack with a post again."),
    "no-parry-left": N_("{who} has no parry left, and defends instead."),
    "turn-skipped": N_("Two parries have used up the turn of {who}."),
    # torwelten
    "longshot": N_("A long shot: rolled against 1."),
    "longshot-claimed": N_("A long shot (claimed): rolled against 1."),
    "risky": N_("A risky roll: rolled against 11."),
    "help-claimed": N_("Bonus dice from helpers (claimed): {count}"),
    "untrained-and-hard": N_("For the master: this is an untrained check at “challenging” or worse."),
    "energy-left": N_("Energy: {old} → {new}"),
    "task-cancelled": N_("The task “{task}” is cancelled."),
    # rollunder
    "critical": N_("What follows from a critical is for the master to say."),
    # duello
    "stunned": N_("{who} loses the next attack to the stun."),
    "stunproof": N_("{who} shrugs off the stun."),
}


def remark_line(remark: Remark, scene: Scene) -> Inline:
    if remark.code == "task-progress":
        return _task(remark.details, scene)
    if remark.code in REMARKS:
        return sentence(REMARKS[remark.code], remark.details, scene)
    # A new system's remark is readable before anyone has worded it.
    details = [(f"{key} ", detail(key, value, scene)) for key, value in remark.details.items()]
    words = remark.code.replace("-", " ").capitalize()
    return (words, ": ", joined(list(details))) if details else words


def _task(task: Mapping[str, Any], scene: Scene) -> Inline:
    say, line = scene.speech.say, _progress(task, scene)
    used: Inline = str(task["intervals"])
    if task["limit"]:
        used = say("{used} of {limit}", used=used, limit=task["limit"])
    if task["unit"]:
        used = (used, " × ", stored(task["unit"], scene))
    parts = [line if task["state"] == "open" else Strong(line), say("Time used: {time}.", time=used)]
    if task["fixed"] and not task["intervals"]:
        parts.append(say("Every check on it is {arguments}.", arguments=Code(spelled(task["fixed"], scene))))
    return joined(parts, " ")


def _progress(task: Mapping[str, Any], scene: Scene) -> Inline:
    say, name = scene.speech.say, stored(task["task"], scene)
    count = scene.speech.say_counted(
        "{progress} of {n} success", "{progress} of {n} successes", task["need"], progress=task["progress"]
    )
    if task["state"] == "open":
        return say("Task “{task}”: {successes}.", task=name, successes=count)
    if task["state"] == "done":
        return say("Task “{task}” is done, with {successes}.", task=name, successes=count)
    return say("Task “{task}” has failed: time ran out at {successes}.", task=name, successes=count)


def spelled(command: Command, scene: Scene) -> str:
    """A parsed check, much as it was typed."""
    if command.get("do") == "roll":
        return str(command["dice"])
    words = [key_name(str(command[name]), scene) for name in ("value", "percent", "level") if name in command]
    words += [f"{modifier:+}" if isinstance(modifier, int) else modifier for modifier in command.get("mods", ())]
    for name, value in sorted(command.items()):
        if name == "vs":
            words.append(f"vs {value}")
        elif name == "strain":
            words.append("/".join(map(str, value)))
        elif name not in ("do", "as", "value", "percent", "level", "mods") and value is not False:
            words.append(name if value is True else f"{name}={stored(value, scene) if name == 'task' else value}")
    if "do" not in command:  # What a task has fixed.
        return native_arguments(" ".join(words), "check", scene)
    return native(" ".join([command["do"], *words]), scene)
