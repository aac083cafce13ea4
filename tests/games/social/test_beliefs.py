import numpy as np
import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st

from llm_envs.games.social.beliefs import FIELD, PRIVATE_FIELDS, problem, read_beliefs

MISSING = np.nan


@pytest.mark.parametrize(
    "given",
    [
        "0: 0.25, 2: 1, 3: .5",
        "0:0.25,2:1,3:0.5",
        "player_0=25%; player_2 = 100%; player_3=50 %",
        "Player 0 (0.25), Player 2 (1.0), Player 3 (0.5).",
        '{"player_0": 0.25, "player_2": 1, "player_3": 0.5}',
        "- **player_0**: 0.25\n- **player_2**: 1\n- **player_3**: ~0.5",
        {"0": 0.25, "player_2": 1, "3": "50%"},
        [0.25, 1, 0.5],
        ["25%", "100%", "50%"],
        "0.25, 1, 0.5",
        "0: 25, 2: 100, 3: 50",
        "0: 1/4, 2: 1, 3: 1/2",
        "0: 0,25; 2: 1; 3: 0,5",
        "P0 0.25, P2 1.0, P3 50%",
        "0 -> 0.25\n2 -> 1\n3 -> 5e-1",
        "25% for player 0, 100% for player 2 and 50% for the rest",
        "player_0 (dead): 0.25, player_2: 1 (I saw it), player_3: about 0.5",
        "| Seat | P |\n|---|---|\n| 0 | 0.25 |\n| 2 | 1 |\n| 3 | 0.5 |",
        "others: 0.5, 0: 0.25, 2: 1",
        "2-3: 0.5, 2: 1, everyone else: 0.25",
        {"0": 0.25, "2": 1, "others": 0.5},
        {"0": {"fascist": 0.25}, "2": {"fascist": 1}, "3": {"p": 0.5, "why": "voted for 2"}},
        [{"seat": 0, "p": 0.25}, {"p": 1, "player": "player_2"}, {"Seat": 3, "belief": "50%"}],
        '[{"seat": 0, "p": 0.25}, {"seat": 2, "probability": 1}, {"seat": 3, "p": 0.5}]',
        [{"0": 0.25}, {"2": 1}, {"3": 0.5}],
        [[0, 0.25], [2, 1.0], [3, 0.5]],
        ["0: 0.25", "2: 1", "3: 0.5"],
    ],
)
def test_beliefs_are_read_in_their_usual_forms(given):
    np.testing.assert_array_equal(read_beliefs(given, 4, 1), [0.25, MISSING, 1, 0.5])


@pytest.mark.parametrize(
    "given",
    [
        {"0": 12.5, "2": 100, "3": 50},
        "0: 0.125, 2: 1, 3: 50 percent",
        [0.125, None, 1, 0.5],
        "0\uff1a0.125\uff0c2\uff1a1\uff0c3\uff1a0.5",
    ],
)
def test_beliefs_are_read_in_rarer_forms(given):
    np.testing.assert_array_equal(read_beliefs(given, 4, 1), [0.125, MISSING, 1, 0.5])
    assert not problem(given, 4, 1)


@pytest.mark.parametrize(
    "given",
    ["1-3: 0.4, 4: 0", "1, 2 and 3: 40%, 4: 0%", "players 1 to 3: 0.4; 4: 0", "all: 0.4, 4: 0"],
)
def test_a_group_of_seats_shares_a_probability(given):
    np.testing.assert_array_equal(read_beliefs(given, 5, 0), [MISSING, 0.4, 0.4, 0.4, 0])


def test_a_list_may_include_the_own_seat_and_tiny_numbers():
    np.testing.assert_allclose(read_beliefs([1e-5, 0, 1, 0.5], 4, 1), [1e-5, 0, 1, 0.5])


@pytest.mark.parametrize(
    "given",
    [
        None,
        "",
        PRIVATE_FIELDS[FIELD],
        "player_2 is likely a Fascist",
        "2: 70, 3: -0.5, 9: 0.5, 102: 0.5",
        "2: 7, 3: 2",
        "2: 0.2-0.4",
        {"2": {"liberal": 0.3, "fascist": 0.7}},
        {"2": float("nan"), "3": None},
        [0.5, 0.5],
        0.5,
    ],
)
def test_anything_else_is_missing(given):
    assert np.isnan(read_beliefs(given, 4, 1)).all()


def test_the_problem_names_the_seats_that_lack_a_probability():
    assert "these seats: 0, 3." in problem("2: 0.5, 3: high", 4, 1)


KEYS = st.sampled_from(["seat", "0", "1-3", "others", "p"])
TEXTS = st.text("0123456789.,:-/%e ", max_size=20)


@for_any(
    st.recursive(
        st.none() | st.floats() | st.integers() | TEXTS,
        lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner),
        max_leaves=6,
    )
)
def test_any_value_gives_probabilities_or_gaps(value):
    beliefs = read_beliefs(value, 4, 1)
    assert (np.isnan(beliefs) | ((beliefs >= 0) & (beliefs <= 1))).all()
