"""A model's moves get the same grades whenever and wherever they are graded."""

import os
import re

import pytest

from llm_envs.arena import Store, evaluate
from llm_envs.arena.run import early_grading, workers


def gunner(messages):
    """Fires at the first untried cell, but has no answer at some of its turns."""
    text = messages[1]["content"]
    board = text[text.index("Your shots") :]
    if board.count(" .") % 7 == 0:
        return "Pass."
    row = re.search(r"(?m)^([A-Z])((?: [^.\s])*) \.", board)
    return f"{row[1]}{len(row[2]) // 2 + 1}"


def graded(folder):
    options = {"size": 6, "fleet": (3, 2)}
    evaluate("battleship", [gunner], games=3, options=options, out=folder, progress=False)
    query = "SELECT grades, measures FROM stored_games ORDER BY number"
    rows = Store(folder).rows(query)
    return [row for row in rows if row["grades"]]


@pytest.fixture(scope="module")
def at_the_end(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(early_grading, "_LEAST_MOVES", 1000)
        return graded(tmp_path_factory.mktemp("late"))


@pytest.fixture
def reviewed_here(monkeypatch):
    """The length of the game in each review that this process makes."""
    lengths, review = [], workers.review

    def counted(scoring, request):
        lengths.append(len(request.record.moves))
        return review(scoring, request)

    monkeypatch.setattr(workers, "review", counted)
    return lengths


@pytest.fixture
def busy(monkeypatch):
    for name, value in (("_BUSY_SECONDS", 0), ("_BUSY_SHARE", 0), ("_MOST_ON_THREAD", 1)):
        monkeypatch.setattr(workers, name, value)


def test_moves_are_graded_during_the_game(tmp_path, at_the_end, reviewed_here):
    assert graded(tmp_path) == at_the_end
    assert len(at_the_end) == 3 < len(reviewed_here)
    assert min(reviewed_here) < 12


def test_busy_reviews_move_to_a_process(tmp_path, busy, at_the_end, reviewed_here):
    assert graded(tmp_path) == at_the_end
    assert len(reviewed_here) == 2


def test_reviews_return_if_it_dies(tmp_path, busy, monkeypatch, at_the_end, reviewed_here):
    monkeypatch.setattr(workers, "_review", lambda packed, request: os._exit(1))
    assert graded(tmp_path) == at_the_end
    assert len(reviewed_here) > 3
