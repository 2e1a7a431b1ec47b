"""`/healthz` says that the process answers, and `/readyz` that it is fit to take posts."""

import logging

from flask import Blueprint, current_app

from service.problems import DatabaseUnavailable
from service.running import Service
from service.storage.schema import REVISION, revision_of

log = logging.getLogger(__name__)

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
def healthz() -> dict[str, str]:
    """Asks nothing of the database: restarting this process would not mend that."""
    return {"status": "ok"}


@blueprint.get("/readyz")
def readyz() -> tuple[dict[str, str], int]:
    if cause := _hindrance(current_app.extensions["rollwarden"]):
        return {"status": "unavailable", "cause": cause}, 503
    return {"status": "ready"}, 200


def _hindrance(service: Service) -> str | None:
    """In words that anyone may read. The broker is never one: without it, posts are still stored and answered."""
    try:
        with service.database.read() as connection:
            if revision_of(connection) != REVISION:
                return "the database has another schema than this release"
            if any(forum.log.is_forked(connection) for forum in service.forums.values()):
                return "the database is an older copy"
    except DatabaseUnavailable as problem:
        log.error("not ready", extra={"cause": str(problem)})
        return "the database cannot be used"
    return None
