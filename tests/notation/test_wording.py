from itertools import cycle

import pytest

from rules.limits import Limits
from rules.notation import parse_command, prepare, roll
from service.wording.notation import in_words, roll_lines
from service.wording.scene import Detail, Scene
from service.wording.speech import Speech
from webhooks.markup.dialects import MARKDOWN
from webhooks.markup.document import Paragraph
from webhooks.markup.render import plain, render

LIMITS = Limits()


class Faces:
    def __init__(self, faces):
        self.faces = cycle(faces)
        self.drawn = 0

    def roll(self, sides):
        self.drawn += 1
        return next(self.faces)


def planned(text):
    return prepare(parse_command(text, LIMITS)[0], LIMITS, {"str": -1, "axe": "1d8+1"}.get)


def shown(text, faces, detail=Detail.USUAL):
    lines = roll_lines(roll(planned(text), Faces(faces)), Scene(Speech("en"), None, detail))
    return render([Paragraph(lines)], MARKDOWN).split("  \n")


@pytest.mark.parametrize(
    ("text", "faces", "line"),
    [
        ("1d20+5 vs 15", [12], "1d20 (12) + 5 = **17** against 15 → **Success**"),
        ("(3d6)<=9", [4], "3d6 (4, 4, 4) = **12**, needing 9 or less → **Failure**"),
        ("4d6kh3", [1, 4, 1, 6], "4d6 (1, 4, ~~1~~, 6) = **11**"),
        ("2d6!", [6, 6, 2, 3], "2d6 (6!, 6!, 2, 3) = **17**"),
        ("2d6!!kl1", [6, 2, 5], "2d6 (~~6!+2~~, 5) = **5**"),
        ("2d6rr1", [1, 1, 4, 2], "2d6 (~~1~~ → ~~1~~ → 4, 2) = **6**"),
        ("2d6min2max5", [1, 6], "2d6 (1↑2, 6↓5) = **7**"),
        ("3d10cs>=8", [8, 7, 10], "3d10 (**8**, 7, **10**) = **2 successes**"),
        ("3dF", [1, 1, 2], "3dF (−1, −1, 0) = **−2**"),
        ("(axe+str)*2", [3], "(axe (1d8 (3) + 1) + str (−1)) × 2 = **6**"),
        ("1d6 vs 1d6+1", [4, 3], "1d6 (4) = **4** against 1d6 (3) + 1 = 4 → **Success**"),
        ("100d6dl10", [1, 6, 6, 3], "100d6 (50× 6, 25× 3, 15× 1, 10 dice dropped) = **390**"),
        ("40d100", range(1, 41), "40d100 (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 and 28 more) = **820**"),
    ],
)
def test_the_working_shows_what_became_of_each_die(text, faces, line):
    assert shown(text, faces) == [line]


def test_a_repeat_has_a_line_for_each_roll_and_counts_the_successes():
    assert shown("2#1d6 vs 4", [3, 4]) == [
        "1: 1d6 (3) = **3** against 4 → **Failure**",
        "2: 1d6 (4) = **4** against 4 → **Success**",
        "**1 success out of 2**",
    ]


def test_the_receipt_has_every_die_and_a_crowded_reply_only_the_total():
    assert shown("1000d6", [3], Detail.WHOLE)[0].count("3, ") == 999
    assert shown("1000d6", [3], Detail.SHORT) == ["**3000**"]
    assert shown("1000#1d6", [3], Detail.BARE) == ["Totals: " + "3, " * 9 + "3 and 990 more"]


@pytest.mark.parametrize(("text", "drawn"), [("1d6!", 101), ("1d6!!", 101), ("1d6rr6!", 101), ("10#10d6!", 5100)])
def test_a_chain_stops_at_its_limit_and_the_reply_says_so(text, drawn):
    dice = Faces([6])
    assert roll(planned(text), dice).cut
    assert dice.drawn == drawn
    assert shown(text, [6])[-1].startswith("*The chain stopped")


def test_a_chain_that_ends_by_itself_at_the_limit_was_not_stopped():
    assert not roll(planned("1d6!"), Faces([6] * 100 + [5])).cut


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("d20+5>=15", "1d20+5 against 15"),
        ("6#4d6k3", "4d6kh3 (keep the highest 3 dice), 6 times"),
        ("5d10ro1!cs>=8", "5d10ro=1!cs>=8 (reroll 1 once, another die on 10, count each 8 or more)"),
    ],
)
def test_the_roll_in_words(text, words):
    assert plain(in_words(planned(text), Scene(Speech("en"), None))) == words


def test_the_shortest_reply_does_not_repeat_a_long_formula():
    assert plain(in_words(planned("+".join(["1d6"] * 99)), Scene(Speech("en"), None, Detail.BARE))) == "1d6+" * 10 + "…"
