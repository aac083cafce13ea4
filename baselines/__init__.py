"""Reference players for each game, and the graders and metrics made from them."""

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import HasGame
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines, scoring_class
from llm_envs.core.scoring import Scoring

__all__ = ["make_policy", "make_scoring"]


def make_policy(name: str, env: HasGame, seed: int | None = None) -> Policy:
    """The baseline `name` for an env or a batch, of which it reads only the game and options."""
    policies = baselines(env.game.name)
    if name not in policies:
        raise UsageError(unknown(f"{env.game.name} baseline", name, policies))
    return policies[name](env.game, seed)


def make_scoring(env: HasGame) -> Scoring:
    """How the env's game is measured, with the `hints` for its picture."""
    return scoring_class(env.game.name)(env.game)
