"""What `verify` makes of beacons, and of a log that goes on from an older database."""

import shutil
from datetime import UTC, datetime

import pytest

from ledger.beacon import CHAINS
from service import clock
from service.audit.findings import Unsound
from service.audit.verification import verify_log
from service.audit.witnesses import read_witnesses
from service.log.forking import log_fork
from tests.support import drand
from tests.support.exports import Forgery, exported, verified


@pytest.fixture
def declared(harness, monkeypatch):
    """Entries 1 and 2 declare two posts of one game, 3 to 5 are their rolls, and 6 still waits."""
    monkeypatch.setitem(CHAINS, drand.CHAIN.hash, drand.CHAIN)
    relay, now = drand.Relay(), [clock.now() // clock.SECOND]
    monkeypatch.setattr(clock, "now", lambda: now[0] * clock.SECOND)
    harness.start(beacon="drand", beacon_relays=[relay.url])
    for post, text, wait in [("1", "[roll]1d20;1d6[/roll]", 0), ("2", "[roll]1d8[/roll]", 20), ("3", "/r 1d4", 0)]:
        harness.send("created", post, text, at=datetime.fromtimestamp(now[0], UTC))
        harness.work()
        now[0] += wait
        harness.work()
    relay.close()
    return Forgery(exported(harness), harness.forum.log.keys)


def check(forgery):
    return verify_log(forgery.lines(), forgery.keys.signer.verifier).tally


def test_a_declaration_that_is_unresolved_or_late_is_reported_and_the_log_stays_sound(declared):
    tally = check(declared)
    assert (tally.beacons, tally.unresolved, tally.late) == (3, [6], [])
    declared.record(2)["logged"] += 9
    del declared.entries[5]
    assert (check(declared).unresolved, check(declared).late) == ([2, 5], [2])


def another_round(forgery, index):
    round = forgery.record(index)["beacon"]["round"] + 1
    forgery.record(index)["beacon"] = {"round": round, "signature": drand.signature(round).hex()}
    forgery.roll_again(index, chain=drand.CHAIN.hash)


def false_signature(forgery, index):
    forgery.record(index)["beacon"]["signature"] = drand.signature(1).hex()
    forgery.roll_again(index, chain=drand.CHAIN.hash)


def no_beacon(forgery, index):
    del forgery.record(index)["beacon"]
    forgery.roll_again(index)


def out_of_order(forgery, index):
    forgery.entries.insert(index, forgery.entries.pop(5))


def ahead_of_the_queue(forgery, index):
    del forgery.record(index)["declaration"]
    forgery.record(index)["post"] = "new"


@pytest.mark.parametrize(
    ("cheat", "index", "reason"),
    [
        (another_round, 3, "must be drawn with beacon round"),
        (false_signature, 3, "did not make this signature"),
        (no_beacon, 3, "must be drawn with beacon round"),
        (out_of_order, 3, "not the oldest open declaration"),
        (ahead_of_the_queue, 3, "ahead of the declaration"),
        (lambda forgery, index: forgery.record(index).update(slot=0), 4, "not the post and slot"),
        (lambda forgery, index: forgery.record(index).update(round=5), 1, "its post's time gives"),
        (lambda forgery, index: forgery.repeat(1), 7, "second roll"),
    ],
)
def test_the_key_holder_has_no_choice_of_round_or_order(declared, cheat, index, reason):
    cheat(declared, index)
    with pytest.raises(Unsound, match=reason) as raised:
        check(declared)
    assert raised.value.entry == index


def test_a_beacon_roll_that_was_never_declared_fails(declared):
    declared.entries = [declared.entries[0], declared.entries[3]]
    del declared.record(1)["declaration"]
    with pytest.raises(Unsound, match="not declared"):
        check(declared)


def test_a_fork_is_reported_and_explains_the_replies_that_the_log_does_not_extend(harness, tmp_path):
    kept = harness.start().post("[roll]1d20[/roll]")["text"]
    file, log = harness.service.database.file, harness.forum.log
    harness.close()
    shutil.copy(file, tmp_path / "copy")
    lost = harness.post("[roll]1d20[/roll]")["text"]
    harness.close()
    shutil.copy(tmp_path / "copy", file)
    log_fork(harness.service.database, log, False, "The disk failed.", [])
    later = harness.start().post("[roll]1d20[/roll]")["text"]
    (event,) = verified(harness).tally.events
    assert event.startswith("Entry 2: the log forks")
    verifier = log.keys.signer.verifier
    verify_log(exported(harness), verifier, read_witnesses(kept + later, verifier)[0])
    with pytest.raises(Unsound, match="the fork in entry 2 abandoned"):
        verify_log(exported(harness), verifier, read_witnesses(lost, verifier)[0])
