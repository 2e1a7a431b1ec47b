"""From typed text to a parsed command."""

import re
from dataclasses import replace

from rules import notation
from rules.commands.catalogue import SECRET, verb_named, verbs
from rules.commands.game import language
from rules.commands.pending import ASK
from rules.commands.plain import ROLL, read_plain
from rules.contract import Directory, Reading
from rules.grammar.arguments import read_arguments
from rules.grammar.reader import Reader
from rules.odds.command import ODDS, arguments_of
from rules.refusal import Refusal
from rules.system import Verb
from rules.systems import SYSTEMS, vocabulary
from rules.table import Table
from rules.vocabulary import fold

_FIRST_WORD = re.compile(r"\s*([^\W\d](?:\w|[\u0300-\u036f])*)[.!:,]*")
_ONLY_NUMBERS = re.compile(r"[\s0-9+-]+")


def parse(typed: str, table: Table, directory: Directory, for_odds: bool = False) -> Reading:
    limit = table.context.limits.command_length
    if len(typed) > limit:
        raise Refusal("too-long", "help", limit=limit)
    polish = language(table.store, table.context) == "pl"
    found = _FIRST_WORD.match(typed)
    verb = _verb_of(found[1], typed, table) if found else None
    if found is None or verb is None:
        return read_plain(typed, table, directory, polish)
    if verb is ROLL:
        return _behind(typed, found.end(), table, directory, for_odds)
    takes = arguments_of(table.rules.system, verb) if for_odds else verb.takes
    if verb is ODDS:
        if not typed[found.end() :].strip():
            raise Refusal("odds_of_what", verb.example)
        inner = _behind(typed, found.end(), table, directory, for_odds=True)
        return Reading({"do": verb.name, "of": inner.command}, label=inner.label)
    if verb.masters_only:
        table.require_master(Refusal("masters-only", "help", typed=verb.name))
    if verb is SECRET:
        if not typed[found.end() :].strip():
            raise Refusal("not-sealable", verb.example)
        inner = _behind(typed, found.end(), table, directory)
        return replace(inner, command={**inner.command, "secret": True})

    reader = Reader(typed, found.end(), verb, table, directory, vocabulary(), polish)
    if verb is ASK:
        return _read_ask(reader)
    read_arguments(reader, takes)
    return Reading(reader.args, reader.texts, reader.label)


def _verb_of(word: str, typed: str, table: Table) -> Verb | None:
    """A command's first word is always the command. None for plain notation."""
    system = table.rules.system
    if fold(word) == "convalida" and table.is_master and table.thread.reported:
        return verb_named(system, "validate")
    here = [verb.name for verb in verbs(system)]
    # `jet` and `tiro` also mean "roll", so a system's own commands come first.
    name = vocabulary().meaning(word, here[1:]) or vocabulary().meaning(word, here[:1])
    if name == ROLL.name and _ONLY_NUMBERS.fullmatch(typed.partition(word)[2]):
        name = _of_any_system(word) or name  # `jet 12` asks for a check, not for the number 12.
    elif name is None and not notation.is_die(word):
        name = _of_any_system(word)
        if name and notation.looks_like_notation(typed):
            return None
    if name:
        return verb_named(system, name)
    if notation.looks_like_notation(typed) or _on_own_sheet(word, table):
        return None
    if near := vocabulary().nearest(word, here[1:]):
        raise Refusal("unknown-command-near", typed.strip().replace(word, near, 1), typed=word, near=near)
    raise Refusal("unknown-command", "help", "1d20+5", typed=word)


def _of_any_system(word: str) -> str | None:
    return vocabulary().meaning(word, [verb.name for system in SYSTEMS.values() for verb in system.verbs])


def _on_own_sheet(key: str, table: Table) -> bool:
    person = table.store.person(table.context.author)
    own = table.store.sheets() if table.is_master else map(table.store.sheet, person.characters)
    return any(sheet.get(key) is not None for sheet in own)


def _behind(typed: str, start: int, table: Table, directory: Directory, for_odds: bool = False) -> Reading:
    """Reads the command behind `secret`, `ask` or `odds`. A spelling without them would do something else."""
    try:
        return parse(typed[start:].strip(), table, directory, for_odds)
    except Refusal as refusal:
        before = typed[:start].strip()
        spellings = [one if one.startswith(("help", "game ")) else f"{before} {one}" for one in refusal.spellings]
        raise Refusal(refusal.code, *spellings, **refusal.details) from None


def _read_ask(reader: Reader) -> Reading:
    names: list[str] = []
    checks = [verb.name for verb in reader.table.rules.system.verbs]
    while reader.words and reader.words[0].key is None:
        first = reader.words[0]
        if names and first.bare and reader.means(first.text, *checks):
            break
        word = reader.name_word()
        known = word and reader.known(word)
        if word and not known and (not names or first.quoted or not _starts_a_check(reader, first.start)):
            known = reader.character(word)
        if not known:
            reader.words.insert(0, first)
            break
        names.append(known)
    if not names or not reader.words:
        raise reader.misuse("missing-argument", argument="CHECK" if names else "NAME")
    check = _behind(reader.typed, reader.words[0].start, reader.table, reader.directory)
    if "secret" in check.command:
        raise Refusal("not-askable", "help ask")
    return replace(check, command={"do": ASK.name, "names": list(dict.fromkeys(names)), "check": check.command})


def _starts_a_check(reader: Reader, start: int) -> bool:
    """Whether what follows the names is the check, rather than one more name with a slip in it."""
    rest = reader.typed[start:]
    known = [verb.name for verb in verbs(reader.table.rules.system)]
    later = [word.text for word in reader.words if word.bare]
    if notation.looks_like_notation(rest) or reader.means(rest.split()[0], *known):
        return True
    return not any(
        reader.means(text, *known[: 1 + len(reader.table.rules.system.verbs)]) or notation.is_die(text)
        for text in later
    )
