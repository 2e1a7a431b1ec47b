"""Checks a whole export in one pass: the tree, the signature, every proof and die, and every game."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from ledger.checkpoint import Checkpoint, open_checkpoint
from ledger.errors import ForeignKey, FormatError, LedgerError
from ledger.export import CheckpointLine, EntryLine, Missing, parse_line
from ledger.merkle import Frontier
from ledger.note import Verifier
from rules.contract import Resolution
from service.audit.absences import Absences
from service.audit.accounts import Accounts
from service.audit.batches import run_steps
from service.audit.draws import DrawChecker
from service.audit.findings import Breach, Sound, Tally, Unsound, Withheld
from service.audit.hidden_foes import HiddenFoes
from service.audit.policies import Policies, Policy
from service.audit.replay import Games
from service.audit.scratch import Scratch
from service.audit.shapes import check_shapes
from service.audit.slots import Slots
from service.audit.tagged import Found, find_tags
from service.audit.witnesses import Witness, Witnesses
from webhooks.markup.tags import Tag


def verify_log(
    lines: Iterable[str], verifier: Verifier, against: Iterable[Witness] = (), workers: int | None = None
) -> Sound:
    """Raises `Unsound` unless all holds. `workers` is how many processes check proofs; by default, one a core."""
    with closing(DrawChecker(workers)) as draws, closing(Scratch()) as scratch:
        try:
            sound = _Verification(verifier, draws, scratch, list(against)).run(lines)
        except Unsound as found:
            # Proofs are checked behind the reading, so an earlier entry may yet turn out to be the first bad one.
            try:
                draws.finish()
            except Unsound as false_claim:
                if found.entry is None or (false_claim.entry or 0) <= found.entry:
                    raise false_claim from None
            raise
        draws.finish()
        return sound


@dataclass(slots=True)
class _Item:
    """An entry, with what its steps hand on."""

    entry: EntryLine
    found: Found | None = None
    tag: Tag | None = None


def _find_tags(item: _Item) -> None:
    if item.entry.record["type"] == "command" and item.entry.text is not Missing:
        item.found = find_tags(item.entry.text)


class _Verification:
    def __init__(self, verifier: Verifier, draws: DrawChecker, scratch: Scratch, against: Sequence[Witness]) -> None:
        self._verifier = verifier
        self._draws = draws
        self._witnesses = Witnesses(against)
        self._tally = Tally()
        self._tree = Frontier()
        self._policies = Policies(verifier.name)
        self._slots = Slots(self._policies, scratch, self._tally)
        self._games = Games(scratch)
        self._accounts = Accounts(self._policies, self._games, against, scratch, self._tally)
        self._absences = Absences(self._tally)
        self._foes = HiddenFoes(self._tally)
        self._forks: list[tuple[int, Checkpoint]] = []
        self._entries = 0
        self._note: str | None = None

    def run(self, lines: Iterable[str]) -> Sound:
        run_steps(lines, self._read, self._check_form, _find_tags, self._check_place, self._check_play)
        checkpoint = self._check_checkpoint(self._note)
        self._absences.conclude()
        self._foes.conclude()
        self._witnesses.conclude(checkpoint.size, self._forks)
        self._accounts.conclude()
        self._tally.unresolved = self._slots.unresolved()
        return Sound(checkpoint, len(self._games), self._tally)

    def _check_checkpoint(self, note: str | None) -> Checkpoint:
        size = self._tree.size
        if not size:
            raise Unsound(None, "the file holds no entries" + ("" if note else " and no checkpoint"))
        if note is None:
            raise Unsound(None, f"the signed checkpoint is missing: the file is cut short after entry {size - 1}")
        try:
            checkpoint = open_checkpoint(note, self._verifier)
        except ForeignKey as error:
            raise Unsound(None, f"foreign key: the checkpoint does not belong to this key: {error}") from None
        except LedgerError as error:
            raise Unsound(None, f"the checkpoint was altered: {error}") from None
        if checkpoint.size > size:
            raise Unsound(size, f"it is missing: the checkpoint signs {checkpoint.size} entries")
        if checkpoint.size < size:
            raise Unsound(checkpoint.size, f"it is not signed: the checkpoint covers {checkpoint.size} entries")
        if checkpoint.root != self._tree.root():
            raise Unsound(None, "the entries do not give the checkpoint's root: one was altered, with its leaf hash")
        return checkpoint

    def _read(self, text: str) -> _Item | None:
        if self._note is not None:
            raise Unsound(None, f"the file goes on after the checkpoint, which follows {self._entries} entries")
        line = parse_line(text)
        if isinstance(line, CheckpointLine):
            self._note = line.note
            return None
        if line.index != self._entries:
            raise FormatError(f"entry {line.index} stands in its place: entries were dropped, doubled or reordered")
        self._entries += 1
        return _Item(line)

    def _check_form(self, item: _Item) -> None:
        entry = item.entry
        check_shapes(entry)
        if entry.index == 0 and entry.record["type"] != "policy":
            raise Breach("a log begins with its policy, and this one does not")
        self._tree.append(entry.leaf)
        self._witnesses.compare(self._tree)

    def _check_place(self, item: _Item) -> None:
        """Its policy, slot and proof, none of which rests on a game's state."""
        entry, record, policy = item.entry, item.entry.record, None
        match record["type"]:
            case "command":
                policy = self._slots.use(record)
                if record["status"] == "ok":
                    self._check_draw(entry, policy)
                elif record["status"] == "failed":
                    self._tally.failed.append(entry.index)
            case "policy":
                if change := self._policies.add(entry.index, record):
                    self._tally.events.append(f"Entry {entry.index}: {change}.")
            case "declaration":
                self._slots.declare(entry.index, record)
            case "fork":
                self._note_fork(entry.index, record)
            case "answered":
                self._tally.answered.append(entry.index)
        item.tag = self._accounts.check_post(entry, policy, item.found)

    def _check_draw(self, entry: EntryLine, policy: Policy) -> None:
        play = entry.play
        if not play.get("dice") and play.keys().isdisjoint(("policy", "proof", "beacon")):
            return
        policy.check_source(play)
        if "dice" in play:
            self._draws.add(policy.claim(entry.index, play))
            self._tally.draws += 1
            self._tally.dice += len(play["dice"])
            self._tally.beacons += policy.chain is not None

    def _check_play(self, item: _Item) -> None:
        entry, record, resolution = item.entry, item.entry.record, None
        self._absences.note(entry)
        self._foes.note(entry)
        if record["type"] == "command" and record["status"] == "ok":
            self._accounts.check_command(entry, item.tag)
            resolution = self._check_command(entry)
        elif record["type"] == "erasure":
            self._absences.erase(entry.index, record)
        elif record["type"] == "restriction":
            self._absences.restrict(record["game"])
        self._accounts.check_entry(entry, resolution)

    def _check_command(self, entry: EntryLine) -> Resolution | None:
        record, resolution = entry.record, self._replay(entry)
        if resolution is None:
            self._games.pass_over(entry.index, record)
            return None
        self._tally.replayed += 1
        if resolution.reveals is not None and record["visibility"] == "public":
            self._absences.reveal(entry.index, record["game"], resolution.reveals)
            self._foes.reveal_roll(entry.index, record["game"], resolution.reveals)
        return resolution

    def _replay(self, entry: EntryLine) -> Resolution | None:
        record = entry.record
        try:
            if entry.sealed is not Missing:
                return self._games.replay(entry.play)
            if "changes" not in record:
                return None
        except Withheld:
            if "changes" not in record and "secret" not in record and record["visibility"] == "public":
                raise Breach("it rests on a hidden foe, yet does not say what it changed") from None
        self._tally.unreplayed.append(entry.index)
        return None

    def _note_fork(self, entry: int, record: Mapping[str, Any]) -> None:
        try:
            abandoned = open_checkpoint(record["abandoned"], self._verifier)
        except LedgerError as error:
            raise Breach(f"the checkpoint that it abandons is not this log's: {error}") from None
        self._forks.append((entry, abandoned))
        self._tally.events.append(
            f"Entry {entry}: the log forks. It goes on from a restored database, and abandons a signed branch of "
            f"{abandoned.size:,} entries. What was rolled only on that branch is not in this log."
        )
