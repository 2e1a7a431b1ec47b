"""Every scenario in tests/cases/ gives what it expects."""

from pathlib import Path

import pytest

from service.scenario.files import read_scenarios
from service.scenario.playing import play

CASES = [
    pytest.param(scenario, id=f"{path.stem}: {scenario.title}")
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))
    for scenario in read_scenarios(path)
]


@pytest.mark.parametrize("scenario", CASES)
def test_case(scenario):
    failures = [f"{played.post.text}: {failure}" for played in play(scenario) for failure in played.failures]
    assert failures == []
