"""A game for TRL's `GRPOTrainer`.

Each prompt holds all that its seat knows, so a game is not one long conversation. It is played to
its end, a prompt at a time as in `eval`, and one of its turns, drawn at random, is trained on with
the whole game's reward. A sequence is then never longer than a prompt and a reply.
"""

import os
from typing import Any, NamedTuple

from llm_envs.core.errors import UsageError, needs_extra
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.llm import Completion
from llm_envs.wrappers.gym.text import TextSeatEnv
from llm_envs.wrappers.trainers.episode import Episode, seat_env

with needs_extra("trl"):
    import huggingface_hub.constants
    import torch
    from datasets import Dataset
    from trl.models.utils import unwrap_model_for_generation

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
    arguments = {"invalid_penalty": 1.0, "retries": 0, **arguments}
    # TRL reports each new trainer to the Hub. That read its variable when it was imported.
    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return {
        "train_dataset": Dataset.from_dict({"prompt": prompts}),
        "rollout_func": Rollouts(game, arguments, reply_start),
        "reward_funcs": game_reward,
    }


def game_reward(game_return: list[float], **_: Any) -> list[float]:
    return game_return


class _Sample(NamedTuple):
    """One turn, as tokens."""

    prompt_ids: list[int]
    completion_ids: list[int]
    logprobs: list[float] | None = None


class Rollouts:
    """TRL's `rollout_func`: plays a game for each row, and returns one turn of each."""

    def __init__(self, game: str, arguments: dict[str, Any], reply_start: str) -> None:
        self._game, self._arguments, self._reply_start = game, arguments, reply_start
        self._envs = [seat_env(game, **arguments)]

    def __call__(self, prompts: list[list[dict[str, str]]], trainer: Any) -> dict[str, Any]:
        while len(self._envs) < len(prompts):
            self._envs.append(seat_env(self._game, **self._arguments))
        episodes = list(map(_deal, self._envs, (int(chat[0]["content"]) for chat in prompts)))
        turns: dict[Episode, list[_Sample]] = {episode: [] for episode in episodes}
        while waiting := [episode for episode in episodes if not episode.over]:
            for episode, sample in zip(waiting, self._take_turns(waiting, trainer), strict=True):
                turns[episode].append(sample)
        drawn = [
            samples[derive(trainer.state.global_step, "turn", row) % len(samples)]
            for row, samples in enumerate(turns.values())
        ]
        prompt_ids, completion_ids, logprobs = map(list, zip(*drawn, strict=True))
        return {
            "prompt_ids": prompt_ids,
            "completion_ids": completion_ids,
            "logprobs": None if logprobs[0] is None else logprobs,
            "game_return": [episode.reward for episode in episodes],
            "game_truncated": [episode.truncated for episode in episodes],
        }

    def _take_turns(self, episodes: list[Episode], trainer: Any) -> list[_Sample]:
        tokenizer = trainer.processing_class
        chats = tokenizer.apply_chat_template(
            [episode.messages for episode in episodes],
            add_generation_prompt=True,
            return_dict=True,
            **(trainer.args.chat_template_kwargs or {}),
        )
        start = tokenizer.encode(self._reply_start, add_special_tokens=False)
        samples = _generate([ids + start for ids in chats["input_ids"]], trainer)
        for episode, (_, ids, _) in zip(episodes, samples, strict=True):
            text = self._reply_start + tokenizer.decode(ids, skip_special_tokens=True)
            episode.hear(
                Completion(text, "complete" if ids[-1] in trainer.eos_token_ids else "cut_off")
            )
        return samples


def _deal(env: TextSeatEnv, seed: int) -> Episode:
    """The first game from `seed` in which the model has a turn. The others teach nothing."""
    for attempt in range(_MOST_REDEALS):
        episode = Episode(env, derive(seed, attempt) if attempt else seed)
        if not episode.over:
            return episode
    raise UsageError(f"In {_MOST_REDEALS:,} games against these opponents, the model had no turn.")


def _generate(prompts: list[list[int]], trainer: Any) -> list[_Sample]:
    """A completion of each prompt, sampled with the trainer's settings."""
    if trainer.args.use_vllm:
        _, completions, ranked, *_ = trainer.vllm_generation.generate(prompts, None, 1)
        logprobs = ([top[0] for top in tokens] for tokens in ranked)
        return list(map(_Sample, prompts, completions, logprobs))
    batch = trainer.processing_class.pad(
        {"input_ids": prompts}, padding_side="left", return_tensors="pt"
    ).to(trainer.accelerator.device)
    unwrapped = unwrap_model_for_generation(
        trainer.model_wrapped, trainer.accelerator, generation_kwargs=trainer.generation_kwargs
    )
    with unwrapped as model, torch.no_grad():
        written = model.generate(**batch, generation_config=trainer.generation_config)
    samples = []
    for prompt, ids in zip(
        prompts, written[:, batch["input_ids"].shape[1] :].tolist(), strict=True
    ):
        ends = (place + 1 for place, token in enumerate(ids) if token in trainer.eos_token_ids)
        samples.append(_Sample(prompt, ids[: next(ends, None)]))
    return samples
