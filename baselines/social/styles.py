"""The players that a social game's play-outs know, as one compiled `choose`."""

from collections.abc import Callable
from math import comb
from typing import Any

from llm_envs.baselines.social.policies import BayesPolicy, RulePolicy
from llm_envs.baselines.uniform import Last, Random
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, pick, uniform
from llm_envs.core.grading import UNKNOWN
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines
from llm_envs.core.types import Array, Mask

RANDOM, LAST, LOYAL, BAYES, CARELESS = range(5)
"""From BAYES on, a style is `bayes` with some habits. CARELESS hides little, and often slips."""
LOOSE = CARELESS + 1
"""Infers as `bayes` does, and does not always choose the same move from the same view."""


def joined(loyal: Callable[..., int], bayes: Callable[..., int]) -> Callable[..., int]:
    """The `choose` of `PlayOuts`. Its tables are the habits of each style from BAYES on."""

    @compiled
    def choose(style: int, view: Array, mask: Mask, stream: Stream, habits: Any) -> int:
        if style == LOYAL:
            return loyal(view, mask, stream)
        if style == LAST:
            action = len(mask) - 1
            while not mask[action]:
                action -= 1
            return action
        if style == RANDOM or uniform(stream) < habits[style - BAYES].slips:
            return pick(stream, mask)
        return bayes(view, mask, habits[style - BAYES], stream)

    return choose


def posterior_work(players: int, minority: int, talk: int) -> float:
    """What the time of a `bayes` play-out is proportional to: sets, times seats, times moves."""
    return comb(players, minority) * players**2 * (1 + talk) / 2


def style_of(policy: Policy) -> int:
    """The style of a built-in baseline. A subclass may play otherwise, so it is UNKNOWN."""
    if type(policy) in baselines(policy.game.name).values():
        if isinstance(policy, BayesPolicy):
            return policy.style
        for kind, style in ((Random, RANDOM), (Last, LAST), (RulePolicy, LOYAL)):
            if isinstance(policy, kind):
                return style
    return UNKNOWN
