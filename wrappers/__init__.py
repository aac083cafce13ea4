"""Text in and text out, for language models."""

from llm_envs.core.errors import InvalidReply
from llm_envs.wrappers.dialogue import Attempt, Decision
from llm_envs.wrappers.llm_policy import LLMPolicy
from llm_envs.wrappers.parsing.reply import Reading
from llm_envs.wrappers.text import TextWrapper
from llm_envs.wrappers.trainers.self_play import self_play

__all__ = [
    "Attempt",
    "Decision",
    "InvalidReply",
    "LLMPolicy",
    "Reading",
    "TextWrapper",
    "self_play",
]
