"""An Inspect task for each game: `inspect eval llm_envs/GAME`."""

from asyncio import to_thread
from typing import Any

from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.registry import built_in_games, scoring_class
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.llm import Completion
from llm_envs.wrappers.dialogue import RETRIES
from llm_envs.wrappers.gym.text import TextSeatEnv

with needs_extra("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import (
        ChatMessageAssistant,
        ChatMessageSystem,
        ChatMessageUser,
        ModelOutput,
    )
    from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.util import registry_info

MAX_GAMES = 1_000_000
_MESSAGE_TYPES = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}


def game_task(game: str, games: int = 20, seed: int = 0, **arguments: Any) -> Task:
    """An Inspect task in which each sample is one game.

    The further arguments are those of `TextSeatEnv`, and are by default as in `llm-envs eval`.
    """
    if not isinstance(games, int) or not 1 <= games <= MAX_GAMES:
        raise UsageError(f"games is from 1 to {MAX_GAMES:,}, not {games!r}.")
    scoring = scoring_class(game)
    arguments = {"retries": RETRIES, **scoring.eval_options, **arguments}
    rules = TextSeatEnv(game, **arguments).game
    # Seeds in a row take the seats in turn, and go through a data set without repeating.
    first = derive(checked_seed(seed), "inspect")
    samples = [
        Sample(f"Game {number + 1}", id=number + 1, metadata={"seed": str(first + number)})
        for number in range(min(games, scoring(rules).most_deals or games))
    ]
    return Task(samples, solver=play(game, arguments), scorer=game_result())


@solver
def play(game: str, arguments: dict[str, Any]) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = TextSeatEnv(game, **arguments)
        try:
            return await _play_sample(env, state, generate)
        finally:
            await to_thread(env.close)

    return solve


async def _play_sample(env: TextSeatEnv, state: TaskState, generate: Generate) -> TaskState:
    # The env runs in a thread, since an opponent may be a model.
    prompt, info = await to_thread(env.reset, seed=int(state.metadata["seed"]))
    total, moves, fallbacks = 0.0, 0, 0
    terminated = truncated = False
    while not (terminated or truncated):
        reply = Completion("")
        if info["legal_moves"]:
            state.messages = [
                _MESSAGE_TYPES[message["role"]](content=message["content"])
                for message in env.messages(prompt)
            ]
            state = await generate(state)
            reply = _as_completion(state.output)
        prompt, reward, terminated, truncated, info = await to_thread(env.step, reply)
        total += reward
        moves += "move" in info
        fallbacks += info["fallback"]
    state.store.set("result", {"reward": total, "invalid_rate": fallbacks / max(moves, 1)})
    state.store.set("truncated", truncated)
    return state


def _as_completion(output: ModelOutput) -> Completion:
    if output.empty:
        return Completion("")
    parts = output.message.content_list
    if output.stop_reason == "content_filter" or any(
        part.type == "text" and part.refusal for part in parts
    ):
        return Completion(output.completion, "refused")
    cut_off = output.stop_reason in ("max_tokens", "model_length")
    return Completion(output.completion, "cut_off" if cut_off else "complete")


@scorer(metrics={"reward": [mean(), stderr()], "invalid_rate": [mean()]})
def game_result() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if (result := state.store.get("result")) is None:
            raise UsageError("A limit stopped this game before its end, so it has no score.")
        return Score(value=result, metadata={"truncated": state.store.get("truncated")})

    return score


def _register(game: str) -> None:
    def named(games: int = 20, seed: int = 0, **arguments: Any) -> Task:
        return game_task(game, games, seed, **arguments)

    # Inspect adds the package's name itself, except when it is run from within a clone.
    full_name = f"llm_envs/{game}"
    if registry_info(task(name=game)(named)).name != full_name:
        task(name=full_name)(named)


for _game in built_in_games():
    _register(_game)
