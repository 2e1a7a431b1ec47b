"""A forum with neither webhooks nor an API: players roll on Rollwarden's page and paste the reply themselves."""

from collections.abc import Mapping
from typing import Any

from marshmallow import Schema

from webhooks.forum import Finding, Forum
from webhooks.markup.dialects import DIALECTS
from webhooks.settings import Address, markup_setting


class ManualSettings(Schema):
    markup = markup_setting("bbcode")
    url = Address()


class Manual(Forum):
    settings_schema = ManualSettings
    has_webhooks = False
    parallel = 4

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.dialect = DIALECTS[settings["markup"]]

    def diagnose(self) -> list[Finding]:
        return [Finding("connection", True, "none is needed")]

    def instructions(self, hook_url: str) -> str:
        return (
            "There is nothing to enter in the forum's admin panel.\n"
            "Give each player a link from `rollwarden access`. They write their post on the game's page,\n"
            "and copy the reply into the forum."
        )
