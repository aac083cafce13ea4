"""Reward functions for trainers. They read a reply just as the env does."""

from collections.abc import Mapping, Sequence
from typing import Any

from llm_envs.core.errors import InvalidReply, UsageError
from llm_envs.games.web_of_lies import parse
from llm_envs.games.web_of_lies.logic import canonical
from llm_envs.wrappers.parsing.declaration import declared
from llm_envs.wrappers.parsing.json_reply import Turn
from llm_envs.wrappers.parsing.parts import Parts

Completion = str | Sequence[Mapping[str, Any]]


def reward(reply: str, answer: str, question: str = "") -> float:
    """1.0 if the reply gives just the answers of a key such as "yes, no" or "是, 否", else 0.0.

    With the puzzle's text as `question`, answers given by name are matched by name.
    """
    key = parse.read_key(answer)
    if not key:
        raise UsageError(f"A key is a list such as 'yes, no, unknown', not {answer[:200]!r}.")
    try:
        text = Parts(reply, Turn(parse.details)).text
        return float(
            declared(text, parse.find(text, len(key), question)).names[0] == canonical(key)
        )
    except InvalidReply:
        return 0.0


def rewards(
    completions: Sequence[Completion],
    answer: Sequence[str],
    question: Sequence[str] | None = None,
    **_: Any,
) -> list[float]:
    """`reward` in the form that TRL calls: texts or chats, and the dataset's columns by name."""
    replies = (each if isinstance(each, str) else each[-1]["content"] for each in completions)
    rows = zip(replies, answer, question or [""] * len(answer), strict=True)
    return [reward(reply or "", key, puzzle) for reply, key, puzzle in rows]
