"""Grades for Secret Hitler's moves, and its results without luck."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from llm_envs.baselines.luck import Decision
from llm_envs.baselines.secret_hitler.evidence import Evidence, enacting, presiding
from llm_envs.baselines.secret_hitler.habits import urgency_of
from llm_envs.baselines.secret_hitler.posterior import weigh_remarks, weight_without_cards
from llm_envs.baselines.secret_hitler.styles import (
    PARTISAN,
    Mind,
    choose,
    likelihood,
    new_mind,
    read_table,
)
from llm_envs.baselines.social.grading import SocialGrader
from llm_envs.baselines.social.inference import sample, temper
from llm_envs.baselines.social.luck import SocialLuckRemover
from llm_envs.baselines.social.styles import BAYES, CARELESS
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import compiled, long_running
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, random_bits, seed_stream
from llm_envs.core.types import Array, Observation
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    FASCIST,
    HAND,
    HITLER,
    LIBERAL,
    ROLE_NAMES,
    Phase,
    SecretHitlerState,
    party_of,
)
from llm_envs.games.secret_hitler.worlds import fits, recast, redraw_cards
from llm_envs.games.social.ballot import reopen_ballot
from llm_envs.games.social.table import living


class SecretHitlerPlayOuts(PlayOuts):
    def __init__(self, game: CompiledGame[Any]) -> None:
        super().__init__(game, choose, None)

    def own_tables(self) -> Array:
        return new_mind(self.game.seats)


class SecretHitlerGrader(SocialGrader):
    """The others are `partisan`, and in the second opinion players who count points by rote."""

    position_effort = 0.4
    kinds: ClassVar[dict[int, str]] = {
        Phase.NOMINATION: "nomination",
        Phase.DISCUSSION: "remark",
        Phase.VOTE: "vote",
        **dict.fromkeys((Phase.DISCARD, Phase.ENACTMENT, Phase.VETO), "policy"),
        **dict.fromkeys((Phase.DRAW_CLAIM, Phase.RECEIPT_CLAIM), "claim"),
        **dict.fromkeys((Phase.PEEK_CLAIM, Phase.PARTY_CLAIM), "claim"),
        **dict.fromkeys((Phase.INVESTIGATION, Phase.SPECIAL_ELECTION, Phase.EXECUTION), "power"),
    }

    def world_count(self, observation: Observation) -> int:
        """A remark seldom matters enough to show, so the time goes to other moves."""
        count = super().world_count(observation)
        return count // 2 if self._seen(observation).phase == Phase.DISCUSSION else count

    def role(self, observation: Observation) -> str:
        seen = self._seen(observation)
        role: str = ROLE_NAMES[seen.roles[seen.seat]]
        return role

    def styles(self, seat: int, opinion: int) -> Sequence[int]:
        others = CARELESS if opinion else PARTISAN
        return [BAYES if each == seat else others for each in range(self.game.seats)]

    def redraw_likely(self, worlds: Array, view: Array, trust: float, stream: Array) -> None:
        _redraw_likely(worlds, view, trust, stream, new_mind(self.game.seats))


class SecretHitlerLuckRemover(SocialLuckRemover):
    @property
    def likelihood(self) -> Callable[..., float]:
        return likelihood

    def audience(self, decision: Decision) -> int:
        is_secret = self.game.fields_of(decision.record).phase == Phase.DISCARD
        return 0 if is_secret else super().audience(decision)


@long_running
def _redraw_likely(
    worlds: Array, view: Array, trust: float, stream: Stream, mind_bytes: Array
) -> None:
    """Draw the roles by their posterior, and then the cards by theirs, given the roles."""
    seen, mind = view_as(View, view), view_as(Mind, mind_bytes)
    reading, state = read_table(seen, mind), view_as(SecretHitlerState, worlds[0])
    inference, evidence = reading.inference, reading.evidence
    weigh_remarks(seen, evidence.remark_odds, mind.posterior)
    seatings = np.empty((inference.count * inference.size, seen.players), np.int8)
    chances, sessions = np.empty(len(seatings)), np.empty((seen.election + 1, HAND + 1, HAND))
    for index in range(len(seatings)):
        team, hitler = divmod(index, inference.size)
        for seat in range(seen.players):
            seatings[index, seat] = FASCIST if inference.teams[team] >> seat & 1 else LIBERAL
        seatings[index, inference.members[team, hitler]] = HITLER
        chances[index] = 0.0
        if fits(state, seen.seat, seatings[index]):
            _weigh_sessions(seen, evidence, seatings[index], sessions)
            by_cards = redraw_cards(state, seen.seat, sessions)
            chances[index] = by_cards * weight_without_cards(inference, mind.posterior, team)
    temper(chances, trust)

    for row in range(len(worlds)):
        state, roles = view_as(SecretHitlerState, worlds[row]), seatings[sample(stream, chances)]
        seed_stream(state.rng, random_bits(stream))
        recast(state, roles)
        _weigh_sessions(seen, evidence, roles, sessions)
        redraw_cards(state, seen.seat, sessions)
        if state.voters:
            reopen_ballot(state, living(seen))


@compiled
def _weigh_sessions(seen: View, evidence: Evidence, roles: Array, sessions: Array) -> None:
    """Write the likelihood of each session, by election, hand drawn and hand passed."""
    liberal = fascist = 0
    for election in range(len(sessions)):
        if seen.elected[election] == 1:
            first, second = roles[seen.presidents[election]], roles[seen.chancellors[election]]
            urgency = urgency_of(liberal, fascist)
            for passed in range(HAND):
                chance = enacting(seen, election, evidence, party_of(second), urgency, passed)
                for drawn in range(passed, passed + 2):
                    sessions[election, drawn, passed] = chance * presiding(
                        seen, election, evidence, party_of(first), urgency, drawn, passed
                    )
        policy = max(seen.policies[election], seen.chaos_policies[election])
        liberal, fascist = liberal + (policy == LIBERAL), fascist + (policy == FASCIST)
