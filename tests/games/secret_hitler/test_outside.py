"""Against games that people played, and win rates that another simulator found."""

from collections import Counter

import pytest

from llm_envs.games.secret_hitler.state import LIBERAL, Ending, pile_name
from tests.games.secret_hitler.table import human_games, human_moves, human_table
from tests.games.social.table import uniform_win_rate

pytestmark = pytest.mark.slow


def test_human_games_replay_to_their_last_move_and_winner():
    endings = Counter()
    for game in human_games():
        table, alive = human_table(game), set(range(len(game["roles"])))
        for number, turn in enumerate(game["turns"]):
            assert table.seen()["deck_size"] == len(turn["deck"])
            for seat, move in human_moves(turn, alive):
                assert (table.over, table.turn) == (False, seat)
                table.play(move)
            seen = table.seen(turn["president"])
            policy = max(seen["policies"][number], seen["chaos_policies"][number])
            assert policy == {"F": 0, "L": 1, None: -1}[turn.get("enacted")]
            if "president_hand" in turn:
                assert seen["drawn"][number] == turn["president_hand"].count("L")
            if "peek" in turn:
                assert pile_name(seen["learned"][number], 3) == turn["peek"]
        ending = Ending(table.seen()["ending"]).name.lower()
        assert ending == game["derived_end"]
        liberals_win = ending in ("liberal_policies", "hitler_executed")
        won = [(role == "liberal") == liberals_win for role in game["roles"]]
        assert table.rewards == [1 if each else -1 for each in won]
        endings[ending] += 1
    assert (endings.total(), len(endings)) == (298, 4)


@pytest.mark.parametrize(
    ("players", "expected"), [(5, 21.7), (6, 22.0), (7, 21.6), (8, 20.7), (9, 20.4), (10, 19.6)]
)
def test_uniform_play_gives_the_reference_win_rate(players, expected):
    rate, margin = uniform_win_rate(
        "secret_hitler", lambda seen: seen["roles"][seen["seat"]] == LIBERAL, players=players
    )
    assert rate == pytest.approx(expected / 100, abs=margin)
