"""Random games, and all that they show, in forms that a test can compare."""

import hashlib
import random
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import llm_envs
from llm_envs.core.env import GameEnv
from llm_envs.core.events import SPECTATOR
from llm_envs.core.moves import GameRecord
from llm_envs.core.types import Observation
from llm_envs.wrappers import TextWrapper


def over(env: GameEnv) -> bool:
    return env.over


def random_action(env: GameEnv, rng: random.Random) -> int:
    return int(rng.choice(np.flatnonzero(env.observe(env.agent_selection)["action_mask"]).tolist()))


def random_game(env: GameEnv, seed: int) -> Iterator[int]:
    """Deal, then yield each random action just before it is played."""
    env.reset(seed=seed)
    rng = random.Random(seed)
    while not over(env):
        action = random_action(env, rng)
        yield action
        env.step(action)


def stops(env: GameEnv, games: int, rng: random.Random) -> Iterator[int]:
    """Leave `env` at a random point of each of some random games, and yield each seat in turn."""
    for seed in range(games):
        stop = rng.randint(0, len(list(random_game(env, seed))))
        for played, _ in enumerate(random_game(env, seed)):
            if played == stop:
                break
        yield seed % env.game.seats


def rest_of(env: GameEnv, seed: int) -> list[Any]:
    """Play a game to its end at random. Gives every state on the way, and the rewards."""
    rng, states = random.Random(seed), [env.state().tobytes()]
    while not env.over:
        env.step(random_action(env, rng))
        states.append(env.state().tobytes())
    return [states, env.rewards]


def numbers(observation: Observation) -> tuple[bytes, bytes]:
    return observation["observation"].tobytes(), observation["action_mask"].tobytes()


def replay(record: GameRecord) -> Iterator[GameEnv]:
    """The same env after the deal and after each move."""
    env = llm_envs.make(record.game, render_mode="ansi", **record.options)
    env.reset(seed=record.seed, options=record.setup)
    yield env
    for move in record.moves:
        env.step(move)
        yield env


def seen_by(env: GameEnv, agent: str) -> dict[str, Any]:
    """All that the env gives one agent, in a form that compares."""
    observation = env.observe(agent)
    return {
        "text": observation["text"],
        "view": observation["observation"].tobytes(),
        "mask": observation["action_mask"].tobytes(),
        "reward": env.rewards[agent],
        "info": repr(env.infos[agent]),
        "events": env.events(agent),
        "render": env.render_mode and env.render(),
    }


def pictures(env: GameEnv, seat: int) -> list[str | None]:
    """What a seat is shown, which includes what everybody is."""
    return [env.svg(seat), env.svg(SPECTATOR)]


def everything(env: GameEnv) -> list[Any]:
    return [env.agent_selection, *(seen_by(env, agent) for agent in env.agents)]


def fingerprint(game: str, options: Mapping[str, Any]) -> str:
    env = llm_envs.make(game, **options)
    states = [everything(env) for _ in random_game(env, 5)]
    return hashlib.sha256(repr([states, env.all_events()]).encode()).hexdigest()


def playthrough(env: GameEnv) -> str:
    """A random game: every event, and the prompts at its start, middle and end."""
    wrapped = TextWrapper(env)
    moves = len(list(random_game(env, 0)))
    parts = [f"# Instructions\n{wrapped.instructions}"]
    for played, _ in enumerate(random_game(env, 0)):
        if played in (0, moves // 2, moves - 1):
            observation = wrapped.observe(env.agent_selection)
            view = hashlib.sha256(observation["observation"].tobytes()).hexdigest()[:8]
            turn = observation["text"].removeprefix(wrapped.instructions).strip()
            parts.append(f"# Move {played + 1}, {env.agent_selection}, numeric view {view}\n{turn}")
    public = env.events()
    lines = (
        ("" if each in public else "[private] ") + env.narrate(each) for each in env.all_events()
    )
    parts += [
        "# Events\n" + "\n".join(lines),
        f"# Render\n{env.render()}",
        f"# Rewards\n{env.rewards}",
    ]
    return "\n\n".join(parts) + "\n"
