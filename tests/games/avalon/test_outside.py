"""Against games that people played, and the exact win rates of uniform play."""

from collections import Counter

import pytest

from llm_envs.games.avalon.state import ASSASSIN, Ending
from tests.games.avalon.table import human_games, human_moves, human_table
from tests.games.social.table import uniform_win_rate

pytestmark = pytest.mark.slow

ENDINGS = {
    "good": Ending.THREE_SUCCESSES,
    "three_fails": Ending.THREE_FAILS,
    "five_rejections": Ending.FIVE_REJECTIONS,
    "merlin_killed": Ending.MERLIN_ASSASSINATED,
}


def test_human_games_replay_to_their_last_move_and_winner():
    sizes = Counter()
    for game in human_games():
        table = human_table(game)
        for seat, move in human_moves(game):
            assert (table.over, table.turn) == (False, seat)
            table.play(move)
        seen = table.seen()
        assert seen["ending"] == ENDINGS[game["derived_end"]]
        for number, quest in enumerate(game["quests"]):
            assert seen["fails"][number] == quest.get("num_fails", -1)
        good = [role in ("MERLIN", "PERCIVAL", "LOYAL FOLLOWER") for role in game["roles"]]
        good_wins = game["outcome"] == "GOOD_WIN"
        assert table.rewards == [1 if each == good_wins else -1 for each in good]
        sizes[len(good)] += 1
    assert sizes == dict.fromkeys(range(5, 11), 50)


@pytest.mark.parametrize(
    ("players", "exact"), [(5, 33.3), (6, 25.0), (7, 37.7), (8, 23.4), (9, 40.7), (10, 23.4)]
)
def test_uniform_play_gives_the_exact_win_rate(players, exact):
    rate, margin = uniform_win_rate("avalon", lambda seen: seen["role"] < ASSASSIN, players=players)
    assert rate == pytest.approx(exact / 100, abs=margin)
