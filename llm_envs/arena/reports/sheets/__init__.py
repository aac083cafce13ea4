"""Each kind of result as headings, tables and notes, which every format then draws alike."""

from llm_envs.arena.reports.sheets import evaluations, forecasts, rankings, scorecards
from llm_envs.arena.reports.sheets.cells import count
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable, sheets

# The modules are named because importing one registers its kind of result with `sheets`.
__all__ = [
    "Cell",
    "Sheet",
    "TextTable",
    "count",
    "evaluations",
    "forecasts",
    "rankings",
    "scorecards",
    "sheets",
]
