import numpy as np
import pytest

from llm_envs.games.social.beliefs import FIELD, PRIVATE_FIELDS, read_beliefs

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
    ],
)
def test_beliefs_are_read_in_their_usual_forms(given):
    np.testing.assert_array_equal(read_beliefs(given, 4, 1), [0.25, MISSING, 1, 0.5])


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
        "2: 1/3, 3: 0,75",
        {"2": float("nan"), "3": None},
        [0.5, 0.5],
        0.5,
    ],
)
def test_anything_else_is_missing(given):
    assert np.isnan(read_beliefs(given, 4, 1)).all()
