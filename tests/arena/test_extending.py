"""`extend` gives the run as if planned so from the start, and pays for nothing twice."""

import csv
import json
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llm_envs import UsageError, arena
from llm_envs.arena.plan.plan import Extension
from llm_envs.arena.plan.schedules import evaluation_matches, planned_games
from llm_envs.arena.plan.studies import plan_study
from llm_envs.arena.run.budget import BudgetReached
from llm_envs.arena.store.folder import RunFolder
from llm_envs.llm import ModelError
from tests.arena.skilled import model, skilled
from tests.command import COMMAND, llm_envs_command
from tests.provider import Response, any_legal_move

QUIET = {"progress": False}
SMALL = {"size": 5, "fleet": [3, 2]}


def findings(result):
    """All of a result but its name, its files and its spending, which has the trial calls."""
    apart = {"plot", "provenance", "usage", "cost", "known_cost"}

    def kept(fields):
        return {name: value for name, value in fields.items() if name not in apart}

    return json.loads(result.to_json().replace(result.run, ""), object_hook=kept)


def asked(provider):
    return sorted(json.dumps([body["model"], body["messages"]]) for body in provider.requests)


@pytest.fixture(scope="module")
def plan():
    tasks = [{"game": "kuhn_poker", "games": 3}, {"game": "leduc_poker", "positions": 2}]
    return plan_study(tasks, {"a": "random"}, {}).prepared.plan


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.integers(0, 3)), max_size=4))
def test_a_game_keeps_its_number_however_the_run_grows(plan, steps):
    def numbers(plan):
        return {match[1:]: match.number for match in evaluation_matches(plan)}

    for (has_player, games, positions), name in zip(
        steps, ["b", "nash", "c", "call"], strict=False
    ):
        added = Extension(players=[name] if has_player else [], games=games, positions=positions)
        sections = [
            each.model_copy(
                update={
                    "players": each.players + added.players,
                    "games": each.games + added.added_to(each),
                }
            )
            for each in plan.sections
        ]
        grown = plan.model_copy(
            update={"sections": sections, "extensions": [*plan.extensions, added]}
        )
        assert numbers(plan).items() <= numbers(grown).items()
        assert len(set(numbers(grown).values())) == planned_games(grown)
        plan = grown


def test_a_grown_study_is_the_one_planned_from_the_start(provider, tmp_path):
    provider.answer = any_legal_move
    one, two = (provider.settings(model=name, output="legal_moves") for name in "ab")

    def study(players, games, positions):
        tasks = [
            {"game": "leduc_poker", "games": games},
            {"game": "kuhn_poker", "positions": positions},
        ]
        return arena.study(tasks, players, out=tmp_path, personality="Be bold.", **QUIET)

    whole = study({"a": one, "b": two, "nash": "nash"}, 12, 9)
    expected = asked(provider)
    provider.requests.clear()
    run = study({"a": one}, 6, 4).run
    arena.extend(run, {"b": two}, games=2, out=tmp_path, **QUIET)
    arena.extend(run, ["nash"], out=tmp_path, **QUIET)
    grown = arena.extend(run, games=4, positions=5, out=tmp_path, **QUIET)
    assert findings(grown) == findings(whole) == findings(arena.load_run(run, tmp_path))
    assert "regret" in grown["leduc_poker"]["nash"].metrics
    assert set(asked(provider)) <= set(expected)
    assert len(provider.requests) <= len(expected)
    assert not arena.Store(tmp_path).warnings()


def test_a_python_player_is_needed_again_only_for_new_deals(tmp_path):
    players, settings = {"f": lambda _: "call"}, {"out": tmp_path, **QUIET}
    run = arena.evaluate("kuhn_poker", players, games=4, **settings).run
    arena.extend(run, ["random"], **settings)
    with pytest.raises(UsageError, match="f was a Python object"):
        arena.extend(run, games=4, **settings)
    grown = arena.extend(run, players, games=4, **settings)
    assert [each.games for each in grown.players] == [8, 8]


