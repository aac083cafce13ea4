"""Playing matches, storing them, and saying what the results show."""

from llm_envs.arena.analysis.leaderboard import (
    Board,
    Leaderboard,
    Standing,
    Tournament,
    leaderboard,
)
from llm_envs.arena.analysis.results import Evaluation, PlayerResult, Scorecard
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.evaluation import evaluate, evaluate_all
from llm_envs.arena.execution import load_run
from llm_envs.arena.reports.commentary import play
from llm_envs.arena.reports.exporting import export
from llm_envs.arena.reports.page import report
from llm_envs.arena.resuming import resume
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.tournaments import read_tournament, tournament

__all__ = [
    "Board",
    "Estimate",
    "Evaluation",
    "Leaderboard",
    "PlayerResult",
    "Scorecard",
    "Standing",
    "Store",
    "StoredGame",
    "Tournament",
    "evaluate",
    "evaluate_all",
    "export",
    "leaderboard",
    "load_run",
    "play",
    "read_tournament",
    "report",
    "resume",
    "tournament",
]
