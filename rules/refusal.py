"""A command that cannot be played. It is raised before the first die is drawn, and changes nothing."""

from typing import Any


class Refusal(Exception):
    """`code` names the cause, and `details` hold what its wording needs.

    `spellings` are whole commands that work in its place; the reply shows each as a tag to copy.
    """

    def __init__(self, code: str, /, *spellings: str, **details: Any) -> None:
        super().__init__(code)
        self.code = code
        self.spellings = spellings
        self.details = details
