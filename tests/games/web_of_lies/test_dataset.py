import json
import pickle

import pytest

import llm_envs
from llm_envs import UsageError
from llm_envs.arena import evaluate
from llm_envs.games.web_of_lies import dataset
from llm_envs.games.web_of_lies.dataset import DatasetWarning
from llm_envs.games.web_of_lies.export import puzzles
from llm_envs.wrappers import TextWrapper
from tests.outside import outside

ROWS = [*puzzles(2), *puzzles(2, language="zh", statement_type=2, num_person=30)]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "data.jsonl"
    path.write_text("\n".join(LINES), encoding="utf-8")
    return path


def questions(path, resets=4):
    env = llm_envs.make("web_of_lies", dataset=path)
    return [env.reset() or env.last()[0]["text"] for _ in range(resets)]


def solver_run(path, games=1000):
    options = {"dataset": path}
    return evaluate(
        "web_of_lies", ["solver"], games=games, options=options, out=None, progress=False
    )


def test_puzzles_come_in_order_and_then_start_over(path):
    assert questions(path, 6) == [row["question"] for row in (*ROWS, *ROWS[:2])]


def test_a_seed_or_an_index_chooses_a_puzzle(path):
    env = pickle.loads(pickle.dumps(TextWrapper(llm_envs.make("web_of_lies", dataset=path))))
    for index, row in enumerate(ROWS):
        for choice in ({"seed": index}, {"seed": 9, "options": {"puzzle": index}}):
            env.reset(**choice)
            assert env.last()[0]["text"].endswith(row["question"])
            assert env.observation_space("player_0").contains(env.last()[0])
            env.step(row["answer"])
            assert env.last()[1] == 1
    with pytest.raises(UsageError, match="from 0 to 3, not 4"):
        env.reset(options={"puzzle": 4})


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("bbh_web_of_lies.json", 250),
        ("bbeh_web_of_lies.json", 200),
        ("livebench_v2_questions.jsonl", 50),
    ],
)
def test_eval_plays_each_public_puzzle_once(name, size):
    result = solver_run(outside(f"web_of_lies/{name}"))
    assert (result["solver"].games, result["solver"].metrics["accuracy"].mean) == (size, 1)
    assert not [remark for remark in result.remarks if "Left out" in remark]


def test_whether_unknown_is_offered_does_not_come_from_the_key(tmp_path):
    request = " Say yes, no or unknown."
    rows = [
        {"input": "Al lies. Is Al truthful?" + request, "target": "no"},
        {"input": "Al lies. Is Bo truthful?" + request, "target": "unknown"},
        {"input": "Al lies. Is Al truthful?", "target": "No"},
    ]
    (tmp_path / "set.json").write_text(json.dumps({"examples": rows}))
    env = llm_envs.make("web_of_lies", dataset=tmp_path / "set.json")
    assert [env.reset() or env.last()[0]["action_mask"][2] for _ in rows] == [1, 1, 0]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + "\r\n".join(LINES) + "\r\n",
        "\n\n".join(LINES) + "\n \n",
        json.dumps(ROWS, indent=2),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        "\n".join(json.dumps(row | {"answer": row["answer"].upper().split(", ")}) for row in ROWS),
    ],
    ids=["windows", "blank lines", "array", "indented", "listed answers"],
)
def test_a_file_reads_the_same_however_it_is_saved(path, saved):
    path.write_bytes(saved.encode())
    assert questions(path) == [row["question"] for row in ROWS]


def test_faulty_puzzles_are_reported_and_not_scored(path):
    faulty = [
        {"question": "Al says Al lies. Does Al tell the truth?", "answer": "yes"},
        {"question": "Al lies. Does Al tell the truth?", "answer": "yes"},
        {"question": "Al says Bo lies. Does Al tell the truth?", "answer": "no"},
        {"question": "Al lies on Mondays. Does Al tell the truth?", "answer": "no"},
        [7],
    ]
    path.write_text("\n".join([LINES[0], *map(json.dumps, faulty), LINES[1]]))
    with pytest.warns(DatasetWarning, match="Left out 5 of the dataset's 7"):
        result = solver_run(path)
    assert result["solver"].games == 2
    assert [remark for remark in result.remarks if remark.startswith("Puzzle")][:4] == [
        "Puzzle 2: The clues contradict each other.",
        "Puzzle 3: Its key is 'yes', but the clues give 'no'.",
        "Puzzle 4: Its key is 'no', but the clues give 'unknown'.",
        "Puzzle 5: This sentence is not understood: 'Al lies on Mondays'.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no puzzle to play"),
        (b'{"prompt": "x"}', "one of the fields"),
        (f"{LINES[0]}\n{LINES[1][:90]}".encode(), "line 2"),
        (b"question,answer\n", "not JSON"),
        (LINES[2].encode("gbk"), "Save it again as UTF-8"),
        (None, "No such file"),
    ],
    ids=["empty", "fields", "torn", "csv", "gbk", "missing"],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.jsonl").write_bytes(content)
    with pytest.raises(UsageError, match=rf"(?s)bad\.jsonl.*{cause}"):
        llm_envs.make("web_of_lies", dataset=tmp_path / "bad.jsonl")


def test_a_huge_file_is_refused_unread(path, monkeypatch):
    monkeypatch.setattr(dataset, "MAX_BYTES", 100)
    with pytest.raises(UsageError, match="larger than"):
        questions(path)


def test_a_changed_file_is_read_again(path):
    questions(path)
    path.write_text(LINES[1])
    assert questions(path, 1) == [ROWS[1]["question"]]
