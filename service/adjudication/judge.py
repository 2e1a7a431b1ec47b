"""Decides what each waiting version of a post comes to. It reads the database and writes nothing."""

import json
import secrets
from collections import defaultdict
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from ledger.beacon import Beacon
from rules import engine
from rules.contract import Context
from service import clock
from service.adjudication.drawing import SlotDice
from service.adjudication.edits import Plan, Standing, plan
from service.adjudication.judgement import Declared, DraftReply, Judgement
from service.adjudication.standing_notice import standing_notice
from service.adjudication.waiting import Waiting
from service.delivery.outbox import EVIDENCE_ROOM
from service.intake.admission import CLOCK_SKEW
from service.intake.content import Content
from service.log import records
from service.log.forum_log import Draft
from service.log.head import Head, Policy
from service.referee import Accepted, Result, ServiceRefusal, referee, too_many
from service.running import ConnectedForum, Service
from service.storage.shown import dump_shown
from service.storage.tables import answered, entries
from service.stored_game import Poster, StoredGame
from service.wording import notices
from service.wording.reply import Answer
from service.wording.speech import Speech
from webhooks.markup.render import plain, render

MINUTE = 60 * clock.SECOND
_RECENT_COMMANDS = select(func.count()).where(
    entries.c.person == bindparam("person"),
    entries.c.at > bindparam("start"),
    entries.c.at <= bindparam("end"),
    entries.c.counted,
)