@pytest.mark.parametrize("how", ["resume", "again"])
def test_a_killed_extension_goes_on(provider, tmp_path, how):
    provider.answer = answer = skilled({})
    players = {"a": model(provider, 90), "b": model(provider, 50)}
    settings = {"options": SMALL, "out": tmp_path, "budget": 9, **QUIET}
    whole = arena.evaluate("battleship", players, games=5, **settings)
    calls = len(provider.requests) - len(players)  # Less the trial calls.
    provider.requests.clear()
    run = arena.evaluate("battleship", {"a": players["a"]}, games=3, **settings).run
    stall_at = len(provider.requests) + 25
    provider.answer = lambda body: (
        time.sleep(5 * (len(provider.requests) == stall_at)) or answer(body)
    )
    flags = ["-p", "b=" + json.dumps(players["b"]), "--games", "2", "--concurrency", "1"]
    with subprocess.Popen([COMMAND, "extend", run, *flags, "--out", tmp_path]) as process:
        while len(provider.requests) < stall_at and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert not arena.load_run(run, tmp_path).finished
    if how == "resume":
        grown = arena.resume(out=tmp_path, **QUIET)
    else:
        grown = arena.extend(run, {"b": players["b"]}, games=2, out=tmp_path, **QUIET)
    for name in players:
        assert grown[name].metrics == whole[name].metrics
    assert len(provider.requests) == calls + 2  # The new model's trial, and the call in flight.


def test_a_model_that_cannot_be_called_leaves_the_run_as_it_was(provider, tmp_path):
    settings = {"out": tmp_path, **QUIET}
    before = arena.evaluate("kuhn_poker", ["random"], games=8, **settings)
    provider.answer = lambda body: Response({"error": {"message": "no such model"}}, 404)
    with pytest.raises(ModelError) as failure:
        arena.extend(before.run, {"m": provider.settings(), "nash": "nash"}, games=2, **settings)
    assert "Nothing was added" in failure.value.__notes__[0]
    assert findings(arena.load_run(before.run, tmp_path)) == findings(before)


@pytest.mark.usefixtures("ctrl_c_interrupts")
def test_ctrl_c_before_a_new_model_has_answered_leaves_the_run_as_it_was(provider, tmp_path):
    settings = {"out": tmp_path, **QUIET}
    before = arena.evaluate("kuhn_poker", ["random"], games=8, **settings)

    def busy(body):
        if len(provider.requests) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return Response({"error": {"message": "overloaded"}}, 503)

    provider.answer = busy
    with pytest.raises(KeyboardInterrupt):
        arena.extend(before.run, {"m": provider.settings()}, **settings)
    assert findings(arena.load_run(before.run, tmp_path)) == findings(before)


def test_a_free_player_joins_a_study_that_its_budget_has_stopped(provider, tmp_path):
    provider.answer, settings = any_legal_move, {"out": tmp_path, "concurrency": 1, **QUIET}
    paid = {"paid": provider.settings(price={"input": 1, "output": 1}, max_tokens=300)}
    with pytest.raises(BudgetReached) as stop:
        arena.study("kuhn_poker,leduc_poker", paid, positions=200, budget=0.006, **settings)
    before = stop.value.scorecard
    with pytest.raises(BudgetReached) as stop:
        arena.extend(before.run, {"free": lambda messages: "call"}, **settings)
    for earlier, task in zip(before.tasks, stop.value.scorecard.tasks, strict=True):
        assert task["free"].games >= earlier["paid"].games > 0


def test_an_earlier_budget_that_is_too_small_is_refused_before_any_change(provider, tmp_path):
    provider.answer, settings = skilled({}), {"out": tmp_path, **QUIET}
    before = arena.evaluate(
        "battleship", [model(provider, 90)], games=2, options=SMALL, budget=0.05, **settings
    )
    with pytest.raises(UsageError, match="total for the whole run"):
        arena.extend(before.run, games=20, **settings)
    assert findings(arena.load_run(before.run, tmp_path)) == findings(before)


def test_a_tournament_takes_more_games(tmp_path):
    players, settings = ["call", "raise", "nash"], {"out": tmp_path, "grade": False, **QUIET}
    whole = arena.tournament("kuhn_poker", players, games=24, **settings)
    run = arena.tournament("kuhn_poker", players, games=12, **settings).run
    assert findings(arena.extend(run, games=12, out=tmp_path, **QUIET)) == findings(whole)
    with pytest.raises(UsageError, match="only --games"):
        arena.extend(run, ["fold"], out=tmp_path)


