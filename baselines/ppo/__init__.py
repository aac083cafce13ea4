"""PPO. Trained players need only NumPy; `llm_envs.baselines.ppo.training` needs the `rl` extra."""

from llm_envs.baselines.ppo.player import is_checkpoint, load_checkpoint

__all__ = ["is_checkpoint", "load_checkpoint"]
