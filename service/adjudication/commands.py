"""Plays the commands of one version of a post, and drafts their log entries and the reply."""

import json
import secrets
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from ledger.beacon import Beacon
from rules.codec import decode
from rules.contract import Context
from rules.store import usual_keys
from service import clock
from service.adjudication.drawing import SlotDice
from service.adjudication.edits import Plan
from service.adjudication.judgement import DraftReply, Judgement, command_text, draft
from service.adjudication.mentions import call_after
from service.adjudication.reminders import alarm_for
from service.adjudication.waiting import Waiting
from service.delivery.outbox import EVIDENCE_ROOM, proof_address
from service.intake.content import Content
from service.log import records
from service.log.head import Policy
from service.log.screening import seal_fields
from service.referee import Accepted, Result, ServiceRefusal, Shown, referee, too_many
from service.rulebooks.enclosure import Enclosure
from service.running import ConnectedForum, Service
from service.storage.prepared import Prepared
from service.storage.shown import dump_shown
from service.storage.tables import entries
from service.stored_game import Poster, StoredGame
from service.wording.reply import Answer

MINUTE = 60 * clock.SECOND
_RECENT = select(func.count()).where(
    entries.c.person == bindparam("person"), entries.c.at > bindparam("start"), entries.c.at <= bindparam("end")
)
_RECENT_ENTRIES = Prepared(_RECENT)
_RECENT_COMMANDS = Prepared(_RECENT.where(entries.c.counted))


