"""The service's own clock. Rules go by the posts' times, never by this."""

from webhooks.payloads import now

__all__ = ["SECOND", "after", "now"]

SECOND = 1_000_000


def after(seconds: float) -> int:
    return now() + round(seconds * SECOND)
