"""A damaged run harms no other, and never passes unnoticed."""

import json
import os
import shutil
import signal
import stat
import sys
import threading
from pathlib import Path

import duckdb
import pytest
from typer.testing import CliRunner

from llm_envs import UsageError
from llm_envs.arena import (
    Store,
    StoredGame,
    leaderboard,
    load_run,
    report,
    resume,
    tournament,
)
from llm_envs.arena.store import folder as folder_module
from llm_envs.arena.store import health
from llm_envs.cli.main import app
from llm_envs.llm import ModelError
from llm_envs.viewer.catalogue import Catalogue
from tests.arena.test_evaluation import SMALL, run
from tests.command import llm_envs_command
from tests.provider import Response, any_legal_move, chat
from tests.viewer.served import served

# Release 0.1.0 wrote these in one process, after separate processes had compiled the games.
CORRUPT = Path(__file__).with_name("corrupt")
PRICE = {"input": 1, "output": 10}
COST_OF_A_CALL = 0.0002


@pytest.fixture(scope="module")
def two_runs(tmp_path_factory):
    out = tmp_path_factory.mktemp("two")
    for seed in (0, 1):
        players = ["hunt", "random"]
        tournament("battleship", players, games=10, seed=seed, options=SMALL, out=out)
    return out


@pytest.fixture
def victim(two_runs, tmp_path):
    """One of two finished runs, of ten games each."""
    return min(shutil.copytree(two_runs, tmp_path / "results").iterdir())


@pytest.fixture
def stopped(provider, tmp_path):
    """A run that a budget of one cent has stopped."""
    with pytest.raises(ModelError, match="budget"):
        run(
            {"m": provider.settings(price=PRICE, max_tokens=300)},
            games=4,
            budget=0.01,
            out=tmp_path,
            concurrency=1,
            grade=False,
        )
    (folder,) = tmp_path.iterdir()
    return folder


def rewrite(path, query):
    changed = path.with_name("changed")
    duckdb.execute(f"COPY ({query}) TO '{changed}' (FORMAT parquet)", [str(path)])
    changed.replace(path)


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def scramble(path):
    data = path.read_bytes()
    path.write_bytes(data[:20] + b"\xff" * 600 + data[620:])


def edit(**changes):
    return lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_games_that_the_release_corrupted_are_readable_but_count_nowhere(tmp_path, caplog):
    avalon, evaluation, cup = sorted(CORRUPT.iterdir())
    store = Store(CORRUPT)
    counts = store.rows("SELECT game, counted, count(*) AS n FROM games GROUP BY ALL ORDER BY 1")
    assert [tuple(row.values()) for row in counts] == [
        ("avalon", True, 30),
        ("werewolf", False, 112),
    ]
    assert caplog.text.count("do not follow from their seed and moves") == 2
    assert set(store.player_stats().game) == {"avalon"}
    assert load_run(avalon.name, CORRUPT).warnings == []
    for folder in (evaluation, cup):
        result = load_run(folder.name, CORRUPT)
        assert not result.players
        assert "do not follow" in str(result)
        assert "do not follow" in result.to_json()
        assert "do not follow" in report(result, tmp_path / "report.html").read_text()
    rated = leaderboard(CORRUPT)
    assert [board.section.game for board in rated.boards] == ["avalon"]
    assert cup.name in str(rated)
    with pytest.raises(UsageError, match="does not follow"):
        StoredGame.load(f"{cup.name}.0", CORRUPT).replay()
    with served(CORRUPT) as client:
        assert len(client.ask("runs")["warnings"]) == 2
        shown = client.ask("leaderboard")["sheets"]
        assert [sheet["board"]["game"] for sheet in shown] == ["avalon"]
        assert not any(game["counted"] for game in client.ask("games", game="werewolf")["games"])


def test_games_are_checked_once_and_only_if_another_release_or_hand_wrote_them(
    victim, tmp_path, monkeypatch
):
    checked, replays = [], health.replays
    monkeypatch.setattr(health, "replays", lambda *given: checked.append(1) or replays(*given))
    assert (leaderboard(victim.parent).boards[0].games, len(checked)) == (20, 0)
    swapped = "if(number = 3, list_reverse(rewards), rewards) AS rewards"
    rewrite(victim / "games.parquet", f"SELECT * REPLACE ({swapped}) FROM read_parquet(?)")
    for _ in range(2):
        health._findings.cache_clear()
        rated = leaderboard(victim.parent)
        assert (rated.boards[0].games, len(checked)) == (18, 10)
        assert "1 of its games" in rated.warnings[0]


