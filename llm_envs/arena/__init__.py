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
from llm_envs.arena.api import evaluate, exploit, load_run, play, tournament
from llm_envs.arena.continuing import extend, resume
from llm_envs.arena.plan.run_files import read_study, read_tournament
from llm_envs.arena.reports.exporting import export
from llm_envs.arena.reports.publishing import figure_names, report
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.replay import StoredGame
from llm_envs.arena.studying import evaluate_all, forecast, study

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
    "extend",
    "figure_names",
    "forecast",
    "join",
    "leaderboard",
    "load_run",
    "play",
    "read_study",
    "read_tournament",
    "report",
    "resume",
    "study",
    "tournament",
]
