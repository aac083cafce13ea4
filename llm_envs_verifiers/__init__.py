"""The verifiers adapter under a top-level name, as verifiers imports a taskset by no other."""

from llm_envs.wrappers.trainers.verifiers import GameEnvironment, GameHarness, GameTaskset

__all__ = ["GameEnvironment", "GameHarness", "GameTaskset"]