class Judge:
    """Serves one commit: each post sees the games as the posts before it left them."""

    def __init__(self, service: Service, connection: Connection, forum: ConnectedForum, head: Head) -> None:
        self.games: dict[str, StoredGame] = {}
        self._service = service
        self._connection = connection
        self._forum = forum
        self._head = head
        #: By person: the times of their commands in this commit.
        self._commands: defaultdict[str, list[int]] = defaultdict(list)

    def game(self, waiting: Waiting) -> StoredGame:
        if waiting.game not in self.games:
            parts = (self._service, self._connection, self._forum, waiting.game)
            self.games[waiting.game] = StoredGame(*parts, is_new=waiting.game_is_new)
        return self.games[waiting.game]

    def judge(self, waiting: Waiting, held: bool) -> Judgement:
        """`held` says that an earlier post of the game waits for its beacon."""
        if waiting.kind != "text":
            return Judgement(waiting, queued=True) if held else self._deletion(waiting)
        content = Content.load(waiting.content)
        if held and not content.first:
            # What an edit means depends on how the earlier version was answered.
            return Judgement(waiting, queued=True)
        planned = self._plan(waiting, content)
        judgement = Judgement(waiting, content, standing=planned.standing)
        if planned.tags and self._was_answered(waiting):
            judgement.drafts.append(_draft(waiting, records.answered(waiting.version, _post_text(content))))
            return judgement
        if planned.tags and (declaration := self._declare(waiting, content, planned)):
            return declaration
        if held:
            return Judgement(waiting, queued=True)
        if planned.standing.accepted:
            self._log_edit(judgement, content, planned)
        if planned.tags:
            self._play(judgement, content, planned)
        return judgement

    def fail(self, waiting: Waiting) -> Judgement:
        """Logs a post that cannot be played, and says so. It stays clear of the rules, which may be what failed."""
        if waiting.kind != "text":
            log_it = records.deletion if waiting.kind == "deleted" else records.restoration
            return Judgement(waiting, drafts=[_draft(waiting, log_it(waiting.version))])
        content = Content.load(waiting.content)
        planned = self._plan(waiting, content)
        judgement = Judgement(waiting, content, standing=planned.standing.after([], [], len(planned.tags), False))
        speech = Speech(self._forum.config.defaults_in(content.category_id).lang or "en")
        cause = notices.explain(ServiceRefusal("failed"), speech)
        results = []
        for position, tag in enumerate(planned.tags):
            text = _command_text(content, tag.command, tag.label, position)
            slot = planned.standing.next_slot + position
            body = records.command(waiting.version, slot, "failed", waiting.declaration, text, None)
            judgement.drafts.append(_draft(waiting, body))
            refused = {"status": "refused", "message": plain(cause), "dice": []}
            results.append({"command": tag.command, "label": tag.label, **refused})
        if results:
            reply = render([notices.failure(content.author_name, cause)], self._forum.adapter.dialect)
            judgement.reply = DraftReply(speech.lang, reply, results)
        return judgement

    def _plan(self, waiting: Waiting, content: Content) -> Plan:
        return plan(Standing.load(waiting.standing), content.tags, self._forum.log.keys, overfull=content.overfull)

    def _was_answered(self, waiting: Waiting) -> bool:
        if self._head.forked_at is None or waiting.declaration is not None:
            return False
        flagged = select(answered).where(answered.c.forum == self._forum.name, answered.c.post_id == waiting.post_id)
        return self._connection.execute(flagged).first() is not None

    def _policy(self, waiting: Waiting) -> Policy:
        return self._head.policy_at(waiting.at) if waiting.policy is None else self._head.policy_in(waiting.policy)

    def _declare(self, waiting: Waiting, content: Content, planned: Plan) -> Judgement | None:
        policy = self._policy(waiting)
        if policy.chain is None or waiting.declaration is not None or _is_from_future(waiting):
            return None
        round = policy.chain.round_for(waiting.at // clock.SECOND)
        slots = (planned.standing.next_slot, len(planned.tags))
        body = records.declaration(waiting.version, *slots, policy.entry, round, _post_text(content))
        return Judgement(waiting, content, [_draft(waiting, body)], declared=Declared(policy.entry, round))

    def _deletion(self, waiting: Waiting) -> Judgement:
        judgement = Judgement(waiting)
        if not Standing.load(waiting.standing).has_play:
            return judgement
        if waiting.kind == "restored":
            judgement.drafts.append(_draft(waiting, records.restoration(waiting.version)))
        else:
            judgement.drafts.append(_draft(waiting, records.deletion(waiting.version)))
            judgement.reply = self._notice(waiting, None)
        return judgement

    def _log_edit(self, judgement: Judgement, content: Content, planned: Plan) -> None:
        waiting = judgement.waiting
        text = {**_post_text(content), "editor": content.editor_id}
        judgement.drafts.append(_draft(waiting, records.edit(waiting.version, planned.change, text)))
        judgement.edited = True
        self.game(waiting).pending.edited_posts.add(waiting.post_id)
        if planned.notice:
            judgement.reply = self._notice(waiting, content)

    def _notice(self, waiting: Waiting, edit: Content | None) -> DraftReply:
        game = self.game(waiting)
        game.poster = None
        return standing_notice(self._service, self._connection, self._forum, game, waiting, edit is not None)

    def _play(self, judgement: Judgement, content: Content, planned: Plan) -> None:
        waiting, game = judgement.waiting, self.game(judgement.waiting)
        game.poster = Poster(waiting.person, content.author_name, content.master, waiting.visibility == "private")
        policy, first_slot = self._policy(waiting), planned.standing.next_slot
        beacon = None
        if policy.chain and waiting.round and waiting.signature:
            beacon = Beacon(policy.chain.hash, waiting.round, waiting.signature)
        dice = [
            SlotDice(self._forum.log, policy, waiting.version, first_slot + position, beacon)
            for position in range(len(planned.tags))
        ]
        context = self._context(waiting, content)
        barred = self._barred(waiting, content, len(planned.tags), policy)
        results = list(referee(planned.tags, game, context, dice.__getitem__, barred))
        tokens = {position: secrets.token_hex(16) for position, result in enumerate(results) if _changed_game(result)}
        receipts = {position: self._service.links.receipt(token) for position, token in tokens.items()}
        answer = Answer(results, game, context, content.author_name, receipts)

        for position, result in enumerate(results):
            label = result.label if isinstance(result, Accepted) else result.tag.label
            text = _command_text(content, result.tag.command, label, position)
            status: records.Status = "read" if isinstance(result, Accepted) else "refused"
            columns: dict[str, Any] = {"counted": position not in barred}
            play = None
            if isinstance(result, Accepted) and position in tokens:
                status, play = "ok", _play_of(result, dice[position])
                text |= {"words": dict(result.reading.texts)} if result.reading.texts else {}
                columns |= {"receipt": tokens[position], **self._note_effects(judgement, answer, result)}
            body = records.command(waiting.version, first_slot + position, status, waiting.declaration, text, play)
            judgement.drafts.append(_draft(waiting, body, **columns))

        verdicts = list(zip(planned.fingerprints, (isinstance(result, Accepted) for result in results), strict=True))
        accepted, refused = ([one for one, stands in verdicts if stands == wanted] for wanted in (True, False))
        judgement.standing = planned.standing.after(accepted, refused, len(results), bool(tokens))
        reply = answer.text(self._forum.adapter.dialect, self._forum.adapter.max_length - EVIDENCE_ROOM)
        judgement.reply = DraftReply(answer.speech.lang, reply, answer.fields())
        self._commands[waiting.person] += [waiting.at] * (len(results) - len(barred))

    def _note_effects(self, judgement: Judgement, answer: Answer, result: Accepted) -> dict[str, Any]:
        """What a command means outside its game's state. Gives its entry's look-up columns."""
        game, resolution, shown = self.game(judgement.waiting), result.resolution, answer.shown(result)
        judgement.resolutions.append(resolution)
        is_public = judgement.waiting.visibility == "public"
        if resolution.roll is not None and (resolution.secret or not is_public):
            game.pending.sealed[resolution.roll] = shown
        elif is_public:
            judgement.dice += result.dice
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
        recent = self._connection.execute(_RECENT_COMMANDS, window).scalar_one()
        recent += sum(waiting.at - MINUTE < at <= waiting.at for at in self._commands[waiting.person])
        allowed = max(0, limits.commands_per_minute - recent)
        return dict.fromkeys(range(allowed, count), ServiceRefusal("too-fast", limit=limits.commands_per_minute))


def _is_from_future(waiting: Waiting) -> bool:
    return waiting.at > waiting.received + CLOCK_SKEW


def _changed_game(result: Result) -> bool:
    return isinstance(result, Accepted) and bool(result.resolution.changes or result.dice or result.resolution.joins)


def _play_of(result: Accepted, dice: SlotDice) -> records.Play:
    resolution = result.resolution
    return records.Play(
        rules=engine.VERSION,
        context=result.context,
        command=result.reading.command,
        roll=resolution.roll,
        secret=resolution.secret,
        draw=dice.draw,
        dice=result.dice,
        outcome=resolution.outcome.fields(str),
    )


def _draft(waiting: Waiting, body: records.Body, **columns: Any) -> Draft:
    return Draft(body, {"post": waiting.post, "person": waiting.person, **columns})


def _post_text(content: Content) -> dict[str, Any]:
    return {"author": {"id": content.author_id, "name": content.author_name}, "post": content.text}


def _command_text(content: Content, typed: str, label: str | None, position: int) -> dict[str, Any]:
    text = {**_post_text(content), "typed": typed, "label": label}
    if position > 0:
        del text["post"]
    return text
