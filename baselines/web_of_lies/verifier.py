"""Reward functions for trainers. They read a reply just as the env does."""

from collections.abc import Mapping, Sequence
from typing import Any

from llm_envs.core.errors import InvalidReply, UsageError
from llm_envs.games.web_of_lies.answers import find_answers, read_key
from llm_envs.wrappers.parsing.reply import split_freeform

Completion = str | Sequence[Mapping[str, Any]]


def reward(reply: str, answer: str) -> float:
    """1.0 if the reply gives just the answers of a key such as "yes, no" or "是, 否", else 0.0."""
    key = read_key(answer)
    if not key:
        raise UsageError(f"A key is a list such as 'yes, no, unknown', not {answer[:200]!r}.")
    try:
        text, _ = split_freeform(reply)
    except InvalidReply:
        return 0.0
    return float(find_answers(text, len(key)) == key)


def rewards(completions: Sequence[Completion], answer: Sequence[str], **_: Any) -> list[float]:
    """`reward` in the form that TRL calls: texts or chats, and the dataset's columns by name."""
    replies = (each if isinstance(each, str) else each[-1]["content"] for each in completions)
    return [reward(reply or "", key) for reply, key in zip(replies, answer, strict=True)]
