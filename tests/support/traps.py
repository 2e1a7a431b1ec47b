"""Starts `rollwarden` or `gunicorn` with a trap at each step of a post's life. The product has no hooks for this.

    python traps.py rollwarden worker

A test arms a trap by writing a fate into the file traps/STEP. The first process to reach that step takes the file,
leaves traps/STEP.PID behind, and meets the fate.
"""

import logging
import os
import pkgutil
import resource
import signal
import sys
import time
import uuid
from pathlib import Path

#: By step: the function, and whether the trap lies before or after it. "Uncommitted" ones are inside a transaction.
STEPS = {
    "received": ("service.intake.receiving:store", "before"),
    "stored-uncommitted": ("service.intake.receiving:store", "after"),
    "stored": ("workers.broker:Publisher.__call__", "before"),
    "announced": ("workers.broker:Publisher.__call__", "after"),
    "polled-uncommitted": ("service.intake.catching_up:store", "after"),
    "looked-up": ("service.intake.looking_up:_complete", "after"),
    "admitted-uncommitted": ("service.intake.looking_up:admit", "after"),
    "leased": ("service.adjudication.inbox:_adjudicate_games", "before"),
    "rolled": ("service.adjudication.judge:Judge.judge", "after"),
    "logged-uncommitted": ("service.adjudication.inbox:record", "after"),
    "logged": ("service.adjudication.inbox:_adjudicate_games", "after"),
    "signed-uncommitted": ("service.log.forum_log:ForumLog.checkpoint_for_reply", "after"),
    "claimed": ("service.delivery.sending:_send", "before"),
    "sent": ("service.delivery.sending:_send", "after"),
    "settled-uncommitted": ("service.delivery.sending:settle", "after"),
}
#: A post with this word kills every worker that judges it, as running out of memory would.
POISON = "hemlock"

FATES = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "terminate": lambda: _terminate(os.getpid()),
    "terminate the parent": lambda: _terminate(os.getppid()),
    "freeze": lambda: _freeze(),
    "fill the disk": lambda: limit_files(0, 0),
}
_databases = []


def limit_files(pid, size):
    """The kernel then refuses every write to a file past that size, as a full disk does. Process 0 is this one."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def _terminate(pid):
    os.kill(pid, signal.SIGTERM)
    # A process that did not wait for its step would be gone by the end of this.
    time.sleep(1.5)


def _freeze():
    # Not while another thread writes to SQLite, which would hold up every process.
    with _databases[0]._turn:
        signal.raise_signal(signal.SIGSTOP)


def _spring(step):
    sprung = Path(f"traps/{step}.{os.getpid()}")
    try:
        Path(f"traps/{step}").replace(sprung)
    except FileNotFoundError:
        return
    FATES[sprung.read_text()]()


def _wrap(target, before=lambda *arguments: None, after=lambda: None):
    module, _, path = target.partition(":")
    owner, _, name = path.rpartition(".")
    holder = pkgutil.resolve_name(f"{module}:{owner}")
    original = getattr(holder, name)

    def trapped(*arguments, **named):
        before(*arguments)
        result = original(*arguments, **named)
        after()
        return result

    setattr(holder, name, trapped)


def _die_of_poison(judge, waiting, *_):
    if POISON in waiting.content:
        FATES["kill"]()


def _note_event(record):
    """As the name of an empty file, which can be made even when nothing can be written."""
    Path(f"traps/{os.getpid()} {record.msg} {uuid.uuid4().hex}").touch()
    return True


def main():
    for logger in ("rollwarden.commands.worker", "workers.runner", "workers.sweeper"):
        logging.getLogger(logger).addFilter(_note_event)
    for step, (target, when) in STEPS.items():
        _wrap(target, **{when: lambda *_, step=step: _spring(step)})
    _wrap("service.adjudication.judge:Judge.judge", before=_die_of_poison)
    _wrap("service.storage.database:Database.__init__", before=lambda database, *_: _databases.append(database))
    del sys.argv[0]
    pkgutil.resolve_name({"rollwarden": "rollwarden.cli:main", "gunicorn": "gunicorn.app.wsgiapp:run"}[sys.argv[0]])()


if __name__ == "__main__":
    main()
