"""Log lines as JSON on standard error. Callers pass ids and causes as `extra`, never a body, a key or a link."""

import json
import logging
import os
from datetime import UTC, datetime

from service.problems import Problem

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime", "data"}
_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": record.getMessage(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD},
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def start_logging() -> None:
    level = os.environ.get("ROLLWARDEN_LOG_LEVEL", "INFO").strip().upper()
    if level not in _LEVELS:
        raise Problem(f"ROLLWARDEN_LOG_LEVEL: must be one of {', '.join(_LEVELS)}.")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    # The libraries stay at WARNING: below it they log addresses, which may hold passwords and receipts' tokens.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("rollwarden", "workers", "service", "webhooks"):
        logging.getLogger(package).setLevel(level)
    # It warns whenever a request has to wait for a thread.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
