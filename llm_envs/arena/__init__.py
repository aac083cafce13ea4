"""Playing matches, storing them, and saying what the results show."""

from llm_envs.arena.analysis.comparisons import Comparison, compare
from llm_envs.arena.analysis.differences import Difference
from llm_envs.arena.analysis.joining import join
from llm_envs.arena.analysis.leaderboard import (
    Leaderboard,
    Ranking,
    Standing,
    Tournament,
    leaderboard,
)
from llm_envs.arena.analysis.results import Evaluation, PlayerResult, Scorecard
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.api import evaluate, evaluate_all, exploit, load_run, play, resume, tournament
from llm_envs.arena.plan.tournaments import read_tournament
from llm_envs.arena.reports.exporting import export
from llm_envs.arena.reports.publishing import figure_names, report
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.replay import StoredGame

__all__ = [
    "Comparison",
    "Difference",
    "Estimate",
    "Evaluation",
    "Leaderboard",
    "PlayerResult",
    "Ranking",
    "Scorecard",
    "Standing",
    "Store",
    "StoredGame",
    "Tournament",
    "compare",
    "evaluate",
    "evaluate_all",
    "exploit",
    "export",
    "figure_names",
    "join",
    "leaderboard",
    "load_run",
    "play",
    "read_tournament",
    "report",
    "resume",
    "tournament",
]
