import pytest

from llm_envs.baselines import make_policy
from tests.games.werewolf.table import Table


def beliefs(table, seat):
    return make_policy("bayes", table.game).beliefs(table.game.observe(f"player_{seat}"))


def move(table, name):
    action = make_policy(name, table.game, 0).act(table.game.last()[0])
    return table.game.game.wording.move_name(action, None)


def test_a_victim_is_innocent_and_a_finding_is_certain():
    table = Table().night(0, inspect=5)
    assert beliefs(table, 1) == pytest.approx([0, 0] + [2 / 5] * 5)
    assert beliefs(table, 3) == pytest.approx([0, 1 / 4, 1 / 4, 0, 1 / 4, 1, 1 / 4])
    assert beliefs(table, 6) == pytest.approx([0] * 5 + [1] * 2)


def test_a_game_that_goes_on_shows_that_the_eliminated_was_a_werewolf():
    """Otherwise two werewolves would face two others."""
    table = Table().night(0).day(5).night(1)
    assert beliefs(table, 2)[5] == pytest.approx(1)


def test_a_lone_report_is_believed_and_rival_seers_split_the_village():
    table = Table(talk=1).night(0, inspect=5).play("pass", "pass", "report 5 werewolf", "pass")
    assert beliefs(table, 1)[5] > 0.5
    assert beliefs(table, 1).argmax() == 5
    table.play("report 3 werewolf")
    assert beliefs(table, 1)[3] == pytest.approx(beliefs(table, 1)[5])
    assert beliefs(table, 1)[3] == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("name", ["loyal", "bayes"])
def test_a_seer_reports_a_werewolf_who_answers_in_kind(name):
    table = Table(talk=1).night(0, inspect=5).play("pass", "pass")
    assert move(table, name) == "report 5 werewolf"
    assert move(table.play("report 5 werewolf", "pass"), name) == "report 3 werewolf"


def test_remarks_move_beliefs_and_the_vote():
    def after(*remarks):
        return Table(talk=1).night(1).play(*remarks)

    assert beliefs(after("vouch for 5"), 2)[5] < beliefs(after("accuse 5"), 2)[5]
    assert beliefs(after("claim werewolf"), 2)[0] > 0.7
    for seat in (4, 6):
        table = after("pass", *[f"accuse {seat}"] * 2, *["pass"] * 4)
        assert move(table, "bayes") == f"vote {seat}"
