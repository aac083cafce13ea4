"""An Inspect task for each game: `inspect eval llm_envs/GAME`."""

from contextlib import closing
from typing import Any

from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.registry import built_in_games
from llm_envs.llm import Completion
from llm_envs.wrappers.trainers.episode import Episode, deal_seeds, seat_env

with needs_extra("inspect"):
    from anyio import CancelScope
    from anyio.to_thread import run_sync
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
    from inspect_ai.util import LimitExceededError, registry_info, sample_limits

_MESSAGE_TYPES = {
    "system": ChatMessageSystem,
    "user": ChatMessageUser,
    "assistant": ChatMessageAssistant,
}


def game_task(game: str, games: int = 20, seed: int = 0, **arguments: Any) -> Task:
    """An Inspect task in which each sample is one game.

    The further arguments are those of `TextSeatEnv`, and are by default as in `llm-envs eval`.
    """
    with closing(seat_env(game, **arguments)) as env:
        seeds = deal_seeds(env, games, seed, "inspect")
    samples = [
        Sample(f"Game {number}", id=number, metadata={"seed": str(deal)})
        for number, deal in enumerate(seeds, 1)
    ]
    return Task(samples, solver=play(game, arguments), scorer=game_result())


@solver
def play(game: str, arguments: dict[str, Any]) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = seat_env(game, **arguments)
        try:
            # The env runs in a thread, since an opponent may be a model.
            with CancelScope(shield=True):
                episode = await run_sync(Episode, env, int(state.metadata["seed"]))
            return await _play_sample(episode, state, generate)
        finally:
            with CancelScope(shield=True):
                await run_sync(env.close)

    return solve


async def _play_sample(episode: Episode, state: TaskState, generate: Generate) -> TaskState:
    try:
        while not episode.over:
            state.messages = [
                _MESSAGE_TYPES[message["role"]](content=message["content"])
                for message in episode.messages
            ]
            state = await generate(state)
            await run_sync(episode.hear, _as_completion(state.output))
    except BaseException as error:
        if isinstance(error, LimitExceededError) or _is_out_of_time():
            with CancelScope(shield=True):
                await run_sync(episode.finish_without_model)
        raise
    finally:
        if episode.over:
            state.store.set(
                "result", {"reward": episode.reward, "invalid_rate": episode.invalid_rate}
            )
            state.store.set("truncated", episode.truncated)
    return state


def _is_out_of_time() -> bool:
    """Whether a limit on time was met. Inspect then cancels the sample, as it does on Ctrl-C."""
    limits = sample_limits()
    return any(each.limit and each.usage >= each.limit for each in (limits.time, limits.working))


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
            raise UsageError("This game was stopped before its end, so it has no score.")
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
