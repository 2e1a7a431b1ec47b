"""That a log agrees with what it tells of the forum: each post's times and tags, and the replies that were saved.

A fault here is told only once all else holds. In a log that was cut, altered or forked, it would be a mere symptom.
"""

import math
from collections.abc import Callable, Iterable
from typing import TypeVar, TypeVarTuple

from ledger.errors import LedgerError
from ledger.export import EntryLine, Missing
from rules import engine
from rules.contract import Resolution
from service.audit.findings import Tally, Unsound, Withheld
from service.audit.policies import Policies, Policy
from service.audit.replay import Games
from service.audit.replies import Replayed, Replies
from service.audit.scratch import Scratch
from service.audit.tagged import Found, Tagged
from service.audit.typed import Words, check_reading, note_words, prints_its_rules
from service.audit.witnesses import Witness
from webhooks.markup.tags import Tag

_More = TypeVarTuple("_More")
_Result = TypeVar("_Result")


class Accounts:
    def __init__(
        self, policies: Policies, games: Games, against: Iterable[Witness], scratch: Scratch, tally: Tally
    ) -> None:
        self._policies = policies
        self._games = games
        self._scratch = scratch
        self._tally = tally
        self._tagged = Tagged(scratch, tally)
        self._replies = Replies(against, scratch, tally)
        self._fault: Unsound | None = None
        #: The entry at which it was met. Nothing is checked from there on.
        self._stop = math.inf

    def check_post(self, entry: EntryLine, policy: Policy | None, found: Found | None) -> Tag | None:
        """For every entry. A command has a `policy`, and gets the tag that it plays."""
        return self._attempt(self._check_post, entry, policy, found)

    def check_command(self, entry: EntryLine, tag: Tag | None) -> None:
        """For an accepted one before it is replayed, since its tag was read in the game as it stood then."""
        self._attempt(self._check_command, entry, tag)

    def check_entry(self, entry: EntryLine, resolution: Resolution | None) -> None:
        """For every entry, once it has been replayed."""
        self._attempt(self._check_entry, entry, resolution)

    def conclude(self) -> None:
        if self._fault:
            raise self._fault
        self._tagged.close()

    def _attempt(
        self, check: Callable[[EntryLine, *_More], _Result], entry: EntryLine, *more: *_More
    ) -> _Result | None:
        try:
            return check(entry, *more) if entry.index < self._stop else None
        except LedgerError as error:
            self._fault = Unsound(entry.index, str(error))
        except Unsound as unsound:
            self._fault = unsound
        self._stop = entry.index
        return None

    def _check_post(self, entry: EntryLine, policy: Policy | None, found: Found | None) -> Tag | None:
        record = entry.record
        if policy is None:
            self._tagged.close()
        self._policies.check_times(record)
        if record["type"] == "declaration":
            self._tagged.declare(entry)
            self._check_policy(entry, self._policies.at(record))
        elif policy and "declaration" not in record:
            self._check_policy(entry, policy)
        return self._tagged.take(entry, found) if policy else None

    def _check_command(self, entry: EntryLine, tag: Tag | None) -> None:
        play = entry.play
        if "rulebooks" in play.get("command", ()) and not prints_its_rules(play["command"]):
            self._tally.misprinted.append(entry.index)
        if tag is None or "command" not in play:
            return
        try:
            reading = check_reading(self._games, self._words(entry), play, entry.text, tag)
        except Withheld:
            reading = None
        self._tally.reread += reading is not None
        self._tally.unchecked += reading is None
        if reading and entry.text["label"] != reading.heading(tag.label):
            self._tally.relabelled.append(entry.index)

    def _check_entry(self, entry: EntryLine, resolution: Resolution | None) -> None:
        record, replayed = entry.record, None
        if resolution or ("changes" in record and "command" in entry.play):
            note_words(self._words(entry), entry.play, None if entry.text is Missing else entry.text)
        if not self._replies:
            return
        if resolution:
            state, context = self._games.state(record["game"]), self._games.context(entry.play)
            lang, system = engine.language(state, context), engine.system_in_play(state, context)
            replayed = Replayed(resolution, self._words(entry), lang, system)
        self._replies.compare(entry, replayed)

    def _check_policy(self, entry: EntryLine, policy: Policy) -> None:
        since_format_2 = entry.play.get("rules", 1) > 1 or (entry.text is not Missing and "reader" in entry.text)
        self._policies.note_use(entry.index, entry.record, policy, since_format_2, self._tally)

    def _words(self, entry: EntryLine) -> Words:
        return Words(self._scratch, entry.record["game"])
