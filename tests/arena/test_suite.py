"""`eval all` plays every game in one process, where none may affect another."""

import json
import random
import re

import pytest

from llm_envs.arena import Store, evaluate, evaluate_all, load_run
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


def test_a_stopped_suite_gives_no_mean_of_the_tasks_that_it_reached(tmp_path, monkeypatch):
    games = ["kuhn_poker", "leduc_poker"]
    monkeypatch.setattr("llm_envs.arena.plan.evaluations.built_in_games", lambda: games)

    def model(messages):
        if "Leduc" in messages[0]["content"]:
            raise ModelError("down")
        return "call"

    with pytest.raises(ModelError):
        evaluate_all({"m": model}, out=tmp_path)
    stopped = load_run(Store(tmp_path).folders()[0].plan.run, tmp_path)
    assert "score" in stopped["kuhn_poker"]["m"].metrics
    assert "score" not in stopped.players[0].metrics
