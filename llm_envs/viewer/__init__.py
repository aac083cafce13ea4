"""The web viewer: a dashboard, replays, and live games."""

from llm_envs.viewer.saving import save_replay
from llm_envs.viewer.serving import serve, view

__all__ = ["save_replay", "serve", "view"]
