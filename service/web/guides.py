"""The practice thread's guided examples: plain dice, and a short scene for each rule system."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rules.grammar.reader import quote
from service.web.queries.games import OpenGame
from service.web.queries.posts import LocalPost
from service.wording.commands import in_language
from service.wording.speech import LANGUAGES, N_, Speech

_COMMAND = re.compile(r"(?<=\]).+(?=\[/roll\])")


@dataclass(frozen=True, slots=True)
class Step:
    by: str
    #: `{lang}` in a tag stands for the visitor's language.
    tag: str
    #: What the step shows. It is said beside the post, not in it.
    lesson: str
    story: str = ""
    #: The next step builds on this roll, so it is offered again after a fumble.
    must_not_fumble: bool = False

    def text(self, speech: Speech) -> str:
        return f"{speech.words(self.story) if self.story else ''} {self._tag_in(speech.lang)}".strip()

    def _tag_in(self, lang: str) -> str:
        return _COMMAND.sub(lambda found: in_language(found[0].replace("{lang}", lang), lang), self.tag)

    def is_in(self, written: LocalPost) -> bool:
        results = written.reply.results if written.reply else []
        if self.must_not_fumble and any(one.get("outcome", {}).get("result") == "fumble" for one in results):
            return False
        return any(tag in text for tag in map(self._tag_in, LANGUAGES) for text in written.post.texts)


@dataclass(frozen=True, slots=True)
class Guide:
    title: str
    about: str
    steps: tuple[Step, ...]
    #: After the steps, a fight goes on by whoever is awaited. These moves stand in for the plain ones.
    moves: dict[tuple[str, str], Step] = field(default_factory=dict)


#: A guided fight is reported after this many exchanges.
EXCHANGES = 3

_SHEET = N_("Each player writes a character sheet once. Later rolls read it.")
_SECOND_SHEET = N_("The other player does the same.")
_CHALLENGE = N_("A fight starts with an invitation.")
_ACCEPT = N_("Accepting starts the fight, and rolls initiative.")
_MOVE = N_("Each reply says whose turn it is, and what they can type.")
_REPORT = Step("Ana", "[roll]report[/roll]", N_("Either fighter can end the fight and send its report to the master."))


def _game(system: str) -> Step:
    return Step("Master", f"[roll]game {system} lang={{lang}}[/roll]", N_("A master chooses the rules of this thread."))


GUIDES = {
    "dice": Guide(
        N_("Plain dice"),
        N_("Any dice, in any game"),
        (
            Step(
                "Ana",
                "[roll]1d20+5 vs 15[/roll]",
                N_("Write a tag anywhere in a post, and the referee answers it."),
                N_("I leap across the chasm."),
            ),
            Step("Ben", "[roll=Fireball]8d6[/roll]", N_("A label says what a roll is for.")),
            Step("Ana", "[roll]6#4d6kh3[/roll]", N_("Keep the highest three of four dice, six times over.")),
            Step(
                "Ben", "[roll]3d6<=12[/roll]", N_("A tag that could mean two things is refused, with ways to say it.")
            ),
            Step("Ben", "[roll]odds 2d20kh1+5 vs 15[/roll]", N_("Ask for the exact odds before you risk it.")),
            Step(
                "Master", "[roll]secret 1d20[/roll]", N_("A master can roll in secret, and see the result at the desk.")
            ),
        ),
    ),
    "duello": Guide(
        "Duello",
        N_("A duel with no master present"),
        (
            _game("duello"),
            Step("Ana", "[roll]sheet Mira dex=60 hp=50 weapon=1d12 feint[/roll]", _SHEET),
            Step("Ben", "[roll]sheet Corvo dex=55 hp=45 weapon=2d6 dodge=15[/roll]", _SECOND_SHEET),
            Step("Ana", "[roll]fight Corvo[/roll]", _CHALLENGE, N_("Mira throws her glove at his feet.")),
            Step("Ben", "[roll]accept[/roll]", _ACCEPT, N_("Corvo picks it up, and draws his sabre.")),
        ),
        {
            ("Mira", "attack"): Step(
                "Ana", "[roll]attack +feint[/roll]", _MOVE, N_("Mira glances at his knee, then lunges high.")
            ),
            ("Mira", "defend"): Step("Ana", "[roll]defend[/roll]", _MOVE, N_("Mira raises her guard.")),
            ("Corvo", "attack"): Step(
                "Ben",
                "[roll]attack +fury[/roll]",
                N_("This bonus is not on the sheet. It counts for now, and the report will point it out."),
                N_("Corvo swings with all his strength."),
            ),
            ("Corvo", "defend"): Step("Ben", "[roll]defend +dodge[/roll]", _MOVE, N_("Corvo ducks behind a pillar.")),
        },
    ),
    "awe": Guide(
        "AWE",
        N_("Attribute dice, two actions a turn"),
        (
            _game("awe"),
            Step("Ana", "[roll]sheet Jagna A=d8 W=d6 E=d10 hp=20 weapon=2 skilled[/roll]", _SHEET),
            Step("Ben", "[roll]sheet Borys A=d10 W=d4 E=d6 hp=20 armour=1 weapon=1[/roll]", _SECOND_SHEET),
            Step(
                "Ana",
                "[roll]check W vs medium[/roll]",
                N_("A test rolls an attribute’s die against a difficulty."),
                N_("Jagna follows the tracks into the forest."),
            ),
            Step("Ana", "[roll]fight Borys[/roll]", _CHALLENGE),
            Step("Ben", "[roll]accept[/roll]", _ACCEPT),
        ),
    ),
    "heroic": Guide(
        "Heroic",
        N_("Open-ended d20, stunts and karma"),
        (
            _game("heroic"),
            Step("Ana", "[roll]sheet Runa level=10 hp=30 sword=30 climb=16[/roll]", _SHEET),
            Step(
                "Ana",
                "[roll]check climb vs challenging stunt=6[/roll]",
                N_("A stunt adds to the die, and from 20 on the die rolls again."),
                N_("Runa swings across the hall on a chandelier."),
            ),
            Step(
                "Ana",
                "[roll]sweep sword threat=30 count=8 karma[/roll]",
                N_("Unworthy foes do not roll. A point of karma adds 20."),
            ),
            Step(
                "Master", "[roll]mob count=7 threat=20[/roll]", N_("A mob attacks with one roll."), must_not_fumble=True
            ),
            Step("Master", "[roll]split Runa=40[/roll]", N_("The master shares that total out among the heroes.")),
            Step("Ana", "[roll]defend sword[/roll]", N_("Each hero then defends against their share.")),
        ),
    ),
    "torwelten": Guide(
        "Torwelten",
        N_("A pool of d12s, rolled under"),
        (
            _game("torwelten"),
            Step("Ana", "[roll]sheet Petra PHY=7 MEN=6 locks=3 energy=12[/roll]", _SHEET),
            Step(
                "Ana",
                "[roll]check PHY skill=locks difficult[/roll]",
                N_("The skill gives the number of dice, and the attribute the target."),
                N_("Petra kneels by the gate and takes out her picks."),
            ),
            Step(
                "Master",
                '[roll]task Vault need=4 unit="5 min" limit=3[/roll]',
                N_("A complex action collects successes over several checks."),
            ),
            Step("Ana", "[roll]check MEN skill=locks task=Vault[/roll]", N_("Each check on it uses up time.")),
            Step("Ana", "[roll]strain 2/0[/roll]", N_("Effort costs energy.")),
        ),
    ),
    "rollunder": Guide(
        "Roll-under",
        N_("A d20 under the skill"),
        (
            _game("rollunder"),
            Step("Ana", "[roll]sheet Alix force=14 stealth=12[/roll]", _SHEET),
            Step("Ben", "[roll]sheet Bruno force=10[/roll]", _SECOND_SHEET),
            Step(
                "Ana",
                "[roll]check stealth -2[/roll]",
                N_("A check succeeds when the die is below the skill."),
                N_("Alix slips past the sleeping guard."),
            ),
            Step("Ana", "[roll]contest Bruno force[/roll]", N_("In a contest, both sides roll.")),
            Step("Ben", "[roll]answer force[/roll]", N_("The higher margin wins.")),
            Step("Master", "[roll]luck 30[/roll]", N_("A luck roll says whether something happens.")),
        ),
    ),
}


def next_step(guide: Guide, posts: Sequence[LocalPost], game: OpenGame | None, thread: str) -> Step | None:
    """`posts` are the thread's, oldest first. The visitor may write their own in between."""
    remaining = iter(posts)
    for step in guide.steps:
        if not any(map(step.is_in, remaining)):
            return step
    return _next_move(guide, game, thread) if game else None


def _next_move(guide: Guide, game: OpenGame, thread: str) -> Step | None:
    standing = game.standing(thread)
    if standing.fight is None or not standing.fight.underway:
        return None
    awaited = standing.awaited[0] if standing.awaited else None
    if awaited is None or (awaited.pending is None and standing.fight.exchanges >= EXCHANGES):
        return _REPORT
    name = game.stored.name
    move = re.sub(r"\{(\w+)\}", lambda found: quote(name(found[1])), awaited.moves[0])
    player = name(next((sheet.owner for sheet in game.sheets() if sheet.id == awaited.who), awaited.who))
    plain = Step(player, f"[roll]{move}[/roll]", _MOVE)
    return guide.moves.get((name(awaited.who), move.partition(" ")[0]), plain)
