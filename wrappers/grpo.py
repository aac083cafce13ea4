"""A game for TRL's `GRPOTrainer`.

Each prompt holds all that its seat knows, so a game is not one long conversation. It is played to
its end, a prompt at a time as in `eval`, and one of its turns, drawn at random, is trained on with
the whole game's reward. A sequence is then never longer than a prompt and a reply.
"""

from dataclasses import dataclass, field
from typing import Any

from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.registry import scoring_class
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.llm import Completion
from llm_envs.wrappers.gym.text import TextSeatEnv

with needs_extra("trl"):
    import trl  # noqa: F401
    from datasets import Dataset

MAX_DEALS = 1_000_000
_MOST_REDEALS = 1000


def grpo_arguments(
    game: str, *, deals: int = 10_000, seed: int = 0, reply_start: str = "", **arguments: Any
) -> dict[str, Any]:
    """Keywords for `GRPOTrainer`.

    Every reply is made to begin with `reply_start`, which keeps a small model to the format. The
    further arguments are those of `TextSeatEnv`, but an invalid reply costs 1 by default.
    """
    if not isinstance(deals, int) or not 1 <= deals <= MAX_DEALS:
        raise UsageError(f"deals is from 1 to {MAX_DEALS:,}, not {deals!r}.")
    first = derive(checked_seed(seed), "grpo")
    # A rollout is told only its row's prompt, so that is the seed which the group shares.
    prompts = [[{"role": "user", "content": str(first + at)}] for at in range(deals)]
    arguments = {"invalid_penalty": 1.0, **scoring_class(game).eval_options, **arguments}
    return {
        "train_dataset": Dataset.from_dict({"prompt": prompts}),
        "rollout_func": Rollouts(game, arguments, reply_start),
        "reward_funcs": game_reward,
    }


def game_reward(game_return: list[float], **_: Any) -> list[float]:
    return game_return


@dataclass
class _Episode:
    """A game in progress, with each turn's prompt tokens, reply tokens and log-probabilities."""

    env: TextSeatEnv
    prompt: str
    reward: float = 0.0
    terminated: bool = False
    truncated: bool = False
    turns: list[tuple[list[int], list[int], list[float] | None]] = field(default_factory=list)


class Rollouts:
    """TRL's `rollout_func`: plays a game for each row, and returns one turn of each."""

    def __init__(self, game: str, arguments: dict[str, Any], reply_start: str) -> None:
        self._game, self._arguments, self._reply_start = game, arguments, reply_start
        self._envs = [TextSeatEnv(game, **arguments)]

    def __call__(self, prompts: list[list[dict[str, str]]], trainer: Any) -> dict[str, Any]:
        while len(self._envs) < len(prompts):
            self._envs.append(TextSeatEnv(self._game, **self._arguments))
        episodes = list(map(_deal, self._envs, (int(chat[0]["content"]) for chat in prompts)))
        while waiting := [each for each in episodes if not (each.terminated or each.truncated)]:
            _take_turns(waiting, trainer, self._reply_start)
        turns = [
            episode.turns[derive(trainer.state.global_step, "turn", row) % len(episode.turns)]
            for row, episode in enumerate(episodes)
        ]
        prompt_ids, completion_ids, logprobs = map(list, zip(*turns, strict=True))
        return {
            "prompt_ids": prompt_ids,
            "completion_ids": completion_ids,
            "logprobs": None if logprobs[0] is None else logprobs,
            "game_return": [episode.reward for episode in episodes],
            "game_truncated": [episode.truncated for episode in episodes],
        }


def _deal(env: TextSeatEnv, seed: int) -> _Episode:
    """The first game from `seed` in which the model has a turn. The others teach nothing."""
    for attempt in range(_MOST_REDEALS):
        prompt, info = env.reset(seed=derive(seed, attempt) if attempt else seed)
        if info["legal_moves"]:
            return _Episode(env, prompt)
    raise UsageError(f"In {_MOST_REDEALS:,} games against these opponents, the model had no turn.")


def _take_turns(episodes: list[_Episode], trainer: Any, reply_start: str) -> None:
    tokenizer = trainer.processing_class
    # TRL has no public way for a rollout to use its chat template and its generation backend.
    prompt_ids, _ = trainer._tokenize_prompts(
        [episode.env.messages(episode.prompt) for episode in episodes]
    )
    start = tokenizer.encode(reply_start, add_special_tokens=False)
    prompt_ids = [ids + start for ids in prompt_ids]
    completions, logprobs, _ = trainer._generate_single_turn(prompt_ids, None, 1)
    replies = tokenizer.batch_decode(completions, skip_special_tokens=True)
    for row, episode in enumerate(episodes):
        episode.turns.append((prompt_ids[row], completions[row], logprobs and logprobs[row]))
        cut_off = completions[row][-1] not in trainer.eos_token_ids
        reply = Completion(reply_start + replies[row], "cut_off" if cut_off else "complete")
        episode.prompt, reward, episode.terminated, episode.truncated, _ = episode.env.step(reply)
        episode.reward += reward
