"""Errors that the admin can mend. The command line prints their message, without a traceback."""


class Problem(Exception):
    """The message names the cause and, where it can, the remedy."""


class DatabaseUnavailable(Problem):
    """The database cannot be reached or written just now. Whatever was being done can be tried again."""
