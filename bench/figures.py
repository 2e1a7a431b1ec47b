"""A measured figure beside its peer's."""

import re
from dataclasses import KW_ONLY, dataclass
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    work: str
    unit: str
    ours: float
    peer: float | None = None
    _: KW_ONLY
    #: The target: for the ratio to the peer, or without a peer for the figure itself.
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        judged = self.ours if self.peer is None else self.ours / self.peer
        line = f"{self.work:<50}{self.ours:>11,.1f} {self.unit:<8}"
        line += " " * 27 if self.peer is None else f" beside {self.peer:>9,.1f} ={judged:>6.2f}x "
        if self.at_least is not None:
            line += f" at least {self.at_least:g}: {'met' if judged >= self.at_least else 'MISSED'}"
        if self.at_most is not None:
            line += f" at most {self.at_most:g}: {'met' if judged <= self.at_most else 'MISSED'}"
        return line.rstrip()


def resident_megabytes(pid: int) -> float:
    """Of a process and its descendants, with shared pages counted for each. Linux only."""
    try:
        found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        children = [child for task in Path(f"/proc/{pid}/task").iterdir() for child in _children(task)]
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return (int(found[1]) * 1024 / 1e6 if found else 0) + sum(map(resident_megabytes, children))


def _children(task: Path) -> list[int]:
    return [int(child) for child in (task / "children").read_text().split()]
