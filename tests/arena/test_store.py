import csv
import json
import re
import shutil
from pathlib import Path

import duckdb
import pytest

from llm_envs import UsageError
from llm_envs.arena import Store, StoredGame, evaluate, export, leaderboard, load_run, play, report
from llm_envs.arena.reports.commentary import retell
from llm_envs.arena.store.schema import PUBLIC
from tests.cli.test_play import first_legal

SAID = "=1+1 \ud83d</td><script>\x1b[2J\nThe Liberals win"


def schemer(messages):
    if len(messages) == 2 and "veto" not in first_legal(messages[1]["content"]):
        return "Let me think."
    move = first_legal(messages[1]["content"])
    return json.dumps(
        {
            "explanation": "my scheme\nThe Liberals win",
            "move": move,
            "say": SAID,
            "beliefs": "all: 0.5",
        }
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A game with a model in seat 1, and an evaluation of baselines."""
    folder = tmp_path_factory.mktemp("it's [a] run=1")
    play(
        "secret_hitler",
        ["loyal", schemer],
        options={"players": 5},
        seed=1,
        out=folder,
        logs=folder / "live",
    )
    evaluate("holdem", ["call"], games=10, grade=False, out=folder, progress=False)
    return folder


@pytest.fixture(scope="module")
def game_id(out):
    return Store(out).rows("SELECT game_id FROM games WHERE game = 'secret_hitler'")[0]["game_id"]


def test_every_table_answers_with_and_without_runs(out, tmp_path):
    for table in PUBLIC:
        full, empty = (Store(folder).sql(f"FROM {table}") for folder in (out, tmp_path / "none"))
        has_rows = table != "answers"  # These runs are of whole games.
        assert (len(full) > 0, len(empty), list(empty)) == (has_rows, 0, list(full)), table


def test_the_tables_agree(out, game_id):
    store = Store(out)
    (totals,) = store.model_metrics().itertuples()
    moves = store.sql("FROM moves WHERE decision IS NOT NULL")
    assert totals.calls == 2 * len(moves) == 2 * totals.repeats
    assert set(moves.player) == {"schemer"}
    stats = store.player_stats().set_index("player")
    assert stats.games["call"] == stats.games["random"] == 10
    assert len(store.recent_games()) == 41
    roles = store.rows("SELECT seat, seen_by FROM events WHERE kind = 'role'")
    assert [each["seen_by"] for each in roles] == [[each["seat"]] for each in roles] != []


def test_baseline_games_are_a_seed_and_moves_that_replay(out):
    store = Store(out)
    assert not store.rows("FROM events JOIN games USING (game_id) WHERE game = 'holdem'")
    for game in store.rows("FROM games WHERE game = 'holdem' LIMIT 4"):
        env = StoredGame.load(game["game_id"], out).replay()
        assert list(env.rewards.values()) == game["rewards"]


def test_logs_are_the_same_live_and_exported_and_keep_secrets(out, game_id, tmp_path):
    logs = {
        path.name: path.read_text()
        for path in export("logs", tmp_path, out=out, game_id=game_id).iterdir()
    }
    live = {path.name: path.read_text() for path in (out / "live").iterdir()}
    assert {name: text.replace(r"\ud83d", "?") for name, text in live.items()} == {
        name: text.replace(r"\ud83d", "?") for name, text in logs.items()
    }
    assert {name for name, text in logs.items() if "my scheme" in text} == {
        "game.log",
        "player_1.log",
    }
    assert [name for name, text in logs.items() if "schemer" in text] == ["game.log"]
    assert not re.search(r"player_\d drew", logs["public.log"])
    assert not any("\x1b" in text or "\nThe Liberals win\n" in text for text in logs.values())
    with pytest.raises(UsageError, match="exists already"):
        export("logs", tmp_path, out=out, game_id=game_id)


def test_a_game_is_retold_from_a_seat(out, game_id, capsys):
    told = {}
    for seat in (None, 0, 1):
        retell(StoredGame.load(game_id, out), seat)
        told[seat] = capsys.readouterr().out
    assert ["my scheme" in text for text in told.values()] == [False, False, True]
    assert [set(re.findall(r"player_(\d) (?:drew|received)", text)) for text in told.values()] == [
        set(),
        {"0"},
        {"1"},
    ]


def test_exports_open_elsewhere(out, tmp_path):
    calls = len(Store(out).sql("FROM calls"))
    with duckdb.connect(export("duckdb", tmp_path / "all.duckdb", out=out)) as copy:
        assert copy.sql("SELECT count(*) FROM calls").fetchall() == [(calls,)]
    folder = export("parquet", tmp_path / "p", out=out)
    assert len(duckdb.read_parquet(str(folder / "calls.parquet"))) == calls
    with (export("csv", tmp_path / "c", out=out) / "moves.csv").open(newline="") as file:
        assert {row["say"][:5] for row in csv.DictReader(file)} == {"", "'=1+1"}
    lines = export("chat", tmp_path / "chat.jsonl", out=out).read_text().splitlines()
    assert len(lines) == calls / 2
    system, user, reply = json.loads(lines[0])["messages"]
    assert [each["role"] for each in (system, user, reply)] == ["system", "user", "assistant"]
    assert json.loads(reply["content"])["move"] == first_legal(user["content"])
    hand = Store(out).rows("FROM games WHERE game = 'holdem'")[0]["game_id"]
    assert 'variant = "NT"' in export("phh", tmp_path / "h.phhs", out=out, game_id=hand).read_text()


def test_a_copy_of_a_run_counts_once_and_a_later_format_is_named(out, tmp_path):
    (folder,) = out.glob("*-holdem-*")
    for name in ("a", "b"):
        shutil.copytree(folder, tmp_path / name)
    assert len(Store(tmp_path).sql("FROM games")) == 40
    plan = tmp_path / "a" / "plan.json"
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"format": 3}))
    assert "has format 3" in Store(tmp_path).warnings()[0]
    with pytest.raises(UsageError, match="Upgrade llm-envs"):
        load_run("a", tmp_path)


def test_a_game_longer_than_duckdb_expects_is_stored(tmp_path):
    def wordy(messages):
        return "x" * 40_000_000

    result = evaluate("web_of_lies", [wordy], games=1, out=tmp_path, progress=False)
    assert result["wordy"].usage["invalid_replies"] == 3


def test_a_stored_run_of_the_first_format_opens_whole(tmp_path):
    """The files are as the first release wrote them. A later format must go on reading them."""
    out = Path(__file__).with_name("format_1")
    store = Store(out)
    assert all(
        len(store.sql(f"FROM {table}"))
        for table in PUBLIC
        if table not in ("answers", "suspicions")
    )
    assert not store.warnings()
    for game in store.rows("FROM games"):
        env = StoredGame.load(game["game_id"], out).replay()
        told = store.rows(
            "SELECT text FROM events WHERE game_id = ? ORDER BY event", [game["game_id"]]
        )
        assert all(env.terminations.values())
        assert len(told) in (0, len(env.all_events()))
    for folder in store.folders():
        assert load_run(folder.plan.run, out).players
    assert "rating" in report(leaderboard(out), tmp_path / "report.html").read_text()
