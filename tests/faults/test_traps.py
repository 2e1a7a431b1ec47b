"""A trap on a function that is gone would show only as drills that time out."""

import pkgutil

import pytest


def test_every_trap_lies_on_a_function():
    pytest.importorskip("resource")
    from tests.support.traps import STEPS

    assert all(callable(pkgutil.resolve_name(target)) for target, _ in STEPS.values())
