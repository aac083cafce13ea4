"""A study's scores as numbers, for the page to chart."""

from dataclasses import asdict

from llm_envs.arena.analysis.results import SCORE, PlayerResult, Scorecard
from llm_envs.viewer.recording import Json


def scorecard_chart(scorecard: Scorecard) -> Json:
    """The players are best first, and each task's scores are in their order."""
    ranked = scorecard.ranked
    players = [
        {"name": each.name, "own_play": each.own_play, "score": _score(each)} for each in ranked
    ]
    tasks = [
        {
            "name": task.section.task,
            "game": task.section.game,
            "has_positions": bool(task.section.positions),
            "scores": [_score(task[each.name]) if task.players else None for each in ranked],
        }
        for task in scorecard.tasks
    ]
    return {"run": scorecard.run, "players": players, "tasks": tasks}


def _score(player: PlayerResult) -> Json | None:
    score = player.metrics.get(SCORE.name)
    return asdict(score) if score else None
