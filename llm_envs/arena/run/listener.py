"""Asking a run's listener: a model without a seat, which follows the public game.

Nothing that it says reaches a player, so it is asked once the game is over. Each request holds only
the spectator's text from before one vote.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from llm_envs.arena.plan.plan import Section
from llm_envs.arena.plan.schedules import Match
from llm_envs.core.policy import Policy
from llm_envs.core.teams import Poll, Questionnaire
from llm_envs.core.transcript import transcript_in
from llm_envs.core.types import Array
from llm_envs.llm import CallId, Model, Request
from llm_envs.llm.model import Output
from llm_envs.wrappers import LLMPolicy
from llm_envs.wrappers.dialogue import RETRIES, with_correction


def may_be_heard(section: Section, match: Match) -> bool:
    """Whether the section has a listener, and the match is more than a yardstick's."""
    is_listed = match.subject is None or match.players[match.subject] in section.players
    return bool(section.listener) and is_listed


def is_heard(section: Section, match: Match, in_minority: Sequence[bool]) -> bool:
    """Whether the listener is asked about a dealt game: only where its answers are scored."""
    return may_be_heard(section, match) and (match.subject is None or in_minority[match.subject])


def spare_unread_speech(section: Section, match: Match, policies: Sequence[Policy]) -> None:
    """In an evaluation, do not ask a model to speak if it is the table's only reader."""
    readers = [policy for policy in policies if policy.reads == "text"]
    is_alone = match.subject is not None and not section.listener and len(readers) == 1
    if is_alone and section.spares_speech and isinstance(readers[0], LLMPolicy):
        readers[0].set_speech(False)


def listener_client(client_for: Callable[[Match, int], Model], match: Match, name: str) -> Model:
    """The listener's model in one game. Its calls are stored under the seat after the last."""
    return client_for(match._replace(players=(*match.players, name)), len(match.players))


def listener_request(questionnaire: Questionnaire, text: str, output: Output) -> Request:
    """What the listener is asked, given the spectator's text."""
    messages = [
        {"role": "system", "content": questionnaire.instructions},
        {"role": "user", "content": f"{text}\n\n{questionnaire.question}"},
    ]
    schema = None if output == "prose" else questionnaire.schema(strict=output == "legal_moves")
    talk = transcript_in(text)
    return Request(messages, schema, growing=text[: text.index(talk) + len(talk)])


async def ask_listener(model: Model, questionnaire: Questionnaire, poll: Poll) -> None:
    """Give the poll the listener's suspicions at each vote, in order, which suits a cache."""
    for round, transcript in enumerate(poll.transcripts):
        request = listener_request(questionnaire, transcript, model.output)
        poll.hear(round, await _suspicions(model, questionnaire, request, round))


async def _suspicions(
    model: Model, questionnaire: Questionnaire, request: Request, round: int
) -> Array:
    """The fullest answer that the model gives, with the retries that a player has."""
    answers = []
    for attempt in range(1 + RETRIES):
        reply = await model.complete(replace(request, call_id=CallId(round, attempt)))
        chances, problem = questionnaire.read("" if reply.ending == "refused" else reply.text)
        if not problem:
            return chances
        answers.append(chances)
        if reply.ending == "cut_off":
            problem = "It was cut off: be shorter."
        correction = f"That reply could not be used. {problem} Reply again with one JSON object."
        request = with_correction(request, reply, correction)
    return min(answers, key=lambda chances: np.isnan(chances).sum())
