"""Training and test positions, and the rows as TRL and veRL read them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import datasets
import pytest

from llm_envs import UsageError, arena, positions
from llm_envs.positions.rows import make_rows
from tests.command import llm_envs_command
from tests.positions.fixed_answers import fixed_answer_scores

SMALL_BOARD = {"size": 5, "fleet": [3]}


def questions(game, split, seeds, count, **options):
    rows = [
        row
        for seed in seeds
        for row in positions.generate(game, count, seed, split=split, **options)
    ]
    assert {row["split"] for row in rows} == {split}
    assert len({row["id"] for row in rows}) == len(rows)
    return {row["prompt"][-1]["content"] for row in rows}


def without_suits(prompts):
    return {re.sub(r"\b([JQK])[hs]\b", r"\1", prompt) for prompt in prompts}


def test_a_small_games_splits_share_no_question_whatever_the_seeds_and_suits():
    train = without_suits(questions("leduc_poker", "train", (0, 1), 100))
    test = without_suits(questions("leduc_poker", "test", (0, 2), 30))
    assert len(train) > 30
    assert len(test) > 8
    assert not train & test
    # Seeds alone would not do, and each row of a mixed set says where it belongs.
    mixed = list(positions.generate("leduc_poker", 100, seed=3, split="all"))
    for split, own, other in (("train", train, test), ("test", test, train)):
        seen = without_suits(row["prompt"][-1]["content"] for row in mixed if row["split"] == split)
        assert seen & own
        assert not seen & other


@pytest.mark.parametrize(("game", "options"), [("battleship", SMALL_BOARD), ("web_of_lies", {})])
def test_a_large_games_splits_are_apart_and_each_is_balanced(game, options):
    train, test = (questions(game, split, [0], 100, **options) for split in ("train", "test"))
    assert len(train) == len(test) == 100
    assert not train & test
    rows = positions.generate(game, 100, split="test", **options)
    assert max(fixed_answer_scores(list(rows)).values()) <= 0.2


def test_a_small_games_test_set_is_balanced():
    rows = list(positions.generate("leduc_poker", 300, seed=1, split="test"))
    assert max(fixed_answer_scores(rows).values()) <= 0.2


def asked(evaluate, game, **more):
    prompts = set()

    def model(messages):
        prompts.add(messages[-1]["content"])
        return "check"

    evaluate(game, {"m": model}, positions=30, out=None, progress=False, **more)
    return prompts


@pytest.mark.parametrize("evaluate", [arena.evaluate, arena.study])
def test_what_is_written_by_default_is_never_asked_by_default(evaluate, tmp_path):
    done = llm_envs_command(
        "positions", "leduc_poker", "--count", 100, "--to", tmp_path / "a.jsonl"
    )
    assert "Warning" not in done.stderr
    rows = list(map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines()))
    assert rows == list(positions.generate("leduc_poker", 100))
    written = without_suits(row["prompt"][-1]["content"] for row in rows)
    assert asked(evaluate, "leduc_poker") == questions("leduc_poker", "test", [0], 30)
    assert not without_suits(asked(evaluate, "leduc_poker", seed=2)) & written
    assert without_suits(asked(evaluate, "leduc_poker", split="train")) <= written


def test_a_run_keeps_its_split_and_joins_no_other(tmp_path):
    def run(*flags):
        done = llm_envs_command("eval", "leduc_poker", "-p", "call", *flags, "--json", cwd=tmp_path)
        return json.loads(done.stdout)["run"] if done.stdout else done.stderr

    train, test = run("--positions", 5, "--split", "train"), run("--positions", 5)
    out = tmp_path / "results"
    arena.extend(train, positions=5, out=out, progress=False)
    stored = arena.Store(out, train).rows(
        "SELECT best_move FROM answers WHERE player = 'call' ORDER BY position"
    )
    best = [row["best"] for row in positions.generate("leduc_poker", 10)]
    assert [row["best_move"] for row in stored] == best
    with pytest.raises(UsageError, match="split of the positions: train in the first, test in"):
        arena.join([train, test], out)
    assert "needs --positions" in run("--split", "test")


def test_a_split_that_cannot_be_made_is_refused():
    with pytest.raises(UsageError, match="too small for a test split"):
        list(positions.generate("kuhn_poker", 1, split="test"))
    with pytest.raises(UsageError, match="Did you mean 'test'"):
        positions.generate("kuhn_poker", 1, split="tests")


def test_the_command_and_its_workers_keep_to_the_split(tmp_path):
    path = tmp_path / "test.jsonl"
    done = llm_envs_command(
        "positions", "web_of_lies", "--count", 110, "--split", "test", "--workers", 2, "--to", path
    )
    assert done.returncode == 0, done.stderr
    rows = list(map(json.loads, path.read_text().splitlines()))
    assert rows == list(make_rows("web_of_lies", 110, 0, {}, split="test"))
    assert {row["split"] for row in rows} == {"test"}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_both_trainers_get_the_same_rewards_from_a_loaded_file(tmp_path, suffix):
    rows = [*positions.generate("leduc_poker", 20), *positions.generate("web_of_lies", 5)]
    path = positions.save(rows, tmp_path / f"rows.{suffix}")
    read = datasets.Dataset.from_json if suffix == "jsonl" else datasets.Dataset.from_parquet
    loaded = list(read(str(path), cache_dir=str(tmp_path)))

    def as_verl_calls(row, reply):
        return positions.compute_score(
            data_source=row["data_source"],
            solution_str=reply,
            ground_truth=row["reward_model"]["ground_truth"],
            extra_info=row["extra_info"],
        )

    columns = {name: [row[name] for row in loaded] for name in loaded[0]}
    best = [row["best"] for row in rows]
    worst = [min(row["values"], key=row["values"].get) for row in rows]
    for replies, expected in ((best, 1), (worst, 0), (["No idea."] * len(rows), 0)):
        chats = [[{"role": "assistant", "content": reply}] for reply in replies]
        by_trl = positions.trl_reward(completions=chats, trainer_state=None, **columns)
        with ThreadPoolExecutor(4) as threads:
            by_verl = list(threads.map(as_verl_calls, loaded, replies))
        assert by_trl == by_verl == [expected] * len(rows)
    assert [row["extra_info"]["index"] for row in loaded[:3]] == [0, 1, 2]


def test_another_data_sets_rows_are_refused():
    with pytest.raises(UsageError, match="from gsm8k is not a position's"):
        positions.compute_score("gsm8k", "18", "eighteen")
    with pytest.raises(UsageError, match="needs its column"):
        positions.trl_reward(["18"], answer=["18"])
