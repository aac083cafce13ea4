"""A batch gives the same results however it is parted into threads and blocks."""

import copy
import threading

import numpy as np
import pytest

import llm_envs
from llm_envs import IllegalMove, UsageError
from llm_envs.core.batch import Batch
from llm_envs.core.game import Game
from llm_envs.core.registry import load_game
from llm_envs.core.threads import Threads

FIELDS = "observation action_mask seat rewards done truncated final_observation".split()  # noqa: SIM905


def assert_alike(steps, expected_steps):
    for step, expected in zip(steps, expected_steps, strict=True):
        for field in FIELDS:
            np.testing.assert_array_equal(getattr(step, field), getattr(expected, field))


def play_alike(batches, steps):
    """Gives all the steps of the first, having compared them only once the last is made."""
    histories = [[batch.step(batch.sample()) for _ in range(steps)] for batch in batches]
    for history in histories[1:]:
        assert_alike(history, histories[0])
    assert all(batch.seeds == batches[0].seeds for batch in batches)
    return histories[0]


def started(game, count, threads):
    batches = [Batch(game, count, seed=3, threads=each) for each in threads]
    for batch in batches:
        batch.reset()
    return batches


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("holdem", {}, 1500),
        ("battleship", {"size": 5, "fleet": [2]}, 1100),
        ("web_of_lies", {"num_person": 4}, 7),
        ("kuhn_poker", {}, 2),
    ],
)
def test_threads_change_no_result(name, options, count):
    steps = play_alike(started(load_game(name, options), count, (1, 2, 3)), 48)
    assert sum(step.done.sum() for step in steps) >= count


@pytest.mark.parametrize("name", ["holdem", "werewolf", "web_of_lies"])
def test_blocks_change_no_result(name, monkeypatch):
    (whole,) = started(game := load_game(name, {}), 50, (1,))
    expected = [whole.step(whole.sample()) for _ in range(80)]
    monkeypatch.setattr("llm_envs.core.batch._BLOCK_GAMES", 7)
    monkeypatch.setattr("llm_envs.core.batch._BLOCK_BYTES", 0)
    batches = started(game, 50, (1, 2))
    assert_alike(play_alike(batches, 80), expected)
    assert [len(batch._blocks) for batch in batches] == [7, 6]
    assert any(step.done.any() for step in expected)


def test_threads_change_no_result_of_plain_states():
    game = load_game("leduc_poker", {})
    game.state_array = lambda count, fork: Game.state_array(game, count, fork)
    assert any(step.done.any() for step in play_alike(started(game, 9, (1, 4)), 20))


def test_every_thread_stops_games_at_the_limit():
    game = load_game("battleship", {})
    game.max_moves = 5
    steps = play_alike(started(game, 6, (1, 2)), 11)
    assert [number for number, step in enumerate(steps, 1) if step.truncated.any()] == [5, 10]
    assert steps[4].done.all()
    assert steps[4].action_mask.all()
    assert len(steps[4].final_observation) == 6


def test_a_copy_of_a_threaded_batch_plays_on_alike():
    (batch,) = started(load_game("kuhn_poker", {}), 8, (2,))
    batch.step(batch.sample())
    batches = [batch, copy.deepcopy(batch)]
    play_alike(batches, 5)
    for each in batches:
        each.reset()
    play_alike(batches, 5)


def test_an_illegal_move_in_one_thread_stops_all():
    batches = started(load_game("battleship", {}), 4, (1, 2))
    with pytest.raises(IllegalMove, match="game 3"):
        batches[1].step([0, 0, 0, 100])
    play_alike(batches, 2)


@pytest.mark.parametrize("threads", [0, -1, 1.5, "2", None, 1000])
def test_a_wrong_count_of_threads_is_refused(threads):
    with pytest.raises(UsageError, match="1 to 256 threads"):
        llm_envs.make_batch("battleship", 4, threads=threads)


def test_a_slow_thread_leaves_its_blocks_to_the_others():
    caller, done_by_caller = threading.current_thread(), []
    helper_began, rest_done = threading.Event(), threading.Event()

    def work(block):
        if threading.current_thread() is caller:
            assert helper_began.wait(60)
            done_by_caller.append(block)
            if len(done_by_caller) == 7:
                rest_done.set()
        else:
            helper_began.set()
            assert rest_done.wait(60)
        return -block

    assert Threads(2).map(work, range(8)) == [0, -1, -2, -3, -4, -5, -6, -7]
    assert done_by_caller == [0, 1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("failing", [0, 1], ids=["the caller", "a helper"])
def test_an_error_is_raised_once_all_threads_have_stopped(failing):
    both_began, finished = threading.Barrier(2, timeout=60), []

    def work(block):
        both_began.wait()
        if block == failing:
            raise IndexError("of the work")
        finished.append(block)

    with pytest.raises(IndexError, match="of the work"):
        Threads(2).map(work, range(2))
    assert finished == [1 - failing]