@pytest.mark.parametrize(
    ("name", "damage", "games"),
    [
        ("games.parquet", halve, 10),
        ("games.parquet", scramble, 10),
        ("games.parquet", Path.unlink, 10),
        ("games.parquet", lambda path: path.write_bytes(b""), 10),
        ("games.parquet", lambda path: rewrite(path, "SELECT ? AS other"), 10),
        ("games.parquet", lambda path: rewrite(path, "FROM read_parquet(?) LIMIT 8"), 18),
        ("plan.json", halve, 10),
        ("plan.json", Path.unlink, 10),
        ("plan.json", edit(sections=[]), 10),
        ("plan.json", edit(entrants={}), 10),
        ("plan.json", edit(started_at=1e300), 10),
        ("plan.json", edit(format=99), 10),
        ("state.json", halve, 20),
        ("state.json", Path.unlink, 20),
        ("state.json", lambda path: path.write_bytes(b"\xff\0"), 20),
    ],
)
def test_a_damaged_file_is_named_and_the_other_runs_are_read(victim, name, damage, games):
    damage(victim / name)
    store = Store(victim.parent)
    assert len(store.rows("FROM games")) == games
    (warning,) = store.warnings()
    assert victim.name in warning
    assert name in warning or "format 99" in warning
    rated = leaderboard(victim.parent)
    assert (rated.boards[0].games, rated.warnings) == (games, [warning])


def test_the_commands_and_the_viewer_say_what_is_damaged(victim):
    halve(victim / "games.parquet")
    done = llm_envs_command("sql", "FROM games", "--json", "--out", victim.parent)
    assert (done.returncode, len(json.loads(done.stdout))) == (0, 10)
    assert "games.parquet is damaged" in done.stderr
    with served(victim.parent) as client:
        assert "games.parquet is damaged" in client.ask("runs")["warnings"][0]
        assert client.ask("games")["count"] == 10


def test_lost_games_are_played_again_from_the_stored_replies(provider, tmp_path):
    whole = run([provider.settings()], out=tmp_path)
    paid = len(provider.requests)
    halve(whole.folder / "games.parquet")
    again = resume(whole.run, out=tmp_path)
    assert (again.players, again.warnings, len(provider.requests)) == (whole.players, [], paid)


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: line[:40] + b"\n",
        lambda line: b"\0\xff\xfe" * 9 + b"\n",
        lambda line: b"[1, 2]\n",
        lambda line: bytes(40_000_000) + b"\n",
        lambda line: line.replace(b'"actions":[', b'"actions":["x",'),
        lambda line: line.replace(b'"rewards"', b'"rewa"'),
        lambda line: line.replace(b'"rewards":[-', b'"rewards":[-1'),
        lambda line: line.replace(b'"number":', b'"number":1'),
        lambda line: line + line,
    ],
)
def test_a_run_with_a_bad_line_says_so_and_finishes(provider, stopped, damage):
    lines = (log := stopped / "games.jsonl").read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([damage(lines[0]), *lines[1:]]))
    assert "games.jsonl has damaged lines (1)" in str(load_run(stopped.name, stopped.parent))
    result = resume(out=stopped.parent, budget=1)
    assert (result.finished, result.warnings, result["m"].games) == (True, [], 4)
    assert result["m"].usage["calls"] == len(provider.requests)
    assert len(Store(stopped).rows("FROM calls")) == len(
        Store(stopped).rows("SELECT DISTINCT game_id, decision FROM calls")
    )
    (kept,) = stopped.glob("games.jsonl.*.damaged")
    assert damage(lines[0]) in kept.read_bytes()


@pytest.mark.parametrize("lost", ["state.json", "calls.jsonl"])
def test_the_budget_and_the_spend_outlive_a_lost_file(provider, stopped, lost):
    (stopped / lost).unlink()
    assert lost in Store(stopped.parent).warnings()[0]
    with pytest.raises(ModelError, match="budget"):
        resume(out=stopped.parent)
    assert COST_OF_A_CALL * len(provider.requests) <= 0.01
    warnings = resume(out=stopped.parent, budget=1).warnings
    assert ["calls were lost" in each for each in warnings] == ([True] if "calls" in lost else [])


def test_a_spend_that_cannot_be_known_needs_a_new_budget(provider, stopped):
    for name in ("state.json", "calls.jsonl"):
        (stopped / name).unlink()
    with pytest.raises(UsageError, match="spend so far is not known"):
        resume(out=stopped.parent)


@pytest.mark.usefixtures("ctrl_c_interrupts")
def test_ctrl_c_while_parquet_is_written_leaves_a_run_to_resume(tmp_path, monkeypatch):
    def endless(*given):
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        rows = "FROM range(1e15::BIGINT) WHERE hash(range) = 1"
        return f"SELECT 0 AS section, ['hunt'] AS players {rows}"

    with monkeypatch.context() as patched:
        patched.setattr(folder_module, "select_log", endless)
        with pytest.raises(KeyboardInterrupt) as caught:
            run(["hunt"], out=tmp_path)
    assert "llm-envs resume" in caught.value.__notes__[0]
    assert not list(tmp_path.glob("*/*.partial"))
    assert resume(out=tmp_path).players == run(["hunt"]).players


