"""A game's system, language, house rules and masters."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from rules import notation
from rules.commands.approval import read_terms, set_terms
from rules.contract import Context, Json, State
from rules.grammar.arguments import Custom
from rules.grammar.reader import Reader, Word
from rules.limits import Limits
from rules.notation import Lookup
from rules.outcomes import Remark, Settings
from rules.records import Command, Options, Thread
from rules.refusal import Refusal
from rules.shelf import Shelf
from rules.store import Records
from rules.system import SHARED_OPTIONS, TABLE_MANNERS, HouseRule, Rules, Verb
from rules.table import LARGEST, Table
from rules.tables.storing import stored_table
from rules.vocabulary import Vocabulary, closest, fold

LANGUAGES = {
    "en": "english",
    "de": "deutsch german",
    "pl": "polski polish",
    "fr": "français french",
    "it": "italiano italian",
}

_EXAMPLE = "game duello"


def language(store: Records, context: Context) -> str:
    return Shelf(store, context).language()


def settings(store: Records, context: Context) -> Settings:
    rules = Shelf(store, context).game_rules()
    options = {name: rules.option(name) for name in rules.house_rules}
    return Settings(rules.system.name, language(store, context), options)


def check_settings(system: str, lang: str | None, options: Options, limits: Limits, state: State | None = None) -> None:
    """For a forum's defaults, which belong to no game yet."""
    _check(
        Records({} if state is None else state),
        Context("", False, "", "", 0, 0, 0, limits=limits),
        system,
        lang,
        options,
    )


def _house_rules(store: Records, context: Context, system: str) -> Mapping[str, HouseRule]:
    return Rules(Shelf(store, context).system(system), {}, context.version).house_rules


def _check(store: Records, context: Context, system: str, lang: str | None, options: Options) -> None:
    names = Shelf(store, context).names()
    if system not in names:
        near = closest(system, names)
        raise Refusal("unknown-system", f"game {near}" if near else _EXAMPLE, typed=system, choices=names)
    if lang is not None and lang not in LANGUAGES:
        raise Refusal("unknown-language", f"game {system} lang=en", typed=lang, choices=tuple(LANGUAGES))
    for name, value in options.items():
        _check_option(
            system, _house_rules(store, context, system), name, value, context.limits, partial(_as_dice, store)
        )


def _check_option(
    system: str, known: Mapping[str, HouseRule], name: str, value: int | str, limits: Limits, tables: Lookup
) -> None:
    near = name if name in known else closest(name, known) or next(iter(known))
    rule = known[near]
    works = f"game {system} {near}={rule.default}"
    if name not in known:
        if name in ("turns", "initiative"):
            raise Refusal("own-turns", "help fight", system=system)
        raise Refusal("unknown-option", works, typed=name, system=system, choices=tuple(known))
    if rule.others:
        if value not in (rule.default, *rule.others):
            raise Refusal("bad-choice", works, argument=name, choices=(rule.default, *rule.others))
    elif rule.formula:
        if value not in ("none", rule.default):
            _check_formula(system, name, str(value), limits)
    elif isinstance(rule.default, int):
        if type(value) is not int or not rule.least <= value <= LARGEST:
            raise Refusal("must-be-number" if rule.least else "must-be-count", works, key=name)
    else:
        try:
            notation.prepare(
                notation.parse_expression(str(value), limits), replace(limits, largest_number=LARGEST), tables
            )
        except Refusal:
            raise Refusal("must-be-dice", works, key=name) from None


def _as_dice(store: Records, name: str) -> int | None:
    """Any number will do for a table, as long as it can stand in a roll."""
    table = stored_table(store, name)
    return 1 if table and table.numeric else None


def _check_formula(system: str, name: str, value: str, limits: Limits) -> None:
    try:
        notation.prepare(notation.restore(value, limits), replace(limits, largest_number=LARGEST), lambda key: 1)
    except Refusal:
        raise Refusal("must-be-dice", f"game {system} {name}=1d20+dex", key=name) from None


