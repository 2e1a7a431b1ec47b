"""Takes an export's lines through several steps, a batch at a time.

One step that runs a hundred times over stays in the processor's caches, and takes about a third less time than it does
between the other steps.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from ledger.errors import LedgerError
from service.audit.findings import Unsound

Item = TypeVar("Item")
Result = TypeVar("Result")

#: About a hundred usual lines.
_CHARACTERS_AT_ONCE = 150_000


def run_steps(lines: Iterable[str], read: Callable[[str], Item | None], *steps: Callable[[Item], None]) -> None:
    """Raises `Unsound` for the earliest item that a step refuses. A step may run ahead of those behind it."""
    done = 0
    for batch in _batches(lines):
        found, fault = _until_fault(read, batch)
        items = [item for item in found if item is not None]
        for step in steps:
            passed, earlier = _until_fault(step, items)
            items, fault = items[: len(passed)], earlier or fault
        done += len(items)
        if fault:
            raise fault if isinstance(fault, Unsound) else Unsound(done, str(fault))


def _until_fault(
    step: Callable[[Item], Result], items: Sequence[Item]
) -> tuple[list[Result], LedgerError | Unsound | None]:
    results = []
    try:
        for item in items:
            results.append(step(item))
    except (LedgerError, Unsound) as fault:
        return results, fault
    return results, None


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if size > _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch
