import json

import pytest
from typer.testing import CliRunner

from llm_envs import UsageError
from llm_envs.baselines.web_of_lies import reward, solve
from llm_envs.cli.main import app
from tests.command import llm_envs_command


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def puzzles(arguments):
    return CliRunner().invoke(app, ["puzzles", *arguments.split()], catch_exceptions=False)


def rows_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_the_defaults_write_synlogics_layout_and_fields(tmp_path):
    done = llm_envs_command("puzzles", cwd=tmp_path)
    path = "data/num_person_10/difficulty_3/statement_type_0/num_of_data_100/data.jsonl"
    assert (done.returncode, done.stdout) == (0, f"100 puzzles are in {path}\n")
    rows = rows_of(tmp_path / path)
    assert len({row["question"] for row in rows}) == len(rows) == 100
    assert {tuple(row) for row in rows} == {("question", "answer", "difficulty", "metadata")}
    assert all(solve(row["question"]) == row["answer"] for row in rows)


def test_flags_take_underscores_or_hyphens(tmp_path):
    flags = "--num_of_data 7 --max_attempts 1 --num_person 6 --statement_type 2 --difficulty 5"
    puzzles(f"{flags} --language zh --out one.jsonl")
    puzzles(f"{flags.replace('_', '-')} --language zh --out sets")
    other = tmp_path / "sets/num_person_6/difficulty_5/statement_type_2/num_of_data_7/data.jsonl"
    assert rows_of(tmp_path / "one.jsonl") == rows_of(other)
    assert "真话" in other.read_text(encoding="utf-8")
    for row in rows_of(other):
        assert set(row["answer"].split(", ")) <= {"是", "否", "未知"}
        assert reward(solve(row["question"]), row["answer"]) == 1


def test_seeds_share_no_puzzle(tmp_path):
    puzzles("--out a.jsonl")
    puzzles("--out b.jsonl --seed 1")
    rows = rows_of(tmp_path / "a.jsonl") + rows_of(tmp_path / "b.jsonl")
    assert len({row["question"] for row in rows}) == 200


@pytest.mark.parametrize("change", ["--language zh", "--num-of-data 99", "--num-of-data 101"])
def test_a_different_file_is_replaced_only_on_request(tmp_path, change):
    path = tmp_path / "a.jsonl"
    puzzles("--out a.jsonl")
    before = path.read_bytes()
    assert puzzles("--out a.jsonl").exit_code == 0
    with pytest.raises(UsageError, match="--overwrite"):
        puzzles(f"--out a.jsonl {change}")
    assert path.read_bytes() == before
    puzzles(f"--out a.jsonl {change} --overwrite")
    assert path.read_bytes() != before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--num_of_data 0", "num_of_data is from 1"),
        ("--num_of_data 10000001", "num_of_data is from 1"),
        ("--max_attempts 0", "max_attempts"),
        ("--num_person 201", "4 to 200"),
        ("--statement_type 3", "statement_type"),
        ("--language fr", "en .English. or zh"),
        ("--seed -1", "A seed is"),
    ],
)
def test_a_wrong_flag_is_named_and_nothing_is_written(tmp_path, flags, cause):
    with pytest.raises(UsageError, match=cause):
        puzzles(flags)
    assert not list(tmp_path.iterdir())