@pytest.mark.parametrize(
    ("added", "cause"),
    [
        ({}, "nothing to add"),
        ({"players": ["call"]}, "nothing to add"),
        ({"games": 0}, "from 1 to"),
        ({"games": 1}, "adds no deal"),
        ({"positions": 3}, "no graded positions"),
        ({"players": {"nash": "random"}}, "another name"),
        ({"players": {"call": "raise"}, "games": 2}, "changed"),
    ],
)
def test_an_extension_that_does_not_fit_is_refused(added, cause, tmp_path):
    before = arena.evaluate("kuhn_poker", ["call"], games=3, grade=False, out=tmp_path, **QUIET)
    with pytest.raises(UsageError, match=cause):
        arena.extend(before.run, **added, out=tmp_path)
    assert arena.load_run(before.run, tmp_path).finished


def test_a_run_of_the_first_release_takes_a_player_and_keeps_its_rows(tmp_path):
    (stored,) = (Path(__file__).parent / "format_1").glob("*battleship*")
    shutil.copytree(stored, tmp_path / stored.name)
    before, store = arena.load_run(stored.name, tmp_path), arena.Store(tmp_path)
    rows = [store.rows(f"FROM {table} ORDER BY ALL") for table in ("moves", "calls")]
    grown = arena.extend(stored.name, ["sweep"], out=tmp_path, **QUIET)
    assert [grown[each.name] for each in before.players] == list(before.players)
    assert grown["sweep"].games == before.players[0].games
    old_games = "WHERE game_id IN (SELECT game_id FROM games WHERE 'sweep' NOT IN players)"
    assert store.rows(f"FROM moves {old_games} ORDER BY ALL") == rows[0]
    assert store.rows("FROM calls ORDER BY ALL") == rows[1]
    assert not store.warnings()


@pytest.mark.parametrize(
    "edit",
    [
        {"seats": 0},
        {"seats": 3},
        {"games": 0},
        {"players": []},
        {"against": None},
        {"most_deals": -1},
    ],
)
def test_a_plan_edited_into_nonsense_is_refused(edit, tmp_path):
    run = arena.evaluate("kuhn_poker", ["call"], games=2, grade=False, out=tmp_path, **QUIET).run
    folder = RunFolder(tmp_path / run)
    plan = json.loads((folder.path / "plan.json").read_text())
    plan["sections"][0] |= edit
    (folder.path / "plan.json").write_text(json.dumps(plan))
    folder.archive("games").unlink()
    with pytest.raises(UsageError, match=r"damaged|must have changed"):
        arena.resume(run, out=tmp_path)


def printed(result):
    return " ".join(str(result).split())


def fails_after(calls, answer):
    """A server that dies."""
    left = iter(range(calls))
    gone = Response({"error": {"message": "no such key"}}, 401)
    return lambda body: gone if next(left, None) is None else answer(body)


@pytest.mark.parametrize("size", [{"games": 40}, {"positions": 40}])
def test_a_new_model_that_stops_early_takes_nothing_from_the_others(provider, tmp_path, size):
    settings, late = {"out": tmp_path, **QUIET}, {"m": provider.settings(output="legal_moves")}
    before = arena.evaluate("leduc_poker", ["call", "nash"], **size, **settings)
    other = arena.evaluate("leduc_poker", {"again": "raise"}, **size, **settings)
    provider.answer = fails_after(25, any_legal_move)
    with pytest.raises(ModelError):
        arena.extend(before.run, late, concurrency=1, **settings)
    provider.answer = any_legal_move
    stopped = arena.load_run(before.run, tmp_path)
    games = stopped["m"].games
    assert 0 < games < 40
    short = arena.evaluate(
        "leduc_poker", {"call": "call", **late}, **dict.fromkeys(size, games), out=None, **QUIET
    )
    metric = before.section.metrics[0].name
    for result in (stopped, arena.join([before.run, other.run], tmp_path)):
        assert [result[name].metrics for name in ("call", "nash")] == [
            each.metrics for each in before.players
        ]
        assert result["m"].metrics[metric].mean == short["m"].metrics[metric].mean
        gaps = (arena.compare(each, ["m", "call"])["m", "call"] for each in (result, short))
        assert len({each.estimate.mean for each in gaps}) == 1
        assert f"m is not finished. It has {games} of the others' 40" in printed(result)
    if "games" in size:
        (board,) = arena.leaderboard(tmp_path, run=before.run).boards
        assert (board["call"].games, board["m"].games) == (40, games)
    assert "not finished" in arena.report(stopped, tmp_path / "stopped.html").read_text()


