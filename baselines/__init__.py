"""Reference players for each game, and the graders and metrics made from them."""

from llm_envs.core.errors import UsageError, unknown
from llm_envs.core.game import HasGame
from llm_envs.core.policy import Policy
from llm_envs.core.registry import baselines

__all__ = ["make_policy"]


def make_policy(name: str, env: HasGame, seed: int | None = None) -> Policy:
    """The baseline `name` for an env or a batch, of which it reads only the game and options."""
    policies = baselines(env.game.name)
    if name not in policies:
        raise UsageError(unknown(f"{env.game.name} baseline", name, policies))
    return policies[name](env.game, seed)
