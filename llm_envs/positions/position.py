"""A position: one decision in a game, with the value of every move."""

from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.grading import Grader, seed_of
from llm_envs.core.moves import GameRecord, Move
from llm_envs.core.scoring import Scoring
from llm_envs.core.seeds import derive
from llm_envs.core.settings import Settings
from llm_envs.core.types import Array, Observation
from llm_envs.core.wording import FreeformWording, Wording


class Mark(NamedTuple):
    """What an answer earns."""

    reward: float
    """From 0 for the worst move to 1 for the best, in proportion to its value."""
    regret: float
    """What it loses against the best, in the grader's unit."""


class Position(Settings):
    """A game up to one seat's decision, and what that seat's moves are worth."""

    seed: int
    setup: dict[str, Any]
    moves: tuple[int | Move, ...]
    view_digest: int
    """Of the seat's observation. It finds repeats, and checks a replay."""
    grader_version: int
    kind: str
    role: str
    values: dict[str, float] = Field(min_length=1)
    """By the move's name. Moves that are equally best have the very same value."""
    best: str
    chance: float = Field(ge=0, le=1)
    """The mean reward of a random move."""

    @model_validator(mode="after")
    def _best_is_highest(self) -> Self:
        if self.values.get(self.best) != max(self.values.values()):
            raise ValueError("its best move is not the one of highest value")
        return self

    @classmethod
    def at(cls, env: GameEnv, grader: Grader, values: dict[str, float], best: str) -> Self:
        """The decision of the seat on turn in `env`."""
        record, observation = env.record(), env.observe(env.agent_selection)
        return cls(
            seed=record.seed,
            setup=dict(record.setup),
            moves=record.moves,
            view_digest=seed_of(observation),
            grader_version=grader.version,
            kind=grader.kind(observation),
            role=grader.role(observation),
            values=values,
            best=best,
            chance=_chance(env.game.wording, observation, values),
        )

    def replay(self, env: GameEnv) -> Observation:
        """Bring `env` to this position, and return the observation of the seat on turn."""
        observation = decision_at(env, self)
        if seed_of(observation) != self.view_digest:
            raise UsageError(
                f"This {env.game.name} position does not follow from its seed and moves. It was"
                " made under other rules or options: make it again."
            )
        return observation

    def mark(self, move: Move, observation: Observation, scoring: Scoring) -> Mark:
        """The mark of a named, legal move."""
        if (value := self.values.get(move.name)) is None:
            value = self._unlisted_value(move, observation, grader_of(scoring))
        return Mark(_reward(value, self.values), max(self.values[self.best] - value, 0.0))

    @property
    def random_mark(self) -> Mark:
        """The mean mark of a random move."""
        return Mark(self.chance, (1 - self.chance) * self.worst_mark.regret)

    @property
    def worst_mark(self) -> Mark:
        """That of the worst move listed, and of no move at all."""
        return Mark(0.0, self.values[self.best] - min(self.values.values()))

    @property
    def chance_of_best(self) -> float:
        """How often a random move is one of the best."""
        share = fmean(value == self.values[self.best] for value in self.values.values())
        return min(share, self.chance)

    def _unlisted_value(self, move: Move, observation: Observation, grader: Grader) -> float:
        """Value a move such as an odd bet size, in the worlds that valued the listed ones."""
        if grader.version != self.grader_version:
            raise UsageError(
                f"{move} is not among this position's values, and the grader that made those has"
                " changed since. Make the positions again."
            )
        best = next(each for each in grader.candidates(observation) if each.name == self.best)
        samples = valuing_samples(grader, observation, [replace(move, say=""), best])
        assert samples is not None  # It had a view of this observation before.
        return self.values[self.best] + float((samples[:, 0] - samples[:, 1]).mean())


def decision_at(env: GameEnv, record: GameRecord | Position) -> Observation:
    """Play a record's moves in `env`, and return the observation of the seat then on turn."""
    env.reset(record.seed, record.setup)
    for move in record.moves:
        env.step(move)
    return env.observe(env.agent_selection)


def _reward(value: float, values: dict[str, float]) -> float:
    best, worst = max(values.values()), min(values.values())
    if value >= best:
        return 1.0
    return (value - worst) / (best - worst) if value > worst else 0.0


def _chance(wording: Wording, observation: Observation, values: dict[str, float]) -> float:
    rewards = [_reward(value, values) for value in values.values()]
    if isinstance(wording, FreeformWording) and not wording.lists_every_move(observation):
        return 0.0  # Its answers are too many to list, and so to guess.
    return fmean(rewards)


def valuing_samples(grader: Grader, observation: Observation, moves: list[Move]) -> Array | None:
    """The samples that give a position its values. They play no part in choosing its best move."""
    seed = derive(seed_of(observation), "value")
    return grader.sample_values(observation, moves, seed, grader.position_effort)


def grader_of(scoring: Scoring) -> Grader:
    if scoring.grader is None:
        raise UsageError(
            f"{scoring.game.name} has no grader under these options, so it has no graded positions."
        )
    return scoring.grader
