"""That what is kept back for hidden foes is kept back only while they are hidden, and that a reveal fits its seal."""

from collections.abc import Mapping
from typing import Any

from ledger.entry import canonical
from ledger.export import EntryLine, Missing
from rules.contract import Resolution
from service.audit.findings import Breach, Tally, Unsound
from service.log.records import is_screened, screen_fields, seal

_SCREEN = ("hidden", "changes", "withheld", "whole")


class HiddenFoes:
    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        #: By game and foe: the seals of those that are still hidden.
        self._seals: dict[tuple[str, str], str] = {}
        #: By game: the entries that lack a part, each with the foes, and the secret roll, that still account for that.
        self._lacking: dict[str, dict[int, set[str]]] = {}

    def note(self, entry: EntryLine) -> None:
        record = entry.record
        if record["type"] != "command" or record["visibility"] == "private":
            return
        game = record["game"]
        for who, sealed in record.get("seals", {}).items():
            if self._seals.setdefault((game, who), sealed) != sealed:
                raise Breach(f"it seals {who} anew, which has a seal already")
        for who, opened in record.get("opens", {}).items():
            self._open(entry.index, game, who, opened)
        if unknown := [who for who in record.get("hidden", ()) if (game, who) not in self._seals]:
            raise Breach(f"it is kept back for {unknown[0][:20]}, which is no hidden foe of its game")
        if "hidden" in record and entry.sealed is Missing:
            is_secret = "secret" in record or record["visibility"] != "public"
            own_reason = [f"roll {record.get('roll')}"] if is_secret else []
            self._lacking.setdefault(game, {})[entry.index] = {*record["hidden"], *own_reason}

    def reveal_roll(self, entry: int, game: str, roll: int) -> None:
        self._lift(entry, game, f"roll {roll}")

    def _open(self, entry: int, game: str, who: str, opened: Mapping[str, Any]) -> None:
        if self._seals.pop((game, who), None) != seal(opened["salt"], opened["values"]):
            raise Breach(f"the sheet that it reveals for {who[:20]} is not the one that was sealed")
        self._tally.foes_revealed += 1
        self._lift(entry, game, who)

    def _lift(self, entry: int, game: str, reason: str) -> None:
        for lacking, reasons in self._lacking.get(game, {}).items():
            reasons.discard(reason)
            if not reasons:
                raise Unsound(lacking, f"its sealed part is left out, although entry {entry} revealed the last of it")

    def conclude(self) -> None:
        self._tally.foes_hidden = len(self._seals)


def accounts_for_text(entry: EntryLine) -> bool:
    """A post from behind a master's screen is shown only with a command that was played, and is open."""
    record = entry.record
    return is_screened(record) and (record.get("status") != "ok" or ("hidden" in record and entry.sealed is Missing))


def check_screen(play: Mapping[str, Any], resolution: Resolution) -> None:
    """Once a command can be replayed, all that was taken on trust meanwhile is compared with it."""
    if resolution.screen is None and play.keys().isdisjoint((*_SCREEN, "seals", "opens")):
        return
    due = screen_fields(resolution, play["visibility"])
    for name in _SCREEN:
        if (name in play or name in due) and canonical(play.get(name)) != canonical(due.get(name)):
            raise Breach(f"its field {name!r} is not what the rules give for its game's hidden foes")
    screen = resolution.screen if play["visibility"] == "public" else None
    opened = {who: one["values"] for who, one in play.get("opens", {}).items()}
    if play.get("seals", {}).keys() != (screen.made if screen else {}).keys():
        raise Breach("its seals are not those of the hidden foes that it makes")
    if canonical(opened) != canonical(screen.revealed if screen else {}):
        raise Breach("the sheets that it opens are not those with which its foes were made")
