"""The styles that reason, by the fields of `heuristics.Temperament`."""

from typing import Any

from llm_envs.baselines.secret_hitler.habits import Habit

_BAYES: dict[str, Any] = {
    "habits": (
        Habit((1, 1, 1), (1, 1, 1), 0.75, 0.2, 0),
        Habit((0.25, 0.85, 1), (0.1, 0.2, 1), 0, 0, 0),
    ),
    "sharpness": 40,
    "chancellor": (0.8, 0.65),
    "hitler": 1.5,
    "delay": (-0.07, 0),
    "chaos": (1.1, 1.4),
    "patience": 0.4,
    "sure": 0.55,
    "executes_fascist": 0.5,
    "backs_team": (-2, 0.15),
    "blocks_liberals": (-2, 0.5),
    "hitler_says_ja": -0.4,
    "nominates_team": (0, 0.1),
    "nominates_hitler": 0.75,
    "pretends": 1,
    "slander": -0.15,
}
"""Tuned as one seat among `partisan` players. As a Fascist it talks against its team, and until
Hitler's zone votes against it too."""

# These chances are rounded from 149 games played on secrethitler.io.
_AS_PEOPLE_DO = Habit((0.6, 0.85, 0.85), (0.35, 0.55, 0.95), 0.3, 0.5, 0)

_PARTISAN: dict[str, Any] = {
    "habits": (
        Habit((0.8, 0.9, 1), (0.35, 0.55, 1), 0.3, 0.5, 0),
        Habit((0.4, 0.8, 1), (0.3, 0.4, 1), 0.1, 0.2, 0),
    ),
    "sharpness": 6,
    "chancellor": (0.75, 0.6),
    "hitler": 1.7,
    "delay": (0.06, 0.1),
    "chaos": (1.25, 1.55),
    "patience": 0.7,
    "sure": 0.7,
    "executes_fascist": 0.6,
    "backs_team": (0.4, 0.6),
    "blocks_liberals": (0.4, 0.6),
    "hitler_says_ja": 0,
    "nominates_team": (0.2, 0.2),
    "nominates_hitler": 0.5,
    "pretends": 1,
    "slander": 0.2,
}
"""Infers as `bayes` does, but chooses loosely, and as a Fascist visibly favours its team."""

_CARELESS = _PARTISAN | {
    "habits": (_AS_PEOPLE_DO, _AS_PEOPLE_DO, 0.25),
    "sharpness": 12,
    "patience": 0.3,
    "backs_team": (0.15, 0.3),
    "blocks_liberals": (0.15, 0.3),
}
"""Counts points against each seat in place of inference, and plays cards as people do."""

_OPEN = _BAYES | {
    "habits": (Habit(), Habit()),
    "chaos": (1.1, 1.3),
    "delay": (0.1, 0.1),
    "hitler": 2.5,
    "patience": 0,
    "backs_team": (5, 5),
    "blocks_liberals": (5, 5),
    "nominates_team": (3, 3),
    "nominates_hitler": 9,
    "pretends": -1,
    "slander": 0,
    "hitler_says_ja": 0,
}
"""`bayes` among players who vote at random, where it pays neither to wait nor to pretend."""

TEMPERAMENTS = _BAYES, _CARELESS, _PARTISAN, _OPEN
"""In the order of the styles' numbers."""
