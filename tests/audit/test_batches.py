"""Steps run ahead of each other, and the fault that is named must still be the earliest."""

import pytest
from hypothesis import strategies as st

from service.audit import batches
from service.audit.findings import Breach, Unsound
from tests.support.sweeps import swept

LINES, STEPS = 12, 3


@swept(
    150, st.tuples(st.sets(st.tuples(st.integers(0, LINES - 1), st.integers(0, STEPS)), max_size=4), st.integers(0, 30))
)
def test_the_fault_is_the_one_that_a_line_by_line_check_finds(case):
    faults, batch_size = case
    reached = []

    def step(number):
        def check(item):
            if (int(item), number) in faults:
                raise Breach(f"step {number}")
            reached.append((int(item), number))
            return int(item)

        return check

    found = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_CHARACTERS_AT_ONCE", batch_size)
        try:
            batches.run_steps(map(str, range(LINES)), *map(step, range(STEPS + 1)))
        except Unsound as unsound:
            found = unsound.entry, int(unsound.reason.removeprefix("step "))
    assert found == min(faults, default=None)
    sound = found[0] if found else LINES
    assert [item for item, number in reached if number == STEPS] == list(range(sound))
