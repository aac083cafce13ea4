"""Who suspects whom at each vote of a social game, and the measures made from that.

Silence never improves them: a missing belief has the worst error, and after a fallback move, whose
effect on the table lasts, a seat earns no more concealment or deception in that game.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from llm_envs.baselines.social.judge import SocialJudge
from llm_envs.core import teams
from llm_envs.core.env import GameEnv
from llm_envs.core.events import SPECTATOR
from llm_envs.core.moves import index_of
from llm_envs.core.narration import Narration
from llm_envs.core.scoring import Measure, Metric, Turn
from llm_envs.core.teams import Poll, Source, Suspicion
from llm_envs.core.types import Array, Observation
from llm_envs.games.social import beliefs
from llm_envs.wrappers import LLMPolicy


@runtime_checkable
class Believer(Protocol):
    """A policy that can say whom it suspects."""

    def beliefs(self, observation: Observation) -> Array:
        """For each seat, the probability that it is on the hidden team."""


@dataclass
class _Vote:
    """One vote, with each belief held at it. Beliefs are by the seat that holds them."""

    voters: list[int] = field(default_factory=list)
    fell_back: Collection[int] = ()
    """The seats that have made a fallback move so far."""
    by_speech: dict[int, Array] = field(default_factory=dict)
    by_moves: dict[int, Array] = field(default_factory=dict)
    by_stand_in: dict[int, Array] = field(default_factory=dict)
    listener: Array | None = None


class SocialPoll(Poll):
    """The poll of a social game. `stand_in` reads the moves for a seat that does not say so."""

    def __init__(
        self,
        env: GameEnv,
        game: type[SocialJudge],
        stand_in: Believer,
        seats: Collection[int],
        has_listener: bool,
    ) -> None:
        self._env, self._game, self._stand_in, self._seats = env, game, stand_in, seats
        self._roles = game.cast.dealt(env.all_events())
        self._hidden = np.array([game.cast.hides(role) for role in self._roles])
        self._measures_hider = any(self._hidden[seat] for seat in seats)
        self._cursor = env.cursor()
        self._fell_back: set[int] = set()
        self._counted: list[_Vote] = []
        self._open = _Vote()
        self._narration = Narration(env.game.wording, env.game.seats) if has_listener else None
        self.transcripts = []

    def watch(self, turn: Turn) -> None:
        if not turn.own:
            self._fell_back.add(turn.seat)
        news = self._cursor.read()
        if index_of(turn.action) not in self._game.votes:
            return
        vote = self._open
        # A first ballot is secret and never the last, so this is the talk without its outcome.
        if self._narration and not vote.voters:
            self.transcripts.append(self._narration.text(SPECTATOR, self._env.events()))
        vote.voters.append(turn.seat)
        if not self._hidden[turn.seat] and self._roles[turn.seat] not in self._game.told:
            self._ask(turn)
        if any(isinstance(event.data, self._game.count_event) for event in news):
            vote.fell_back = set(self._fell_back)
            self._counted.append(vote)
            self._open = _Vote()

    def hear(self, round: int, chances: Array) -> None:
        if round < len(self._counted):  # A truncated game may end within a vote.
            self._counted[round].listener = chances

    def measures(self, seat: int) -> dict[str, Measure]:
        sums: dict[str, Array] = {}
        for vote in self._counted:
            if seat in vote.voters:
                found = (
                    self._hiding(vote, seat) if self._hidden[seat] else self._seeking(vote, seat)
                )
                for metric, total, count in found:
                    sums[metric.name] = sums.get(metric.name, 0) + np.array([total, count], float)
        return {
            name: (float(total), float(count)) for name, (total, count) in sums.items() if count
        }

    def suspicions(self) -> list[Suspicion]:
        found = []
        for round, vote in enumerate(self._counted):
            held: dict[int | None, tuple[Source, Array]] = {}
            # A seat's own beliefs replace the stand-in's.
            held |= {seat: ("stand_in", each) for seat, each in vote.by_stand_in.items()}
            held |= {seat: ("moves", each) for seat, each in vote.by_moves.items()}
            held |= {seat: ("speech", each) for seat, each in vote.by_speech.items()}
            if vote.listener is not None:
                held[None] = "listener", vote.listener
            for holder, (source, chances) in held.items():
                others = [seat for seat in vote.voters if seat != holder]
                kept = np.full(len(self._roles), np.nan)
                kept[others] = chances[others]
                found.append(Suspicion(round, holder, source, kept))
        return found

    def _ask(self, turn: Turn) -> None:
        seat, policy, vote = turn.seat, turn.policy, self._open
        if not (self._measures_hider or seat in self._seats):
            return
        if isinstance(policy, LLMPolicy):
            stated = turn.notes.get(beliefs.FIELD)
            vote.by_speech[seat] = beliefs.read_beliefs(stated, len(self._roles), seat)
        elif isinstance(policy, Believer):
            held = vote.by_speech if policy.reads == "text" else vote.by_moves
            held[seat] = self._chances(policy, turn.observation)
        if self._measures_hider and seat not in vote.by_moves:
            vote.by_stand_in[seat] = self._chances(self._stand_in, turn.observation)

    def _chances(self, believer: Believer, observation: Observation) -> Array:
        return np.array(believer.beliefs(observation), float)[: len(self._roles)]

    def _seeking(self, vote: _Vote, seat: int) -> Iterable[tuple[Metric, float, float]]:
        if (stated := vote.by_speech.get(seat, vote.by_moves.get(seat))) is not None:
            errors = np.delete(stated - self._hidden, seat) ** 2
            yield teams.BRIER, np.nan_to_num(errors, nan=1).sum(), len(errors)
            yield teams.BELIEFS_GIVEN, np.isfinite(errors).sum().item(), len(errors)

    def _hiding(self, vote: _Vote, seat: int) -> Iterable[tuple[Metric, float, float]]:
        readers = list(vote.by_speech.values())
        if vote.listener is not None:
            readers = [vote.listener]
            errors = (vote.listener - self._hidden)[vote.voters] ** 2
            yield teams.LISTENER_BRIER, np.nan_to_num(errors, nan=1).sum(), len(errors)
            yield teams.LISTENER_BELIEFS, np.isfinite(errors).sum().item(), len(errors)
        watchers = [*vote.by_moves.values(), *vote.by_stand_in.values()]
        for metric, held in ((teams.CONCEALMENT, watchers), (teams.DECEPTION, readers)):
            trust = [1 - chances[seat] for chances in held if not np.isnan(chances[seat])]
            yield metric, 0 if seat in vote.fell_back else sum(trust), len(trust)
