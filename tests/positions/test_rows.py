"""Graded positions as a library, against what poker and logic are known to demand."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from llm_envs import Move, UsageError, make, positions
from llm_envs.arena.plan.planning import load_scoring
from llm_envs.baselines.web_of_lies import solve
from llm_envs.positions import blocks
from llm_envs.positions.cache import CACHE_VARIABLE
from llm_envs.positions.position import valuing_samples
from llm_envs.positions.rows import make_rows
from tests.command import llm_envs_command
from tests.positions.fixed_answers import fixed_answer_scores

PLAYED_OUT = ["holdem", "draw_poker", "secret_hitler", "avalon", "werewolf"]


def rows_of(game, count, seed=0, **options):
    return list(positions.generate(game, count, seed, **options))


def prompts(rows):
    return [row["prompt"][-1]["content"] for row in rows]


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    def move_to(name):
        monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / name))
        return tmp_path / name

    move_to("cache")
    return move_to


def test_kuhn_poker_asks_only_what_dominance_settles():
    for row in rows_of("kuhn_poker", 60):
        text = prompts([row])[0]
        if row["kind"] == "facing a bet":
            assert "holds Q" not in text  # The equilibrium mixes its calls and folds.
            king = "holds K" in text
            assert row["values"] == {"fold": -1, "call": 2 if king else -2}
            assert row["best"] == ("call" if king else "fold")


def test_a_puzzles_best_answer_is_the_one_that_its_text_proves():
    for options in ({}, {"num_person": 20}):
        rows = rows_of("web_of_lies", 8, **options)
        assert len({row["best"] for row in rows}) > 5
        for row in rows:
            answer = solve(prompts([row])[0])
            wrong = ("no" if answer.startswith("yes") else "yes") + answer[answer.index(",") :]
            assert row["best"] == answer
            assert [positions.reward(row, f"**{each}**") for each in (answer, wrong)] == [1, 0]
            assert row["chance"] == pytest.approx(0.5 ** len(answer.split()), abs=0.002)


def test_rewards_run_from_the_worst_move_to_the_best():
    row = next(row for row in rows_of("leduc_poker", 100) if len(set(row["values"].values())) == 3)
    worst, middle, best = sorted(row["values"], key=row["values"].get)
    low, value, high = sorted(row["values"].values())
    assert positions.reward(row, json.dumps({"move": best})) == 1
    assert positions.reward(row, [{"role": "assistant", "content": best}]) == 1
    assert positions.reward(row, middle) == pytest.approx((value - low) / (high - low))
    for reply in (worst, "", "check", "I cannot decide.", []):
        assert positions.reward(row, reply) == 0


def test_a_longer_run_begins_with_a_shorter_one_however_it_was_made(own_cache, monkeypatch):
    whole = rows_of("leduc_poker", 130)
    own_cache("in steps")
    for count in (3, 40, 101, 130):
        assert rows_of("leduc_poker", count) == whole[:count]
    monkeypatch.setattr(blocks, "assess", None)
    assert rows_of("leduc_poker", 120) == whole[:120]


def test_workers_make_the_same_positions(own_cache):
    shared = list(make_rows("web_of_lies", 150, 0, {}, workers=2))
    own_cache("alone")
    assert shared == rows_of("web_of_lies", 150)


def test_no_position_of_a_large_game_comes_twice():
    rows = rows_of("battleship", 30) + rows_of("battleship", 30, seed=1)
    assert len(set(prompts(rows))) == len({row["id"] for row in rows}) == 60


def test_a_damaged_or_unwritable_cache_changes_nothing(own_cache):
    folder = own_cache("cache")
    rows = rows_of("leduc_poker", 5)
    (block,) = folder.glob("*/0.json")
    block.write_bytes(block.read_bytes()[:100])
    assert rows_of("leduc_poker", 5) == rows
    own_cache("a file").write_text("")
    assert rows_of("leduc_poker", 5) == rows


def test_a_changed_file_of_puzzles_gives_new_positions(tmp_path):
    path, found = tmp_path / "puzzles.jsonl", []
    for seed in (1, 2):
        puzzles = prompts(rows_of("web_of_lies", 8, seed))
        path.write_text("".join(json.dumps({"question": text}) + "\n" for text in puzzles))
        found = prompts(rows_of("web_of_lies", 3, dataset=str(path)))
        assert set(found) <= set(puzzles)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_written_file_loads_and_rewards_in_another_process(tmp_path, suffix):
    path = positions.save(rows := rows_of("leduc_poker", 30), tmp_path / f"a [1].{suffix}")
    path = path.rename(tmp_path / f"rows.{suffix}")
    program = f"""
