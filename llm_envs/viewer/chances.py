"""Each seat's chances over the moves of a finished game, as far as one view can tell them."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from llm_envs.baselines.forecasting import BatchForecaster
from llm_envs.core.events import agent_name
from llm_envs.core.grading import Forecaster
from llm_envs.core.registry import baselines
from llm_envs.core.scoring import WIN_RATE, Scoring
from llm_envs.core.teams import TeamScoring
from llm_envs.core.types import Array
from llm_envs.viewer.recording import Json, Recording

CPU_SECONDS = 2.0
_MOST_POSITIONS, _FEWEST_POSITIONS = 128, 3
_FEWEST_GAMES, _MOST_GAMES = 64, 1024
_TRIAL_GAMES = 8
_SEED = 0
"""All positions share it, so that the line moves with the game more than with the draw."""


class _Position(NamedTuple):
    step: int
    earned: Array
    imagine: Callable[[int, int], Array]
    """For a count and a seed, the rewards still to come in so many games."""


def chances(recording: Recording, reader: int | None) -> Json | None:
    """A line for each seat or side. A seat's view has its own alone, reckoned at its own turns."""
    scoring, seats = recording.scoring, range(len(recording.players))
    forecaster = _forecaster(scoring)
    positions = _positions(recording, reader, forecaster) if forecaster else []
    if not (forecaster and positions):
        return None
    is_chance = forecaster.gives_chances or scoring.metrics[0].name == WIN_RATE.name

    def value(rewards: Array) -> Array:
        mean: Array = np.mean(rewards > 0 if is_chance else rewards, axis=0)
        return mean

    games = 0 if forecaster.gives_chances else _affordable_games(positions)
    values, deadline = {}, 0.0
    for step, earned, imagine in _coarse_to_fine(positions):
        rows = imagine(games, _SEED)
        values[step] = rows.mean(axis=0) if forecaster.gives_chances else value(earned + rows)
        # Counted from the first position, which may have had to compile.
        deadline = deadline or time.thread_time() + CPU_SECONDS
        if len(values) >= _FEWEST_POSITIONS and time.thread_time() > deadline:
            break
    if recording.rewards is not None:
        values[len(recording.frames) - 1] = value(np.array([recording.rewards]))

    if reader is None and isinstance(scoring, TeamScoring):
        parts = scoring.parts(next(recording.replayed()))
        sides = {side: [n for n in seats if parts[n].side == side] for side in scoring.sides[::-1]}
    else:
        sides = {agent_name(seat): [seat] for seat in seats if reader in (None, seat)}
    steps = sorted(values)
    lines = [
        {"name": name, "seats": own, "values": [round(values[n][own[0]].item(), 4) for n in steps]}
        for name, own in sides.items()
    ]
    return {"is_chance": is_chance, "games": games, "steps": steps, "lines": lines}


def _forecaster(scoring: Scoring) -> Forecaster | None:
    if scoring.grader and (own := scoring.grader.forecaster()):
        return own
    # The usual opponent is the quicker, but `random` says little of a position.
    name = scoring.strongest if scoring.opponent == "random" else scoring.opponent
    policy = baselines(scoring.game.name)[name]
    return BatchForecaster(scoring.game, policy) if policy.reads == "numeric" else None


def _positions(recording: Recording, reader: int | None, forecaster: Forecaster) -> list[_Position]:
    """Those from which the game is imagined onwards, evenly spread."""
    turns = [
        step for step, following in enumerate(recording.frames[1:]) if following.is_open_to(reader)
    ]
    if len(turns) < 2:
        return []
    chosen = {turns[n] for n in np.linspace(0, len(turns) - 1, _MOST_POSITIONS).round().astype(int)}
    positions, earned = [], np.zeros(len(recording.players))
    for step, env in enumerate(recording.replayed()):
        earned = earned + list(env.rewards.values())
        if step in chosen:
            imagine = (
                partial(forecaster.from_state, env.snapshot())
                if reader is None
                else partial(forecaster.from_observation, env.observe(agent_name(reader)))
            )
            positions.append(_Position(step, earned, imagine))
    return positions


def _affordable_games(positions: Sequence[_Position]) -> int:
    """How many games may be imagined at each position, by the time that a few take."""
    imagine = positions[len(positions) // 2].imagine
    imagine(1, _SEED)  # This may have to compile.
    games = _TRIAL_GAMES
    while games < _MOST_GAMES:
        started = time.thread_time()
        imagine(games, _SEED)
        if 2 * (time.thread_time() - started) * len(positions) > CPU_SECONDS:
            break
        games *= 2
    return max(games, _FEWEST_GAMES)


def _coarse_to_fine(positions: Sequence[_Position]) -> list[_Position]:
    """An order in which the first few, however many, cover the whole game."""
    last = len(positions) - 1
    order = sorted(range(1, last), key=lambda index: (-(index & -index), f"{index:b}"[::-1]))
    return [positions[index] for index in (0, last, *order)]