def test_a_report_replaces_only_a_report(two_runs, tmp_path):
    rated, path = leaderboard(two_runs), tmp_path / "report.html"
    assert report(rated, path) == report(rated, path)
    path.write_text(mine := "<!doctype html><p>My own llm-envs report")
    with pytest.raises(UsageError, match="is not a report"):
        report(rated, path)
    assert path.read_text() == mine


def test_a_run_is_private_to_its_user(stopped):
    for _ in range(2):
        assert {stat.S_IMODE(each.stat().st_mode) & 0o77 for each in stopped.parent.rglob("*")} == {
            0
        }
        resume(stopped.name, out=stopped.parent, budget=1)


def stopped_beside_a_finished_run(provider, out):
    settings = {"games": 8, "grade": False, "out": out, "progress": False}
    finished = tournament("kuhn_poker", ["random", "call"], **settings)
    provider.script += [chat("check")] * 4 + [Response("no credit", 402)]
    provider.answer = any_legal_move
    with pytest.raises(ModelError):
        tournament("kuhn_poker", ["call", provider.settings()], concurrency=1, **settings)
    return next(path for path in out.iterdir() if path.name != finished.run)


@pytest.mark.parametrize("change", [{"section": 7}, {"players": ["call", "nobody"]}])
def test_a_row_that_is_not_of_the_plan_is_noticed_and_played_again(provider, tmp_path, change):
    log = stopped_beside_a_finished_run(provider, tmp_path) / "games.jsonl"
    first, *rest = log.read_text().splitlines(keepends=True)
    log.write_text("".join([json.dumps(json.loads(first) | change), "\n", *rest]))
    assert "damaged lines (1)" in Store(tmp_path).warnings()[0]
    assert resume(out=tmp_path, progress=False)["call"].games == 8


def test_an_unopenable_log_or_an_absurd_state_stops_no_other_run(provider, tmp_path):
    path = stopped_beside_a_finished_run(provider, tmp_path)
    state = json.loads((path / "state.json").read_text())
    for name in ("longest_line", "games"):
        (path / "state.json").write_text(json.dumps(state | {name: 10**30}))
        assert len(Store(tmp_path).rows("FROM games")) > 8
        assert "state.json is missing or damaged" in Store(tmp_path).warnings()[0]
    (path / "calls.jsonl").unlink()
    (path / "calls.jsonl").mkdir()
    assert len(Store(tmp_path).rows("FROM games")) == 8
    assert "calls.jsonl" in Store(tmp_path).warnings()[0]


def test_a_game_from_elsewhere_is_not_imported_until_it_is_named(tmp_path, monkeypatch):
    (tmp_path / "their_game.py").write_text("from tests.arena.own_games import Kuhn\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("llm_envs.core.registry.OUTSIDE_GAMES", known := {})
    monkeypatch.setattr("llm_envs.core.registry._register_ids", lambda name: None)
    played = tournament("their_game:Kuhn", ["random", "b=random"], games=2, out=tmp_path / "here")
    game_id, copy = f"{played.run}.0", shutil.copytree(tmp_path / "here", tmp_path / "elsewhere")
    commands = (
        ["replay", game_id],
        ["export", "logs", "--game", game_id, "--to", str(tmp_path / "logs")],
        ["view", game_id, "--save", str(tmp_path / "game.html")],
    )
    for command in commands:
        known.clear()
        del sys.modules["their_game"]
        refused = CliRunner().invoke(app, [*command, "--out", str(copy)])
        assert "--own-game 'their_game:Kuhn'" in str(refused.exception)
        with pytest.raises(UsageError, match="begun elsewhere"):
            Catalogue(copy).recording(game_id)
        assert "their_game" not in sys.modules
        named = [*command, "--out", str(copy), "--own-game", "their_game:Kuhn"]
        assert CliRunner().invoke(app, named).exception is None
    known.clear()
    assert StoredGame.load(game_id, tmp_path / "here").replay().moves
    del sys.modules["their_game"]


def test_a_run_from_elsewhere_imports_nothing_until_it_is_named(provider, tmp_path, monkeypatch):
    module = "from tests.provider import first_open_cell as chat\n"
    (tmp_path / "theirs.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    provider.script.append(Response("no credit", 402))
    with pytest.raises(ModelError):
        run({"m": provider.settings(), "f": "theirs:chat"}, out=tmp_path / "here", concurrency=1)
    del sys.modules["theirs"]
    copy = shutil.copytree(tmp_path / "here", tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="-p 'f=theirs:chat'"):
        resume(out=copy)
    with pytest.raises(UsageError, match="have changed"):
        resume(out=tmp_path / "here", players={"m": provider.settings(model="other")})
    assert "theirs" not in sys.modules
    named = {"f": "theirs:chat", "m": provider.settings()}
    assert resume(out=copy, players=named).players == resume(out=tmp_path / "here").players
    del sys.modules["theirs"]
