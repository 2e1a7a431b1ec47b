"""A rulebook's command at the table: who may play it, and what it does to sheets and fights."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from rules import waiting
from rules.books import spelling
from rules.books.book import Book, BookCommand, Taken
from rules.books.doubts import doubts
from rules.books.outcome import BookRoll, Done
from rules.books.running import Run
from rules.books.script import Deed, Part, Script
from rules.books.scripting import CommandSurvey
from rules.books.syntax import Affect, Await, Change, Hurt, Let, Turn
from rules.books.values import Earlier
from rules.fights import course, effects, turns, wounds
from rules.fights.initiative import throw_of
from rules.notation.syntax import Chain, Key, Node
from rules.outcomes import Contest
from rules.records import Bonus, Command, Sheet, Throw
from rules.sheets import changing
from rules.table import Table


def survey_of(book: Book, command: BookCommand, table: Table, args: Command) -> CommandSurvey:
    """Settles who acts and against whom. An answer takes what it answers off the table."""
    if command.name in book.askers:
        first = waiting.answer(table, "answer", command.name)
        return CommandSurvey(table, book, command, args, first.by, first.passed)
    for who in (*args.get("targets", ()), *filter(None, [args.get("target")])):
        table.present(who)
    return CommandSurvey(table, book, command, args, args.get("target"))


def play(book: Book, command: BookCommand, table: Table, args: Command) -> BookRoll:
    if command.move and command.name not in book.askers:
        _require_move(table)
    return _played(survey_of(book, command, table, args))


def contest(book: Book, command: BookCommand, table: Table, args: Command) -> Contest:
    me, other = table.actor.id, args["target"]
    waiting.refuse_a_second(table, me, other)
    own = _played(CommandSurvey(table, book, command, args, other), ranked=True)
    answer = " ".join(["answer", *spelling.needed(tuple(one for one in command.takes if one.kind != "target"))])
    waiting.wait(table, "contest", other, (answer,), by=me, roll=table.number, rank=(*own.rank, _headline(own)))
    return Contest(own, other)


def answer(book: Book, command: BookCommand, table: Table, args: Command) -> Contest:
    first = waiting.answer(table, "contest")
    assert first.by is not None
    own = _played(CommandSurvey(table, book, command, args, first.by), ranked=True)
    *theirs, shown = first.rank
    winner = None if list(own.rank) == theirs else first.on if list(own.rank) > theirs else first.by
    return Contest(own, first.by, shown, winner)


def _headline(roll: BookRoll) -> int:
    """The number by which people remember one side of a contest: the first that is compared and given too."""
    given = {figure.name: figure.value for figure in roll.parts[0].figures if not isinstance(figure.value, bool)}
    compared = [given[name] for name in roll.command.opposed if name in given]
    return next(iter(compared or given.values()), roll.rank[-1])


def _require_move(table: Table) -> None:
    turns.require_turn(table)
    fight = table.fight
    if fight and fight.underway and not table.outer and fight.has(table.actor.id):
        course.require_standing(fight, table.actor.id)


def _played(survey: CommandSurvey, ranked: bool = False) -> BookRoll:
    table, book = survey.table, survey.book
    script = survey.script(ranked)
    deeds = [action for part in script.parts for _, action in part.lines if isinstance(action, Deed)]
    _check(table, deeds)
    table.choose_loosely()
    table.ask_for(script.dice)
    table.numbered()
    if table.outer or (table.fight and table.fight.underway):
        table.record["doubts"] = tuple(doubts(table, survey.command, survey.args))

    run = Run(table)
    first = run.part(script.parts[0])
    rank = tuple(int(run.whole(node)) for node in script.rank)
    parts = [first, *map(run.part, script.parts[1:])]
    if run.hand.cut:
        table.remark("chain-stopped")
    parts = [replace(part, done=tuple(_do(table, book, run, one) for one in part.done)) for part in parts]
    return BookRoll(book, survey.command, tuple(parts), _unshown(script, run), script.against, rank)


def _unshown(script: Script, run: Run) -> tuple[tuple[Taken, Node | str], ...]:
    typed = (*script.typed, *([(Taken("mods"), script.mods)] if script.mods != 0 else []))
    # Values with slashes between them are only understood together.
    joined = {one.name for (first, _), (second, _) in pairwise(typed) if second.slashed for one in (first, second)}
    return tuple((taken, value) for taken, value in typed if taken.name not in run.trace.shown - joined)


def _check(table: Table, deeds: list[Deed]) -> None:
    """Refuses whatever one of these could not do, whether or not the dice will lead to it."""
    awaited = dict.fromkeys(deed.who for deed in deeds if isinstance(deed.action, Await))
    for who in awaited:
        waiting.refuse_a_second(table, table.actor.id, who)
    if awaited:
        waiting.make_room(table, len(awaited))
    for deed in deeds:
        who, action = deed.who, deed.action
        if isinstance(action, Hurt) and table.store.sheet(who).number("hp") is None:
            raise table.missing("hp", table.store.sheet(who))
        if isinstance(action, Await) or not _applies(table, who):
            continue
        course.refuse_if_moved_on(table, table.fight)
        if isinstance(action, Hurt):
            wounds.check_wounds(table, who)
        elif isinstance(action, Change):
            changing.check_adding(table, who, deed.key)
        elif isinstance(action, Affect):
            names = [one.action.name for one in deeds if one.who == who and isinstance(one.action, Affect)]
            effects.check_effects(table, who, *names)
        elif turns.tracked(table):
            table.refuse_if_sealed()


def _applies(table: Table, who: str) -> bool:
    """Outside a fight, what a player's command would do to another's sheet is only shown."""

    def decide() -> bool:
        me, fight, theirs = table.actor.id, table.fight, table.store.sheet(who).fight
        if who == me or (fight and fight.underway and me in fight.standing and fight.has(who)):
            return True
        by_master = table.is_master and not table.context.edited and not table.forced
        if theirs is not None and table.store.fight(theirs).underway:
            return by_master and course.presides(table, table.store.fight(theirs))
        return by_master or table.actor.npc or table.rules.option("harm") == "always"

    return bool(table.fact(f"reaches {who}", decide))


def _do(table: Table, book: Book, run: Run, done: Done) -> Done:
    deed, amount = done.deed, done.amount or 0
    who, action = deed.who, deed.action
    if isinstance(action, Await):
        _await(table, who, tuple(spelling.answer_to(book, one) for one in action.commands), run.passed[id(deed)])
        return done
    if not _applies(table, who):
        return done._replace(applied=False)
    match action:
        case Hurt(heals=heals):
            return done._replace(effect=(wounds.heal if heals else wounds.hurt)(table, who, amount))
        case Change(adds=adds):
            changing.add(table, who, deed.key, amount if adds else -amount)
        case Affect(_, name) if done.amount is None or amount > 0:
            return done._replace(effect=effects.put_effect(table, who, name, done.amount))
        case Affect(_, name, 0):
            effects.take_off(table, who, name)
        case Turn():
            turns.give_turn(table, who)
    return done


def _await(table: Table, who: str, answers: tuple[str, ...], passed: Command) -> None:
    """The first `await` that is reached stands. Nobody answers after their fall, or once the fight is over."""
    me, fight = table.actor.id, table.fight
    if any(one.on == who and one.roll == table.number for one in table.pending):
        return
    if not (fight and fight.underway and fight.has(who) and fight.has(me)):
        waiting.wait(table, "answer", who, answers, by=me, roll=table.number, passed=passed)
    elif fight.state == "running" and who in fight.standing:
        waiting.wait(table, "answer", who, answers, by=me, roll=table.number, passed=passed, fight=fight.number)
        table.store.put_fight(course.stamped(table, fight))


def initiative(book: Book, table: Table, sheet: Sheet) -> Callable[[], Throw]:
    assert book.initiative is not None
    survey = CommandSurvey(table, book, BookCommand(""), {}, me=sheet.id)
    formula = survey.let("total", book.initiative[1])
    table.ask_for(survey.dice)

    def throw() -> Throw:
        run = Run(table)
        part = run.part(Part(None, ((None, Let("total", formula)),), ()))
        terms = (("+", formula.first), *formula.rest) if isinstance(formula, Chain) else ()
        keys = [(sign, term) for sign, term in terms if isinstance(term, Key) and isinstance(term.value, int)]
        added = [
            Bonus(run.whole(key) * (-1 if sign == "-" else 1), key.name.rpartition(".")[2], "sheet")
            for sign, key in keys
            if all(other in "+-" for other, _ in terms)
        ]
        return throw_of(table, (pool for _, pool in part.dice), added, run.whole(Earlier("total")))

    return throw
