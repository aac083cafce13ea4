import numpy as np
import pytest

from benchmarks.social import calibration
from llm_envs.baselines import make_policy
from tests.games.avalon.table import TEN, Table, human_games, human_moves, human_table


def beliefs(table, seat):
    return make_policy("bayes", table.game).beliefs(table.game.observe(f"player_{seat}"))


def test_before_play_beliefs_are_what_each_role_is_shown():
    table = Table(TEN)
    assert beliefs(table, 2) == pytest.approx([4 / 9] * 2 + [0] + [4 / 9] * 7)
    assert beliefs(table, 0) == pytest.approx([0, *[1 / 6] * 5, 1, 1, 1 / 6, 1])
    assert beliefs(table, 1) == pytest.approx([1 / 2, 0, *[3 / 7] * 5, 1 / 2, 3 / 7, 3 / 7])
    assert beliefs(table, 6) == pytest.approx([*[1 / 7] * 6, 1, 1, 1, 1 / 7])


def test_a_fail_convicts_ones_only_companion():
    table = Table().quest(1, 3, fails=(3,))
    assert beliefs(table, 1)[3] == pytest.approx(1)
    assert 1 <= beliefs(table, 2)[[1, 3]].sum() < 1.5


def test_the_assassin_names_the_seat_that_always_knew():
    table = Table()
    for clean in ((0, 1), (0, 1, 2), (1, 2)):
        table.propose(*clean[1:], 4, yes=(1, 2)).quest(*clean)
    assassin, name = make_policy("bayes", table.game, 0), table.game.game.wording.move_name
    targets = [name(assassin.act(table.game.last()[0]), None) for _ in range(50)]
    assert targets.count("assassinate 0") > 25


def test_an_accusation_raises_suspicion_and_a_vouch_lowers_it():
    def suspicion(remark):
        return beliefs(Table(talk=1).play("propose 0 1", remark), 2)[3]

    assert suspicion("vouch for 3") + 0.01 < suspicion("pass") < suspicion("accuse 3") - 0.01
    assert beliefs(Table(talk=1).play("propose 0 1", "claim minion"), 2)[0] > 0.8


def test_bayes_reads_people_better_than_a_guess():
    """At the first Servant's votes, in the half of the games that it was not fitted to."""
    pairs, guesses = [], []
    for game in human_games()[1::2]:
        if "LOYAL FOLLOWER" not in game["roles"]:
            continue
        table, servant = human_table(game), game["roles"].index("LOYAL FOLLOWER")
        evil = [role not in ("MERLIN", "PERCIVAL", "LOYAL FOLLOWER") for role in game["roles"]]
        for seat, move in human_moves(game):
            if seat == servant and move in ("approve", "reject"):
                pairs.extend(np.delete(np.column_stack([beliefs(table, seat), evil]), seat, 0))
                guesses += [sum(evil) / (len(evil) - 1)] * (len(evil) - 1)
            table.play(move)
    brier, error = calibration(np.array(pairs))
    guess = np.mean((np.array(pairs)[:, 1] - guesses) ** 2)
    print(f"Brier {brier:.3f} against {guess:.3f} for a guess, calibration error {error:.3f}")
    assert brier < guess
    assert error < 0.06
