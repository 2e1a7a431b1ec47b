"""`rollwarden play`."""

import json

import pytest
from click.testing import CliRunner

from rollwarden.cli import main


@pytest.fixture
def play(tmp_path):
    def play(*posts, flags=(), head=""):
        file = tmp_path / "scenario.toml"
        file.write_text(f"[[game]]\n{head}\nposts = [{', '.join(posts)}]")
        return CliRunner().invoke(main, ["play", str(file), *flags])

    return play


def post(rest, text="/r 1d6"):
    return f'{{ by = "ana", text = "{text}", {rest} }}'


def test_it_shows_each_post_with_its_reply(play):
    done = play(post("dice = [4], expect = { total = 4 }"))
    assert (done.exit_code, "ana: /r 1d6" in done.stdout, "**4**" in done.stdout) == (0, True, True)


def test_without_scripted_dice_the_faces_are_random(play):
    lines = play(*[post("expect = {}", "/r 1d1000000")] * 3, flags=["--json"]).stdout.splitlines()
    assert len({json.loads(line)["results"][0]["outcome"]["total"] for line in lines}) > 1


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("dice = [7]", "face 1 is 7, which does not fit a d6"),
        ("dice = []", "0 given, but the post drew 1"),
        ("dice = [1, 2]", "2 given, but the post drew 1"),
        ("dice = [1], expect = { total = 2 }", "total: expected 2, got 1"),
        ("dice = [1], expect = { total = true }", "total: expected True, got 1"),
        ("dice = [1], expect = { totl = 1 }", "no such field"),
        ('expect = { status = "refused" }', "status: expected refused, got ok"),
        ("expect = []", "results: expected 0, got 1"),
    ],
)
def test_a_failure_is_named_and_everything_is_still_played(play, rest, cause):
    done = play(post(rest), post("dice = [2]"), post("dice = []", "Only prose."), flags=["--json"])
    assert (done.exit_code, cause in done.stderr) == (1, True)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(len(line["results"]), bool(line["text"])) for line in lines] == [(1, True), (1, True), (0, False)]
    assert "receipt" not in lines[1]["results"][0]


@pytest.mark.parametrize(
    ("head", "rest", "cause"),
    [
        ("", "dise = [1]", "game[1].posts[1].dise: Unknown setting. Did you mean dice?"),
        ("", 'dice = ["1"]', "game[1].posts[1].dice[1]"),
        ("", "expect = 3", "Must be a table"),
        ('system = "dnd"', "dice = [1]", "game[1].system"),
        ("title = ", "dice = [1]", "not valid TOML"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_place(play, head, rest, cause):
    done = play(post(rest), head=head)
    assert (done.exit_code, cause in done.stderr) == (1, True)