import datasets, json
from llm_envs import positions
rows = datasets.Dataset.{"from_json" if suffix == "jsonl" else "from_parquet"}({str(path)!r})
print(json.dumps([[row, positions.reward(row, row["best"])] for row in rows]))"""
    quiet = {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=os.environ | quiet)
    for (loaded, reward), row in zip(json.loads(printed), rows, strict=True):
        assert (loaded["prompt"], reward) == (row["prompt"], 1)
        assert loaded["values"] == pytest.approx(row["values"])


def test_a_row_is_read_as_other_tables_give_it():
    row = rows_of("kuhn_poker", 1)[0]
    for values in (json.dumps(row["values"]), {"raise": None, **row["values"]}):
        assert positions.reward(row | {"values": values}, row["best"]) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"replay": "{"}, "not a row"),
        ({"values": None}, "not a row"),
        ({"best": "dance"}, "highest value"),
        ({"game": "leduc_poker"}, "does not follow"),
        ({"game": "this:Game"}, "imported"),
    ],
)
def test_a_wrong_row_is_refused(change, cause):
    with pytest.raises(UsageError, match=cause):
        positions.reward(rows_of("kuhn_poker", 1)[0] | change, "call")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("kuhn_poker", 0), "from 1 to"),
        (("kuhn_poker", 1, -1), "seed"),
        (("kuhn", 1), "kuhn_poker"),
        (("tests.arena.own_games:Kuhn", 1), "no grader"),
    ],
)
def test_a_wrong_request_is_refused_at_once(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        positions.generate(*arguments)


def test_the_command_writes_a_file_and_overwrites_none(tmp_path):
    path = tmp_path / "new" / "rows.jsonl"
    done = llm_envs_command("positions", "kuhn_poker", "--count", 7, "--seed", 3, "--to", path)
    assert done.returncode == 0, done.stderr
    assert list(map(json.loads, path.read_text().splitlines())) == rows_of("kuhn_poker", 7, 3)
    assert "kuhn_poker is too small to split" in done.stderr
    for wrong, cause in ((path, "exists already"), (tmp_path / "rows.csv", "neither")):
        with pytest.raises(UsageError, match=cause):
            positions.save([], wrong)


@pytest.mark.parametrize(
    ("game", "count"),
    [
        *((game, 100) for game in ("kuhn_poker", "leduc_poker", "web_of_lies")),
        ("battleship", 30),
        *(pytest.param(game, 40, marks=pytest.mark.slow) for game in PLAYED_OUT),
    ],
)
def test_no_fixed_answer_scores(game, count):
    assert max(fixed_answer_scores(rows_of(game, count)).values()) <= 0.2


@pytest.mark.slow
@pytest.mark.parametrize("game", PLAYED_OUT)
def test_a_prompt_and_its_values_follow_from_what_the_seat_knows(game):
    (row,) = rows_of(game, 1)
    scoring = load_scoring(game, json.loads(row["options"]))
    replay, env = json.loads(row["replay"]), make(game)
    env.reset(replay["seed"])
    for move in replay["moves"]:
        env.step(Move(**move | {"then": (), "amounts": ()}) if isinstance(move, dict) else move)
    seat, prompt = env.agent_selection, prompts([row])[0]
    assert env.observe(seat)["text"].strip() in prompt
    # A secret may be told as part of a line: "player_1 knows that player_5 is Hitler."
    seen = "\n".join(env.narrate(event) for event in env.events(seat))
    hidden = [line for event in env.all_events() if (line := env.narrate(event)) not in seen]
    assert hidden
    assert not [line for line in hidden if line in prompt]

    in_another_world = env.resample(seat, seed=1).observe(seat)
    moves = scoring.grader.candidates(in_another_world)
    values = valuing_samples(scoring.grader, in_another_world, moves).mean(axis=0)
    for move, value in zip(moves, values, strict=True):
        if row["values"][move.name] != row["values"][row["best"]]:
            assert row["values"][move.name] == pytest.approx(value)


def test_an_odd_bet_size_is_valued_like_its_neighbours():
    rows = (row for row in positions.generate("holdem", 20) if len(row["values"]) > 4)
    row = next(row for row in rows if row["best"] == "fold")
    largest = list(row["values"])[-1]
    verb, _, total = largest.rpartition(" ")
    odd = f"{verb} {int(total) - 1}"
    assert odd not in row["values"]
    assert positions.reward(row, odd) == pytest.approx(positions.reward(row, largest), abs=0.1)
    assert positions.reward(row, f"{verb} {int(list(row['values'])[2].split()[-1]) + 1}") > 0


def test_two_processes_make_a_block_between_them_once(own_cache, tmp_path):
    program = """
from llm_envs import positions
from llm_envs.positions import blocks
search, made = blocks.Series._search, []
blocks.Series._search = lambda *given: made.append(1) or search(*given)
rows = list(positions.generate("leduc_poker", 100))
print(len(made))"""
    both = [subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) for _ in "ab"]
    assert sum(int(each.communicate()[0]) for each in both) == 100


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_rows_grade_after_pandas_has_guessed_their_types(tmp_path, suffix):
    """Numbered cells become integers, and a missing role becomes NaN."""
    rows = list(positions.generate("battleship", 3, size=5, fleet=(3, 2), cells="numbered"))
    if suffix == ".csv":
        pd.read_parquet(positions.save(rows, tmp_path / "rows.parquet")).to_csv(
            tmp_path / "rows.csv"
        )
        table = pd.read_csv(tmp_path / "rows.csv")
    else:
        table = pd.read_json(positions.save(rows, tmp_path / "rows.jsonl"), lines=True)
    for row, loaded in zip(rows, table.to_dict("records"), strict=True):
        worst = min(row["values"], key=row["values"].get)
        assert [positions.reward(loaded, move) for move in (row["best"], worst)] == [1, 0]


@pytest.mark.parametrize(
    ("column", "cell", "problem"),
    [
        ("options", "[]", "is not a JSON object"),
        ("values", "{'call': 1.0}", "is not JSON"),
        ("replay", " " * 5_000_001, "has more than 5,000,000 characters"),
    ],
    ids=["list", "repr", "long"],
)
def test_a_bad_cell_is_named(column, cell, problem):
    (row,) = positions.generate("leduc_poker", 1)
    with pytest.raises(UsageError, match=f"its '{column}' {problem}"):
        positions.reward(row | {column: cell}, "call")
