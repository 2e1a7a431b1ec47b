"""How long to leave a forum alone after a failure."""

LONGEST_SECONDS = 300.0


def back_off(failures: int, retry_after: float | None) -> float:
    """What the forum asked for; else from one second, doubling."""
    doubled = min(2.0 ** min(failures - 1, 16), LONGEST_SECONDS)
    return doubled if retry_after is None else max(retry_after, 1.0)
