"""The estimated cost of odds beside the time that they take. Run it with `python -m bench.odds`.

Each family of rolls is grown until it is refused, and the largest one that is answered is timed.
"""

from bisect import bisect_left
from dataclasses import dataclass
from time import process_time

from rules.limits import Limits
from rules.notation import parse_command, prepare
from rules.odds.cost import Question
from rules.odds.plain import ask
from rules.refusal import Refusal

FAMILIES = (
    *("1d{n} vs 5", "2d{n} vs 5", "{n}d6 vs 5", "{n}d100 vs 5", "{n}d10cs>=8 vs 5", "1d{n} vs 1d{n}", "1d{n}*1d{n}/7"),
    *("{n}d6! vs 30", "{n}d10! vs 1d10!", "1d{n}!>=30 vs 5", "{n}d10!cs>=8 vs 5"),
    *("2d{n}kh1", "3d{n}kh2", "{n}d6kh3", "{n}d20dl1", "{n}d6dl1cs>=5", "20d{n}kh10", "{n}d10!!kh5 vs 40"),
    *("{n}d10!kh3", "12d6!kh{n} vs 1d99!", "{n}d6!dl1 vs 15", "3d{n}!dl1 vs 15", "{n}d10!>=8kh2 vs 15"),
)
LIMITS = Limits()


@dataclass(frozen=True)
class Figure:
    roll: str
    #: In seconds.
    estimated: float
    taken: float


def measure() -> list[Figure]:
    ask(prepare(parse_command("1d6", LIMITS)[0], LIMITS)).answer()
    figures = []
    for roll in map(_largest_answered, FAMILIES):
        if question := _question(roll):
            start = process_time()
            question.answer()
            figures.append(Figure(roll, question.cost / 1e6, process_time() - start))
    return figures


def _largest_answered(family: str) -> str:
    sizes = range(2, 200_000)
    first_refused = bisect_left(sizes, True, key=lambda n: _question(family.format(n=n)) is None)
    return family.format(n=sizes[first_refused - 1])


def _question(roll: str) -> Question | None:
    try:
        return ask(prepare(parse_command(roll, LIMITS)[0], LIMITS))
    except Refusal:
        return None


def main() -> None:
    print(f"{'largest roll answered':28}{'estimated':>10}{'taken':>8}")
    for figure in measure():
        print(f"{figure.roll:28}{figure.estimated:10.2f}{figure.taken:8.2f}")


if __name__ == "__main__":
    main()