def test_a_paid_model_that_is_too_far_behind_for_a_score_is_still_reported(provider, tmp_path):
    settings = {"out": tmp_path, **QUIET}
    run = arena.evaluate("kuhn_poker", ["call", "nash"], games=60, **settings).run
    late = provider.settings(output="legal_moves", price={"input": 1, "output": 1})
    provider.answer = fails_after(6, any_legal_move)
    with pytest.raises(ModelError):
        arena.extend(run, {"m": late}, concurrency=1, **settings)
    stopped = arena.load_run(run, tmp_path)
    assert "score" not in stopped["m"].metrics
    assert "not finished" in arena.report(stopped, tmp_path / "stopped.html").read_text()
    with arena.report(stopped, tmp_path / "stopped.csv").open(encoding="utf-8-sig") as file:
        deals = {row["player"]: int(row["deals"]) for row in csv.DictReader(file)}
    assert (deals["call"], deals["m"]) == (30, stopped["m"].games // 2)


@pytest.mark.parametrize("calls", [1, 30])
def test_a_study_keeps_its_scorecard_however_early_a_new_model_stops(provider, tmp_path, calls):
    tasks = [{"game": "leduc_poker", "positions": 40}, {"game": "kuhn_poker", "games": 60}]
    before = arena.study(tasks, ["call", "nash"], out=tmp_path, **QUIET)
    provider.answer = fails_after(calls, any_legal_move)
    late = {"m": provider.settings(output="legal_moves")}
    with pytest.raises(ModelError):
        arena.extend(before.run, late, concurrency=1, out=tmp_path, **QUIET)
    stopped = arena.load_run(before.run, tmp_path)
    assert stopped.players[:2] == before.players
    assert [each.name for each in stopped.players[2:]] == ([] if calls == 1 else ["m"])
    assert ("too few to show" in printed(stopped)) == (calls == 1)
    assert "m is not finished" in arena.report(stopped, tmp_path / "stopped.html").read_text()


def test_a_yardstick_that_joins_with_a_model_is_replayed_before_it_can_stop(provider, tmp_path):
    before = arena.study("kuhn_poker", ["call"], games=60, out=tmp_path, **QUIET)
    provider.answer = fails_after(3, any_legal_move)
    late = {"m": provider.settings(output="legal_moves"), "nash": "nash"}
    with pytest.raises(ModelError):
        arena.extend(before.run, late, concurrency=1, out=tmp_path, **QUIET)
    assert arena.load_run(before.run, tmp_path).players[0] == before.players[0]


@pytest.mark.parametrize("open_size", ["budget", "precision"])
def test_an_extension_that_its_budget_stops_fails(provider, tmp_path, open_size):
    provider.answer, settings = any_legal_move, {"out": tmp_path, **QUIET}
    paid = provider.settings(price={"input": 1, "output": 1}, max_tokens=300, output="legal_moves")
    if open_size == "budget":
        before = arena.study("kuhn_poker,leduc_poker", {"a": paid}, budget=0.03, **settings)
    else:
        before = arena.evaluate("kuhn_poker", {"a": paid}, precision=1, budget=1, **settings)
    assert before.finished
    flags = "-p", f"b={json.dumps(paid)}", "--budget", before.players[0].cost + 0.004
    done = llm_envs_command("extend", before.run, *flags, "--concurrency", 1, "--out", tmp_path)
    assert done.returncode == 1
    assert f"To continue: llm-envs resume {before.run}" in done.stderr
    stopped = arena.load_run(before.run, tmp_path)
    assert stopped.players[0].metrics == before.players[0].metrics
    assert "b is not finished" in (done.stdout if open_size == "budget" else str(stopped))
