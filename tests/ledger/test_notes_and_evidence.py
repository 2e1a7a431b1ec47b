import textwrap

import pytest
from markdown_it import MarkdownIt

from ledger.checkpoint import Checkpoint, open_checkpoint
from ledger.errors import BadKey, BadSignature, ForeignKey, FormatError, LedgerError
from ledger.evidence import evidence_line, find_evidence
from ledger.note import Signer, Verifier

SIGNER = Signer("rollwarden/realm", bytes(32))
CHECKPOINT = Checkpoint(SIGNER.name, 42, bytes(range(32)))
NOTE = CHECKPOINT.sign(SIGNER)
LINE = evidence_line(40, NOTE)


def test_a_checkpoint_opens_with_its_printed_key():
    assert open_checkpoint(NOTE, Verifier.parse(SIGNER.verifier_key)) == CHECKPOINT


def test_a_witness_may_cosign_a_checkpoint():
    cosigned = CHECKPOINT.sign(Signer("witness", bytes(32))) + NOTE.split("\n\n")[1]
    assert open_checkpoint(cosigned, SIGNER.verifier) == CHECKPOINT


def test_any_changed_character_spoils_a_checkpoint():
    for place, character in enumerate(NOTE):
        with pytest.raises(LedgerError):
            open_checkpoint(NOTE[:place] + chr(ord(character) ^ 1) + NOTE[place + 1 :], SIGNER.verifier)


def test_another_key_or_another_log_is_foreign():
    for note in [CHECKPOINT.sign(Signer(SIGNER.name, b"\1" * 32)), Checkpoint("other", 1, bytes(32)).sign(SIGNER)]:
        with pytest.raises(ForeignKey):
            open_checkpoint(note, SIGNER.verifier)


@pytest.mark.parametrize("key", ["", "a+b+c", SIGNER.verifier_key[:-4], "x" + SIGNER.verifier_key, "a+00000000+é"])
def test_a_mistyped_key_is_refused(key):
    with pytest.raises(BadKey):
        Verifier.parse(key)


@pytest.mark.parametrize(
    "pasted",
    [
        f"Rolled 17.\n[size=1]{LINE}[/size] and again {LINE}",
        MarkdownIt("commonmark", {"typographer": True}).enable("replacements").render(LINE),
        LINE.upper(),
        LINE.replace("-", "\\-"),
        "\u200b".join(LINE),
        "\r\n> ".join(textwrap.wrap(LINE, 40)),
    ],
)
def test_evidence_survives_the_way_from_a_forum_to_a_file(pasted):
    (evidence,) = find_evidence(pasted)
    assert (evidence.entry, evidence.open(SIGNER.verifier)) == (40, CHECKPOINT)


def test_evidence_that_was_cut_or_altered_is_found_and_does_not_open():
    with pytest.raises(FormatError, match="cut short"):
        find_evidence(LINE[:-9] + "…")[0].open(SIGNER.verifier)
    with pytest.raises(BadSignature):
        find_evidence(LINE.replace("-42-", "-43-"))[0].open(SIGNER.verifier)