def _read_formula(reader: Reader, word: Word) -> str:
    """`initiative=1d20 + dex` is one value."""
    while reader.words and (following := next((one for one in reader.words if one.start > word.start), None)):
        if not following.bare or (word.text[-1:] not in "+-*/" and following.text[0] not in "+-*/"):
            break
        reader.words.remove(following)
        word = replace(word, text=word.text + following.text, end=following.end)
    return "none" if reader.means(word.text, "none", "no") else reader.dice(word).spelling


def _read_game(reader: Reader) -> None:
    if word := reader.option("join"):
        if not reader.directory.may_join(word.text):
            raise Refusal("may-not-join", "help game", typed=word.text)
        reader.args["join"] = word.text
        return
    formula = (word := reader.option("initiative")) and _read_formula(reader, word)
    read_terms(reader)
    if word := reader.next_word():
        reader.args["system"] = "plain" if fold(word.text) == "none" else fold(word.text)
    if word := reader.option("lang"):
        reader.args["lang"] = Vocabulary(LANGUAGES).meaning(word.text, LANGUAGES) or word.text
    shelf, named = Shelf.at(reader.table), reader.args.get("system")
    system = shelf.system(named) if named in shelf.names() else shelf.game_rules().system
    rules = Rules(system, {}, reader.table.context.version)
    known, reader.vocabulary = rules.house_rules, rules.words.vocabulary
    options: dict[str, Json] = {"initiative": formula} if formula else {}
    for word in [word for word in reader.words if word.key]:
        reader.words.remove(word)
        name = reader.means(word.key, *known) or fold(word.key or "")
        rule = known.get(name)
        if rule is None or rule.others:
            options[name] = (rule and reader.means(word.text, str(rule.default), *rule.others)) or word.text
        else:
            options[name] = reader.number(word) if isinstance(rule.default, int) else reader.dice(word).spelling
    if options:
        reader.args["options"] = options


def game(table: Table, args: Command) -> Settings | Remark:
    if "join" in args:
        return _join(table, args["join"])
    store, old = table.store, Shelf.at(table).game_rules()
    system = args.get("system", old.system.name)
    _check(store, table.context, system, args.get("lang"), args.get("options", {}))
    if args.keys() & {"system", "lang", "options"}:
        known, new = _house_rules(store, table.context, system), Shelf.at(table).system(system)
        if system != old.system.name and (new.book or old.system.book):
            known = SHARED_OPTIONS | TABLE_MANNERS  # Two rulebooks may mean different things by one name.
        options = {name: value for name, value in old.options.items() if name in known} | args.get("options", {})
        store.put_game(replace(store.game(), system=system, lang=args.get("lang", store.game().lang), options=options))
        if table.fight and (new.id, _of_fights(options)) != (table.fight.system, _of_fights(table.fight.options)):
            table.remark("fight-keeps-rules")
    set_terms(table, args)
    return settings(store, table.context)


def _of_fights(options: Options) -> Options:
    return {name: value for name, value in options.items() if name not in TABLE_MANNERS}


def _join(table: Table, thread: str) -> Remark:
    if thread == table.context.thread:
        raise Refusal("joins-itself", "help game")
    if table.thread.fight or table.thread.reported:
        raise Refusal("join-during-fight", "status")
    table.store.put_thread(table.context.thread, Thread(joined=thread))
    table.effects["joins"] = thread
    return Remark("joined-game", {"thread": thread}, {"thread": thread})


def _read_person(reader: Reader) -> str | None:
    words = reader.unkeyed()
    return reader.person(reader.join(words)) if words else None


def master(table: Table, args: Command) -> Remark:
    game, person = table.store.game(), args["person"]
    table.store.put_game(replace(game, masters=tuple(dict.fromkeys((*game.masters, person)))))
    table.effects["appoints"] = person
    return Remark("appointed", {"who": person})


VERBS = (
    Verb(
        "game SYSTEM [lang=de] [OPTION=VALUE] | game lock=KEY,... trade=KEY,... approval=required | game join=THREAD",
        _EXAMPLE,
        game,
        (Custom("game", _read_game),),
        masters_only=True,
    ),
    Verb("master @NAME", "master @ana", master, (Custom("person", _read_person, required=True),), masters_only=True),
)
