"""The quick reading of a bare answer line agrees with the full reader."""

from itertools import product

import pytest

from llm_envs.games.web_of_lies.text import PuzzleWording
from llm_envs.wrappers import InvalidReply
from tests.replies import env_after


def readings(env, replies):
    for reply in replies:
        try:
            reading = env.read(reply)
            yield reading, reading.move.name
        except InvalidReply as error:
            yield str(error)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("statement_type", [0, 2])
@pytest.mark.parametrize("people", [4, 7])
def test_it_is_read_as_the_full_reader_would(monkeypatch, language, statement_type, people):
    options = {"language": language, "statement_type": statement_type, "num_person": people}
    env = env_after("web_of_lies", options)
    wording, seen = env.game.wording, env.env.observe("player_0")
    lists = (
        each for size in range(1, 5) for each in product(("yes", "no", "unknown"), repeat=size)
    )
    replies = [wording.answer_line(", ".join(each), seen) for each in lists]
    quick = [move.name for reply in replies if (move := wording.move_on_line(reply, seen))]
    assert quick == wording.legal_moves(seen)

    found = list(readings(env, replies))
    monkeypatch.setattr(PuzzleWording, "move_on_line", lambda *_: None)
    assert found == list(readings(env, replies))