class Commands:
    def __init__(self, service: Service, connection: Connection, forum: ConnectedForum) -> None:
        self._service = service
        self._connection = connection
        self._forum = forum
        #: By person: the times of their commands that are not yet committed.
        self._times: defaultdict[str, list[int]] = defaultdict(list)

    def play(self, judgement: Judgement, content: Content, planned: Plan, game: StoredGame, policy: Policy) -> None:
        waiting, first_slot = judgement.waiting, planned.standing.next_slot
        is_private = waiting.visibility == "private" or content.scope == "private"
        game.poster = Poster(waiting.person, content.author_name, content.master, is_private)
        game.fetch(usual_keys(waiting.person, waiting.thread_id))
        beacon = None
        if policy.chain and waiting.round and waiting.signature:
            beacon = Beacon(policy.chain.hash, waiting.round, waiting.signature)
        dice = [
            SlotDice(self._forum.log, policy, waiting.version, first_slot + position, beacon)
            for position in range(len(planned.tags))
        ]
        context = self._context(waiting, content)
        barred = self._barred(waiting, content, len(planned.tags), policy)
        sends = self._forum.adapter.private_messages
        with game.enclosing(decode(Enclosure, content.enclosure) if content.enclosure else Enclosure()):
            results = list(referee(planned.tags, game, context, dice.__getitem__, barred, private_messages=sends))
        judgement.asks_for_link = any(isinstance(result, Accepted) and result.asks_for_link for result in results)
        tokens = {position: secrets.token_hex(16) for position, result in enumerate(results) if _changed_game(result)}
        receipts = {position: self._service.links.receipt(token) for position, token in tokens.items()}
        # The page of a category's or forum's game shows rolls from threads that this one's readers may not see.
        page = self._service.links.game(self._forum.log.game_token(game.id)) if content.scope == "thread" else None
        rolled_first = sorted(receipts, key=lambda position: not _is_numbered(results[position]))
        marker = waiting.marker(self._forum.log.keys)
        proof = proof_address(self._service.links, self._forum, marker, map(receipts.__getitem__, rolled_first))
        call = call_after(self._connection, self._forum, game, context, results)
        judgement.alarm = alarm_for(game, context) if tokens else None
        answer = Answer(
            results, game, context, content.author_name, receipts, page, proof, quiet=proof is not None, call=call
        )

        for position, result in enumerate(results):
            label = result.label if isinstance(result, Accepted) else result.tag.label
            text = command_text(content, result.tag.command, label, position)
            status: records.Status = "read" if isinstance(result, Accepted) else "refused"
            columns: dict[str, Any] = {"counted": position not in barred}
            play = None
            if isinstance(result, Accepted) and position in tokens:
                status, play = "ok", self._screened(_play_of(result, dice[position]), result, waiting)
                text |= {"words": dict(result.reading.texts)} if result.reading.texts else {}
                columns |= {
                    "receipt": tokens[position],
                    **self._note_effects(judgement, game, answer.shown(result), result),
                }
            body = records.command(waiting.version, first_slot + position, status, waiting.declaration, text, play)
            judgement.drafts.append(draft(waiting, body, **columns))

        played = list(zip(planned.fingerprints, results, strict=True))
        accepted = [fingerprint for fingerprint, result in played if isinstance(result, Accepted)]
        refused = [fingerprint for fingerprint, result in played if not isinstance(result, Accepted)]
        judgement.standing = planned.standing.after(accepted, refused, len(results), bool(tokens))
        reply = answer.text(self._forum.adapter.dialect, self._forum.adapter.max_length - EVIDENCE_ROOM)
        judgement.reply = DraftReply(answer.speech.lang, reply, answer.fields())
        self._times[waiting.person] += [waiting.at] * (len(results) - len(barred))

    def _screened(self, play: records.Play, result: Accepted, waiting: Waiting) -> records.Play:
        screen = result.resolution.screen
        if screen is None:
            return play
        fields = records.screen_fields(result.resolution, waiting.visibility)
        if waiting.visibility == "public":
            fields |= seal_fields(self._forum.log.keys, waiting.game, screen)
        kept = ["command"] if screen.foes and (screen.made or result.context.screened) else []
        # The proof gives the dice.
        kept += ["dice", "proof"] if result.dice and not screen.open_dice else []
        return replace(play, screen=fields, kept=tuple(kept))

    def _note_effects(self, judgement: Judgement, game: StoredGame, shown: Shown, result: Accepted) -> dict[str, Any]:
        """What a command means outside its game's state. Gives its entry's look-up columns."""
        resolution = result.resolution
        judgement.resolutions.append(resolution)
        is_public = judgement.waiting.visibility == "public"
        if resolution.roll is not None and (resolution.secret or not is_public):
            game.pending.sealed[resolution.roll] = shown
        elif is_public:
            judgement.dice += result.open_dice
        if resolution.joins is not None:
            judgement.joined = game.game_of(resolution.joins)
        rules_on = [*resolution.corrects, *resolution.voids, *filter(None, [resolution.reveals])]
        return {"shown": dump_shown(shown), "rules_on": json.dumps(rules_on) if rules_on else None}

    def _context(self, waiting: Waiting, content: Content) -> Context:
        defaults = self._forum.config.defaults_in(content.category_id)
        return Context(
            author=waiting.person,
            master=content.master,
            thread=waiting.thread_id,
            post=waiting.post_id,
            written=waiting.written,
            at=waiting.at,
            order=waiting.post,
            edited=content.edited,
            whisper=waiting.visibility == "whisper",
            system=defaults.system,
            lang=defaults.lang,
            options=defaults.options,
            limits=self._service.config.rule_limits,
            ahead=waiting.at - waiting.received if waiting.at > waiting.received + clock.SKEW else 0,
        )

    def _barred(self, waiting: Waiting, content: Content, count: int, policy: Policy) -> dict[int, ServiceRefusal]:
        """The commands that the rules are not to see, by position."""
        limits = self._service.config.limits
        if content.overfull:
            return {0: too_many(content.tag_count, limits.commands_per_post)}
        if content.editor_id is not None:
            return dict.fromkeys(range(count), ServiceRefusal("other-editor"))
        if policy.chain and waiting.declaration is None:
            return dict.fromkeys(range(count), ServiceRefusal("from-the-future"))
        window = {"person": waiting.person, "start": waiting.at - MINUTE, "end": waiting.at}
        uncommitted = sum(waiting.at - MINUTE < at <= waiting.at for at in self._times[waiting.person])
        room = limits.commands_per_minute - uncommitted
        # The index alone gives this count, and as a rule it settles the matter.
        if _RECENT_ENTRIES.scalar(self._connection, window) + count <= room:
            return {}
        allowed = max(0, room - _RECENT_COMMANDS.scalar(self._connection, window))
        return dict.fromkeys(range(allowed, count), ServiceRefusal("too-fast", limit=limits.commands_per_minute))


def _changed_game(result: Result) -> bool:
    return isinstance(result, Accepted) and bool(result.resolution.changes or result.dice or result.resolution.joins)


def _is_numbered(result: Result) -> bool:
    return isinstance(result, Accepted) and result.resolution.roll is not None


def _play_of(result: Accepted, dice: SlotDice) -> records.Play:
    resolution = result.resolution
    return records.Play(
        rules=result.context.version,
        context=result.context,
        command=result.reading.command,
        roll=resolution.roll,
        secret=resolution.secret,
        draw=dice.draw,
        dice=result.dice,
        outcome=resolution.outcome.fields(str),
    )
