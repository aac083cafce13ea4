"""Studies: their tasks, files, forecasts and budgets, with loopback models of known skill."""

import itertools
import json
import math
import random

import pytest

from llm_envs import UsageError, arena
from llm_envs.arena.plan.schedules import evaluation_matches
from llm_envs.arena.plan.studies import plan_study
from llm_envs.arena.run.allocation import Demand, allocate
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.run.referee import Official
from llm_envs.baselines.uniform import First
from llm_envs.core.files import MAX_SETTINGS_BYTES
from llm_envs.positions.cache import CACHE_VARIABLE
from tests.arena.skilled import best_moves, model, skilled
from tests.command import llm_envs_command

TASKS = "leduc_poker,web_of_lies,battleship_small"
QUIET = {"progress": False}


@pytest.fixture(scope="module")
def known():
    return best_moves(300, leduc_poker={}, web_of_lies={})


@pytest.fixture
def models(provider, known):
    provider.answer = skilled(known)
    return provider


def printed(*arguments, cwd, status=0):
    done = llm_envs_command(*arguments, "--json", cwd=cwd)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def mean_scores(result):
    return {each["name"]: each["metrics"]["score"] for each in result["players"]}


def test_a_study_is_planned_ranks_three_models_takes_a_fourth_and_is_published(models, tmp_path):
    def table(skill):
        settings = f'provider = "openai"\nmodel = "skill-{skill}"\nbase_url = "{models.url}/v1"'
        return f"[players.m{skill}]\n{settings}\nprice = {{ input = 1, output = 1 }}\n"

    tables = "\n".join(map(table, (40, 95, 10)))
    head = f"tasks = {json.dumps(TASKS.split(','))}\nbudget = 0.6\nmax_tokens = 300\n"
    (tmp_path / "paper.toml").write_text(head + tables)
    plan = printed("eval", "paper.toml", "--dry-run", cwd=tmp_path)
    assert 0.55 < plan["cost"] <= 0.6
    assert not models.requests

    result = printed("eval", "paper.toml", cwd=tmp_path)
    assert result["finished"]
    assert result["cost"] <= 0.6
    sizes = [task["players"][0]["games"] for task in result["tasks"]]
    assert sizes == [task["size"] for task in plan["tasks"]]
    scores = mean_scores(result)
    assert sorted(scores, key=lambda name: scores[name]["mean"]) == ["m10", "m40", "m95"]
    width = (scores["m40"]["high"] - scores["m40"]["low"]) / 2
    assert width == pytest.approx(plan["half_width"], rel=0.35)

    models.requests.clear()
    fourth = "m70=" + json.dumps(model(models, 70))
    grown = printed("extend", result["run"], "-p", fourth, "--budget", 1, cwd=tmp_path)
    assert {body["model"] for body in models.requests} == {"skill-70"}
    assert {name: mean_scores(grown)[name] for name in scores} == scores
    scores = mean_scores(grown)
    assert sorted(scores, key=lambda name: scores[name]["mean"]) == ["m10", "m40", "m70", "m95"]
    assert scores["m10"]["high"] < scores["m70"]["low"]

    for name in ("table.tex", "table.md", "table.csv"):
        assert not llm_envs_command("report", result["run"], "--to", name, cwd=tmp_path).returncode
        text = (tmp_path / name).read_text()
        assert all(each in text for each in scores)


@pytest.mark.parametrize("budget", [0.07, 0.2])
def test_wherever_a_budget_stops_there_is_a_whole_scorecard(models, budget):
    players = {f"m{skill}": model(models, skill) for skill in (30, 80)}
    with pytest.raises(BudgetReached) as stop:
        arena.study(TASKS, players, games=20, positions=200, budget=budget, out=None, **QUIET)
    card = stop.value.scorecard
    assert not card.finished
    for each in (*card.players, *(player for task in card.tasks for player in task.players)):
        assert math.isfinite(each.metrics["score"].half_width)
    assert [len(task.players) for task in card.tasks] == [2, 2, 2]


def test_a_budget_that_set_the_sizes_is_a_normal_end(models):
    answer = models.answer

    def thinks(body):
        response = answer(body)
        response.body["usage"]["completion_tokens"] = 290
        return response

    models.answer = thinks
    card = arena.study(
        "leduc_poker,web_of_lies", [model(models, 50)], budget=0.05, out=None, **QUIET
    )
    assert not card.finished
    assert 0.04 < card.players[0].cost <= 0.05
    assert "score" in card.players[0].metrics


def test_the_forecast_counts_all_that_a_position_asks_a_reply_for(provider):
    players = {"plain": provider.settings(), "remembers": provider.settings(memory=True)}
    plain, remembers = arena.forecast("kuhn_poker", players, positions=10).players
    assert remembers.output_tokens > 1.5 * plain.output_tokens


