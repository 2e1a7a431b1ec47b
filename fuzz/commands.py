from dataclasses import replace
from random import Random

from rules import engine
from rules.commands.catalogue import verbs
from rules.contract import Context
from rules.limits import Limits
from rules.notation import parse_command, prepare, restore, roll
from rules.refusal import Refusal
from rules.systems import SYSTEMS
from service.scenario.world import World
from service.wording.commands import native
from service.wording.outcomes import describe
from service.wording.refusals import explain
from service.wording.scene import Scene
from service.wording.speech import Speech
from webhooks.markup.characters import command_as_meant

LIMITS = Limits()
_USAGES = " ".join(verb.usage for system in SYSTEMS.values() for verb in verbs(system))
WORDS = (
    *(
        "1d20",
        "2d6",
        "dF",
        "d%",
        "!",
        "!!",
        "kh",
        "dl1",
        "ro1",
        "rr<=2",
        "cs>=",
        "min2",
        "max3",
        " vs ",
        "<=",
        "3#",
        " # ",
    ),
    *("\nodds ", "\nsecret ", "\nask Ana ", " Ana", " Ben", " as=Ben", " theirs=", "+axe", "/2", "999999", "9" * 16),
    *(f"\n{verb.example.replace('NAME', 'Ben')}" for system in SYSTEMS.values() for verb in verbs(system)),
    *(f" {word}" for word in sorted(set(_USAGES.translate(str.maketrans("[]|N", "    ")).split())) if word.islower()),
)
_OPENING = ("sheet Ana {} axe=1d8+1", "sheet Ben {}")


class CountedDice:
    def __init__(self) -> None:
        self.chance = Random(0)
        self.drawn = 0

    def roll(self, sides: int) -> int:
        self.drawn += 1
        return self.chance.randint(1, sides)


def check(data: bytes) -> None:
    """The first byte picks the system. The lines are typed by two players and a master in turn."""
    system = list(SYSTEMS.values())[sum(data[:1]) % len(SYSTEMS)]
    lines = [command_as_meant(line) for line in data[1:].decode(errors="replace").split("\n")]
    world, dice = World(), CountedDice()
    context = Context("", False, "t", "1", 0, 0, 0, system=system.name)
    for place, typed in enumerate([*(line.format(system.sheet) for line in _OPENING), *lines]):
        by = ("ana", "ben", "gm")[place % 3]
        _play(typed, world, replace(context, author=world.person(by), master=by == "gm"), dice)
    for typed in lines:
        _check_notation(typed, dice)


def _play(typed: str, world: World, context: Context, dice: CountedDice) -> None:
    scene, drawn = Scene(Speech(engine.language(world, context)), world), dice.drawn
    try:
        reading = engine.read(typed, world, context, world)
        resolution = engine.resolve(world, reading.command, context, dice)
    except Refusal as refusal:
        assert dice.drawn == drawn
        assert explain(refusal, scene)
        assert all(native(spelling, scene) for spelling in refusal.spellings)
        return
    world.commit(context.author, reading, resolution)
    resolution.outcome.fields(world.name)
    assert describe(resolution.outcome, scene, who="ana", label=reading.label, roll=resolution.roll)


def _check_notation(typed: str, dice: CountedDice) -> None:
    try:
        formula, _ = parse_command(typed, LIMITS)
        plan = prepare(formula, LIMITS, lambda key: 2)
    except Refusal as refusal:
        for spelling in refusal.spellings:
            prepare(parse_command(spelling, LIMITS)[0], LIMITS, lambda key: 1)
        return
    assert restore(formula.spelling, LIMITS) == formula
    assert all(plan.least <= total <= plan.most for total in roll(plan, dice).totals)
