"""A game's system, language, house rules and masters."""

from dataclasses import replace

from rules import notation
from rules.contract import Context, Json
from rules.grammar.arguments import Custom
from rules.grammar.reader import Reader
from rules.limits import Limits
from rules.outcomes import Remark, Settings
from rules.records import Command, Options, Thread
from rules.refusal import Refusal
from rules.store import Store
from rules.system import Rules, System, Verb
from rules.systems import SYSTEMS, game_rules
from rules.table import LARGEST, Table
from rules.vocabulary import Vocabulary, closest, fold

LANGUAGES = {
    "en": "english",
    "de": "deutsch german",
    "pl": "polski polish",
    "fr": "français french",
    "it": "italiano italian",
}


def language(store: Store, context: Context) -> str:
    game = store.game()
    return game.lang or context.lang or SYSTEMS[game.system or context.system or "plain"].lang


def settings(store: Store, context: Context) -> Settings:
    rules = game_rules(store, context)
    options = {name: rules.option(name) for name in rules.house_rules}
    return Settings(rules.system.name, language(store, context), options)


def check_settings(system: str, lang: str | None, options: Options, limits: Limits) -> None:
    if system not in SYSTEMS:
        near = closest(system, SYSTEMS)
        raise Refusal("unknown-system", f"game {near or 'duello'}", typed=system, choices=tuple(SYSTEMS))
    if lang is not None and lang not in LANGUAGES:
        raise Refusal("unknown-language", f"game {system} lang=en", typed=lang, choices=tuple(LANGUAGES))
    for name, value in options.items():
        _check_option(SYSTEMS[system], name, value, limits)


def _check_option(system: System, name: str, value: int | str, limits: Limits) -> None:
    known = Rules(system, {}).house_rules
    near = name if name in known else closest(name, known) or next(iter(known))
    rule = known[near]
    works = f"game {system.name} {near}={rule.default}"
    if name not in known:
        raise Refusal("unknown-option", works, typed=name, system=system.name, choices=tuple(known))
    if rule.others:
        if value not in (rule.default, *rule.others):
            raise Refusal("bad-choice", works, argument=name, choices=(rule.default, *rule.others))
    elif isinstance(rule.default, int):
        if type(value) is not int or not 0 <= value <= LARGEST:
            raise Refusal("must-be-count", works, key=name)
    else:
        try:
            notation.prepare(notation.parse_expression(str(value), limits), replace(limits, largest_number=LARGEST))
        except Refusal:
            raise Refusal("must-be-dice", works, key=name) from None


def _read_game(reader: Reader) -> None:
    if word := reader.option("join"):
        if not reader.directory.may_join(word.text):
            raise Refusal("may-not-join", "help game", typed=word.text)
        reader.args["join"] = word.text
        return
    if word := reader.next_word():
        reader.args["system"] = "plain" if fold(word.text) == "none" else fold(word.text)
    if word := reader.option("lang"):
        reader.args["lang"] = Vocabulary(LANGUAGES).meaning(word.text, LANGUAGES) or word.text
    rules = game_rules(reader.table.store, reader.table.context)
    known = Rules(SYSTEMS.get(reader.args.get("system", ""), rules.system), {}).house_rules
    options: dict[str, Json] = {}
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
    store, old = table.store, game_rules(table.store, table.context)
    system = args.get("system", old.system.name)
    check_settings(system, args.get("lang"), args.get("options", {}), table.context.limits)
    if args.keys() & {"system", "lang", "options"}:
        known = Rules(SYSTEMS[system], {}).house_rules
        options = {name: value for name, value in old.options.items() if name in known} | args.get("options", {})
        store.put_game(replace(store.game(), system=system, lang=args.get("lang", store.game().lang), options=options))
        if table.fight and (system, options) != (table.fight.system, table.fight.options):
            table.remark("fight-keeps-rules")
    return settings(store, table.context)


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
        "game SYSTEM [lang=de] [OPTION=VALUE] | game join=THREAD",
        "game duello",
        game,
        (Custom("game", _read_game),),
        masters_only=True,
    ),
    Verb("master @NAME", "master @ana", master, (Custom("person", _read_person, required=True),), masters_only=True),
)