def test_tasks_are_scheduled_in_step():
    plan = plan_study(TASKS, ["random"], {}, games=7, positions=90).prepared.plan
    begun = [0.0] * 3
    for match in evaluation_matches(plan):
        begun[match.section] = (match.deal + 1) / plan.sections[match.section].deals
        assert min(begun) >= match.deal / plan.sections[match.section].deals


@pytest.mark.parametrize("seed", range(20))
def test_no_other_division_of_a_budget_is_much_narrower(seed):
    rng = random.Random(seed)
    claims = [Demand(rng.uniform(0.2, 2), rng.uniform(0.2, 1), rng.randint(8, 30)) for _ in "abc"]

    def variance(deals):
        return sum(claim.spread**2 / count for claim, count in zip(claims, deals, strict=True))

    def cost(deals):
        return sum(claim.cost * count for claim, count in zip(claims, deals, strict=True))

    every = itertools.product(*(range(2, claim.most + 1) for claim in claims))
    best, deals = min(variance(each) for each in every if cost(each) <= 40), allocate(claims, 40)
    assert cost(deals) <= 40
    assert all(count <= claim.most for claim, count in zip(claims, deals, strict=True))
    assert variance(deals) <= 1.02 * best


def test_a_task_gives_what_it_gives_alone_and_yardsticks_are_played_once(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    tasks = [{"game": "kuhn_poker", "games": 20}, {"game": "leduc_poker", "positions": 9}]
    played, play = [], Official.play_scripted

    def noting(self, matches):
        played.extend(match.players[match.subject] for match in matches)
        return play(self, matches)

    monkeypatch.setattr(Official, "play_scripted", noting)
    first = arena.study(tasks, {"mine": "random"}, out=None, **QUIET)
    assert "nash" in played
    played.clear()
    second = arena.study(tasks[::-1], {"other": First, "mine": "random"}, out=None, **QUIET)
    assert set(played) == {"mine", "other"}
    for task in tasks:
        alone = arena.evaluate(**task, players={"mine": "random"}, out=None, **QUIET)
        for card in (first, second):
            assert card[task["game"]].yardsticks == alone.yardsticks
            assert card[task["game"]]["mine"] == alone["mine"]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"games": 6}, [(False, 6), (False, 6)]),
        ({"positions": 5}, [(True, 5), (True, 5)]),
        ({"games": 6, "positions": 5}, [(True, 5), (False, 6)]),
    ],
)
def test_one_kind_of_size_makes_every_task_of_that_kind(sizes, expected):
    plan = plan_study("kuhn_poker, battleship_small", ["random"], {}, **sizes).prepared.plan
    assert [(bool(each.positions), each.games) for each in plan.sections] == expected


def test_an_option_goes_to_the_games_that_have_it():
    plan = plan_study("battleship,kuhn_poker", ["random"], {}, options={"size": 8}).prepared.plan
    assert [each.options.get("size") for each in plan.sections] == [8, None]
    with pytest.raises(UsageError, match="Did you mean 'size'"):
        plan_study("battleship,kuhn_poker", ["random"], {}, options={"sise": 8})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("budgte = 5", "Did you mean 'budget'"),
        ('budget = "5"', "'budget'.*as a number"),
        ("games = true", "'games'"),
        ("games = 0", "'games'"),
        ("positions = false", "positions is from 1"),
        ("tasks = 3", "'tasks'"),
        ("tasks = []", "from 1 to 100 tasks"),
        ('tasks = ["holdm"]', "Did you mean 'holdem'"),
        ('tasks = ["avalon", "avalon"]', "Two tasks"),
        (f"tasks = {json.dumps(101 * ['avalon'])}", "limit is 100"),
        ("[[tasks]]\ngames = 3", "task 1 .*'game'"),
        ('[[tasks]]\ngame = "avalon"\nbudget = 3', "task 1 .*'budget'"),
        ('[[tasks]]\ngame = "avalon"\ngames = 2.5', "task 1 .*'games'"),
        ('[[tasks]]\ngame = "avalon"\nagainst = 2', "'against'"),
        ('[[tasks]]\ngame = "avalon"\ngames = 2\npositions = 2', "not both"),
        ('[[tasks]]\ngame = "avalon"\noptions = { playrs = 6 }', "Did you mean 'players'"),
        pytest.param("#" * (MAX_SETTINGS_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_a_wrong_study_file_is_refused_with_the_cause(text, cause, tmp_path):
    (path := tmp_path / "study.toml").write_text(f'players = ["random"]\n{text}')
    with pytest.raises(UsageError, match=cause):
        arena.forecast(**arena.read_study(path))
