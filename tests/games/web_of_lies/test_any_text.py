"""Any text or file is a puzzle whose answers are proven, or a UsageError."""

import contextlib
import json
import re
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llm_envs
from llm_envs import UsageError
from llm_envs.baselines.web_of_lies import solve
from llm_envs.games.web_of_lies.dataset import DatasetWarning
from llm_envs.games.web_of_lies.export import puzzles

ROWS = [next(puzzles(1, language=each, statement_type=2, num_person=6)) for each in ("en", "zh")]
JSON = st.recursive(
    st.none() | st.floats() | st.sampled_from(["", "yes", "Al lies. Is Al truthful?", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["question", "answer", "turns", "examples"]), inner)
    ),
    max_leaves=5,
)


@pytest.mark.parametrize("row", ROWS, ids=["en", "zh"])
@settings(max_examples=150)
@given(data=st.data())
def test_a_damaged_puzzle_is_played_or_refused(row, data):
    tokens = re.findall(r"[A-Za-z]+|.", row["question"], re.DOTALL)
    token = st.sampled_from(["", *dict.fromkeys(tokens)]) | st.text(max_size=2)
    changes = data.draw(st.dictionaries(st.integers(0, len(tokens)), token, max_size=3))
    text = "".join(changes.get(*each) for each in enumerate(tokens))
    env = llm_envs.make("web_of_lies", statement_type=2)
    try:
        env.reset(options={"puzzle": text})
    except UsageError:
        assert changes
        return
    assert env.observation_space("player_0").contains(env.last()[0])
    for answer in solve(text).split(", "):
        env.step(["yes", "no", "unknown"].index(answer))
    assert env.last()[1] == 1


@given(st.lists(JSON, max_size=3))
def test_any_json_is_a_dataset_or_refused(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("any") / "data.jsonl"
    path.write_text("\n".join(map(json.dumps, values)))
    with contextlib.suppress(UsageError), warnings.catch_warnings():
        warnings.simplefilter("ignore", DatasetWarning)
        env = llm_envs.make("web_of_lies", dataset=path)
        env.reset()
        assert "Is Al truthful?" in env.last()[0]["text"]


def test_a_huge_puzzle_is_refused():
    with pytest.raises(UsageError, match="longer than 200,000"):
        solve("Al lies. " * 120_000 + "Is Al truthful?")
