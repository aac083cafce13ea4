"""`eval all` plays every game in one process, where none may affect another."""

import json
import random
import re

import pytest

from llm_envs.arena import Store, evaluate, evaluate_all, forecast, load_run, study
from llm_envs.arena.plan.studies import plan_study
from llm_envs.arena.plan.tasks import suite_tasks
from llm_envs.arena.run.widths import expected_half_width, mean_half_width
from llm_envs.llm import ModelError
from tests.provider import any_legal_move, chat
from tests.viewer.served import served


def plays_anything(body):
    """The same reply for the same prompt, in every game."""
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    if "enum" in schema.get("properties", {}).get("move", {}):
        return any_legal_move(body)
    prompt = body["messages"][1 if len(body["messages"]) > 1 else 0]["content"]
    word = random.Random(prompt).choice(re.findall("fold|check|call|stand pat", prompt) or ["yes"])
    return chat(json.dumps({"move": word}))


@pytest.mark.slow
def test_each_game_of_the_suite_gives_what_it_gives_alone_and_opens_in_the_viewer(
    provider, tmp_path
):
    provider.answer = plays_anything
    model, settings = {"m": provider.settings()}, {"games": 1, "grade": False, "progress": False}
    suite = evaluate_all(model, out=tmp_path, **settings)
    for task in suite.tasks:
        alone = evaluate(task.game, model, options=task.section.options, out=None, **settings)
        if task.section.known_ends:
            continue  # Its score has fixed ends.
        assert (alone.players, alone.yardsticks) == (task.players, task.yardsticks), task.game
    games = Store(tmp_path).rows(
        "SELECT DISTINCT ON (task) game_id, moves FROM games WHERE 'm' IN players"
    )
    assert len(games) == len(suite.tasks)
    with served(tmp_path) as client:
        assert len(client.ask(f"runs/{suite.run}/results")["sheets"]) == 1 + len(suite.tasks)
        for game in games:
            assert len(client.ask(f"games/{game['game_id']}")["frames"]) == 1 + game["moves"]
            assert client.ask(f"games/{game['game_id']}/position", step=game["moves"])["text"]


def test_the_suite_is_sized_for_its_intervals_and_its_calls():
    """By what the games declare. `benchmarks.suite precision` plays it."""
    model = {"m": lambda messages: ""}
    prepared = plan_study("all", model, {}).prepared
    tasks = list(zip(prepared.plan.sections, prepared.scorings, strict=True))
    widths = [expected_half_width(*task) for task in tasks]
    assert max(widths) <= 0.1
    assert mean_half_width(widths) <= 0.03
    whole = [section.task for section, _ in tasks if not section.positions]
    positions = sum(section.games for section, _ in tasks if section.positions)
    assert positions + forecast(whole, model).total.calls <= 4500
    first_look = plan_study("all", model, {}, positions=True).prepared.plan.sections
    assert all(section.positions for section in first_look)
    assert sum(section.games for section in first_look) < 1000


def test_declared_ends_are_the_yardsticks_long_run_means():
    for game, task in suite_tasks().values():
        if task.ends:
            settings = {"options": task.options, "grade": False, "out": None, "progress": False}
            result = evaluate(game, ["random"], games=1500, **settings)
            for name, end in zip((result.zero, result.section.strongest), task.ends, strict=True):
                mean = result[name].metrics[result.section.metrics[0].name]
                assert abs(mean.mean - end) < 1.5 * mean.half_width


def test_a_study_that_stops_before_a_task_has_an_answer_gives_no_mean(tmp_path):
    def model(messages):
        if "Leduc" in messages[0]["content"]:
            raise ModelError("down")
        return "call"

    with pytest.raises(ModelError):
        study("kuhn_poker,leduc_poker", {"m": model}, concurrency=1, out=tmp_path)
    stopped = load_run(Store(tmp_path).folders()[0].plan.run, tmp_path)
    assert all("score" not in each.metrics for each in stopped.players)
    assert stopped.no_score
