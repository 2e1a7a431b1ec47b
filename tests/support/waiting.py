"""Waiting for something that another thread or process does."""

import time


def wait_for(condition, what="the condition", seconds=60):
    """The condition's first true value. The limit only keeps a broken test from hanging; it asserts no speed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value
