"""A game as one poster sees it from one thread. Reading a command needs no more, and can change nothing."""

from collections.abc import Mapping
from typing import Protocol

from rules import notation, references
from rules.contract import Context
from rules.lexicon import Lexicon
from rules.records import Fight, Pending, Sheet, SheetValue, Thread
from rules.refusal import Refusal
from rules.store import Records
from rules.tables.model import RollTable
from rules.tables.rows import value_in
from rules.tables.storing import stored_table


class KeyRules(Protocol):
    """What the rules in force make of a name that stands in a roll."""

    @property
    def tables(self) -> Mapping[str, RollTable]: ...

    def value_on(self, view: "View", sheet: Sheet, key: str) -> SheetValue | None: ...


class View:
    def __init__(self, store: Records, context: Context, system: str, words: Lexicon, keys: KeyRules) -> None:
        self.key_rules = keys
        self.store = store
        self.context = context
        #: The id and the words of the system that is played in this thread.
        self.system = system
        self.words = words
        #: What is being read is a macro's text, in which no other macro is played.
        self.in_macro = False
        #: What is being read is the check behind `ask`, whose keys are on others' sheets, or on none yet.
        self.in_ask = False

    # Rights

    @property
    def is_master(self) -> bool:
        return self.context.master or self.context.author in self.store.game().masters

    def require_master(self, otherwise: Refusal) -> None:
        if not self.is_master:
            raise otherwise
        if self.context.edited:
            raise Refusal("master-edit")

    def controls(self, who: str) -> bool:
        """One's own character. Any master plays any NPC."""
        sheet = self.store.sheet(who)
        return self.is_master if sheet.npc else sheet.owner == self.context.author

    def plays(self, who: str) -> bool:
        """One's own player character."""
        sheet = self.store.sheet(who)
        return sheet.owner == self.context.author and not sheet.npc

    # Characters

    def usual_character(self, npcs: bool = True) -> str | None:
        """Their default or only character, themselves if they have none, and None if they have several."""
        person = self.store.person(self.context.author)
        own = person.characters or (person.npcs if npcs else ()) or (self.context.author,)
        return person.default or (own[0] if len(own) == 1 else None)

    def present(self, who: str) -> Sheet:
        sheet = self.store.sheet(who)
        if sheet.retired:
            raise Refusal("retired", who=who, hints=[f"use {{{who}}}"])
        return sheet

    def look_up(self, sheet: Sheet, typed: str) -> SheetValue | None:
        """The value under a key, as this game's players may spell it. `c3.ac` is read on the sheet of c3."""
        try:
            return self.work_out(sheet, typed)
        except Refusal:
            return None

    def work_out(self, sheet: Sheet, typed: str) -> SheetValue | None:
        """Like `look_up`, but it says why a default or a table gives no value. A key comes before a game's table."""
        who, key = references.split(typed)
        if "." in typed and not (
            references.OWNER.match(typed) and 1 <= int(typed[1:].partition(".")[0]) <= self.store.game().characters
        ):
            return None  # A word with a dot in it, as it was typed.
        if who and self.store.get(f"sheet:{who}") is None:  # A typed word, with a name where the id would be.
            return None
        sheet = self.store.sheet(who) if who else sheet
        value = self.key_rules.value_on(self, sheet, key)
        if value is None and (table := self.table_named(key)):
            value = value_in(table, lambda by: number_under(sheet, by, self.key_rules.value_on(self, sheet, by)))
        if who and isinstance(value, str):  # The keys in another's dice are theirs too.
            own = [inner for inner in notation.restore(value, self.context.limits).keys if "." not in inner]
            return references.respelled(value, own, lambda inner: f"{who}.{inner}")
        return value

    def table_named(self, name: str) -> RollTable | None:
        """The rulebook's, or else one that a master has typed."""
        if (own := self.key_rules.tables) and (meant := self.words.vocabulary.meaning(name, own.keys())):
            return own[meant]
        return stored_table(self.store, name)

    # The thread

    @property
    def thread(self) -> Thread:
        return self.store.thread(self.context.thread)

    @property
    def fight(self) -> Fight | None:
        """The thread's fight that is invited, running or over."""
        number = self.thread.fight
        return None if number is None else self.store.fight(number)

    @property
    def pending(self) -> tuple[Pending, ...]:
        """Oldest first. What was opened under another system can no longer be answered."""
        return tuple(one for one in self.thread.pending if one.system == self.system)


def number_under(sheet: Sheet, key: str, value: SheetValue | None) -> int:
    """`value` is what the sheet has under that key. A trait is 1."""
    if isinstance(value, int):
        return int(value)
    if value is None and sheet.id == sheet.owner:
        raise Refusal("no-sheet", f"sheet Hero {key}=10", who=sheet.id, key=key)
    hint = f"sheet {{{sheet.id}}}" + (f" {key}=10" if value is None else "")
    raise Refusal("unknown-key" if value is None else "key-not-number", who=sheet.id, key=key, hints=[hint])
