"""A run's graded positions, each with every player's answer."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Literal

import duckdb
from pydantic import Field

from llm_envs.arena.plan.plan import Plan, Section
from llm_envs.arena.plan.planning import stored_scoring
from llm_envs.arena.store.database import as_dicts
from llm_envs.arena.store.folder import RunFolder
from llm_envs.arena.store.positions import read_positions
from llm_envs.arena.store.reader import Store
from llm_envs.arena.store.schema import stored_completion
from llm_envs.core.env import GameEnv
from llm_envs.core.settings import Settings
from llm_envs.positions.position import grader_of
from llm_envs.viewer.catalogue import PAGE, NotFound
from llm_envs.viewer.marking import mark_moves
from llm_envs.viewer.recording import Json

_MEASURED = "FILTER (list_contains($measured::VARCHAR[], players[1]))"
_ORDERS = {
    "number": "deal",
    "hardest": f"avg(rewards[1]) {_MEASURED}, deal",
    "disputed": f"var_pop(rewards[1]) {_MEASURED} DESC, deal",
}


class PositionQuery(Settings):
    task: str = ""
    """By default, the run's first task of positions."""
    order: Literal["number", "hardest", "disputed"] = "number"
    page: int = Field(1, ge=1, le=10**7)
    number: int = Field(0, ge=0, le=10**9)


def position_list(folder: RunFolder, wanted: PositionQuery) -> Json:
    """A page of the positions that have been answered."""
    index, section = _task(folder.plan, wanted.task)
    rows = f"FROM stored_games WHERE section = {index} AND question IS NOT NULL"
    listing = (
        "SELECT deal AS number, any_value(question.kind) AS kind, any_value(question.role) AS role,"
        " any_value(grades[1].best) AS best, list({player: players[1], move: steps[1].name,"
        f" reward: rewards[1], fault: steps[1].fault}}) AS answers {rows} GROUP BY deal"
        f" ORDER BY {_ORDERS[wanted.order]} LIMIT {PAGE} OFFSET {(wanted.page - 1) * PAGE}"
    )
    about = _about(folder.plan, section)
    measured = [name for name in section.players if name in about["players"]]
    parameters = {} if wanted.order == "number" else {"measured": measured}

    def read(db: duckdb.DuckDBPyConnection) -> tuple[int, list[Json]]:
        ((count,),) = db.execute(f"SELECT count(DISTINCT deal) {rows}").fetchall()
        return count, as_dicts(db.execute(listing, parameters))

    count, positions = Store(folder.path).read(read, views=False)
    return about | {
        "tasks": [each.task for each in folder.plan.sections if each.positions],
        "count": count,
        "page_size": PAGE,
        "positions": positions,
    }


def graded_position(folder: RunFolder, wanted: PositionQuery) -> Json:
    """One position as its seat saw it, with the moves' values, the answers and their calls."""
    index, section = _task(folder.plan, wanted.task)
    positions = read_positions(folder)
    if (position := positions.get((index, wanted.number))) is None:
        raise NotFound(f"{section.task} has no stored position number {wanted.number}.")
    answered = f"FROM stored_games WHERE section = {index} AND deal = {wanted.number}"
    queries = (
        answered,
        f"FROM stored_calls WHERE number IN (SELECT number {answered}) AND NOT discarded"
        " ORDER BY attempt",
    )
    store = Store(folder.path)
    rows, calls = store.read(lambda db: [as_dicts(db.execute(q)) for q in queries], views=False)

    scoring = stored_scoring(section)
    env = GameEnv(scoring.game)
    observation = position.replay(env)
    if picture := env.picture(env.possible_agents.index(env.agent_selection)):
        mark_moves(picture, "", position.best)
    numbers = [deal for place, deal in positions if place == index]
    return _about(folder.plan, section) | {
        "number": wanted.number,
        "previous": max((each for each in numbers if each < wanted.number), default=None),
        "next": min((each for each in numbers if each > wanted.number), default=None),
        "kind": position.kind,
        "role": position.role,
        "picture": picture and picture.svg(),
        "text": observation["text"],
        "question": scoring.game.wording.task(observation),
        "values": sorted(position.values.items(), key=lambda entry: -entry[1]),
        "unit": grader_of(scoring).unit,
        "answers": [_answer(row, calls) for row in rows],
    }


def _task(plan: Plan, name: str) -> tuple[int, Section]:
    for index, section in enumerate(plan.sections):
        if section.positions and name in ("", section.task):
            return index, section
    raise NotFound(f"The run {plan.run} has no graded positions{f' of {name!r}' if name else ''}.")


def _about(plan: Plan, section: Section) -> Json:
    # `random` is credited with its mean, so the move that it happened to make says nothing.
    players = [name for name in section.evaluated if plan.entrants[name].source != "random"]
    return {"task": section.task, "game": section.game, "players": players}


def _answer(row: Mapping[str, Any], calls: list[Json]) -> Json:
    (step,), (grade,) = row["steps"], row["grades"]
    problem = next((each["problem"] for each in step["rejections"] or ()), "")
    attempts = [
        {
            "messages": call["messages"],
            "completion": asdict(stored_completion(call)),
            "fault": step["fault"],
            "problem": problem,
        }
        for call in calls
        if call["number"] == row["number"]
    ]
    return {
        "player": row["players"][0],
        "move": step["name"],
        "reward": row["rewards"][0],
        "regret": grade["regret"],
        "fault": step["fault"],
        "decision": {"reasoning": step["reasoning"], "notes": {}, "attempts": attempts},
    }
