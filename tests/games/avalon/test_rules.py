import re

import numpy as np
import pytest

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.core.moves import MAX_SPEECH
from llm_envs.core.transcript import MAX_TRANSCRIPT
from llm_envs.games.avalon.state import Ending
from tests.games.avalon.table import FIVE, SEVEN, TEN, Table


def dealt(setup=None, seed=0, **options):
    env = llm_envs.make("avalon", **options)
    env.reset(seed=seed, options=setup)
    return env.game.cast.dealt(env.all_events()), env


@pytest.mark.parametrize(
    ("players", "evil", "sizes"),
    [
        (5, 2, "23233"),
        (6, 2, "23434"),
        (7, 3, "23344"),
        (8, 3, "34455"),
        (9, 3, "34455"),
        (10, 4, "34455"),
    ],
)
def test_the_table_sets_the_sides_and_the_teams(players, evil, sizes):
    roles, env = dealt(players=players)
    expected = ["merlin", "assassin"] + ["minion"] * (evil - 1) + ["servant"] * (players - evil - 1)
    assert sorted(roles) == sorted(expected)
    missions = [event.data for event in env.events() if event.kind == "mission"]
    assert [size for _, size, _ in missions] == list(map(int, sizes))
    assert [needed for *_, needed in missions] == [1, 1, 1, 1 + (players >= 7), 1]


def test_each_role_sees_what_the_rules_show_it():
    table = Table(TEN)
    evil = [np.flatnonzero(table.seen(seat)["seen_evil"] == 1).tolist() for seat in range(10)]
    assert evil == [[6, 7, 9], [], [], [], [], [], [7, 8], [6, 8], [6, 7], []]
    merlins = [np.flatnonzero(table.seen(seat)["seen_merlin"] == 1).tolist() for seat in range(10)]
    assert merlins == [[], [0, 7], *[[]] * 8]
    assert "one of player_0 and player_7 is Merlin, and the other Morgana" in table.text(1)
    assert "player_0 is Merlin." in Table(["merlin", "percival", *FIVE[2:]]).text(1)
    assert "Percival, 4 Servants, the Assassin, Morgana, Mordred, Oberon." in table.text(2)


def test_a_tie_rejects_and_the_lead_moves_after_every_proposal():
    table = Table([*FIVE, "servant"]).propose(yes=(0, 1, 2))
    assert (table.turn, table.seen()["rejections"]) == (1, 1)
    table.quest(0, 1)
    assert (table.turn, table.seen()["rejections"], len(table.legal)) == (2, 0, 20)


def test_five_rejections_in_one_quest_lose_and_the_count_restarts():
    table = Table()
    for _ in range(4):
        table.propose(yes=())
    table.quest(0, 1)
    for _ in range(5):
        assert not table.over
        table.propose(yes=())
    assert (table.seen()["ending"], table.rewards) == (Ending.FIVE_REJECTIONS, [-1] * 3 + [1] * 2)


def test_every_member_is_asked_at_once_and_good_cannot_fail():
    table = Table().propose(1, 3)
    assert list(table.game.pending()) == ["player_1", "player_3"]
    assert table.legal == ["success"]
    assert table.play("success").legal == ["success", "fail"]


@pytest.mark.parametrize(("fails", "score"), [((4,), [3, 1]), ((4, 5), [2, 2])])
def test_the_fourth_quest_of_seven_players_takes_two_fails(fails, score):
    table = Table(SEVEN).quest(0, 1).quest(0, 1, 2).quest(0, 1, 4, fails=(4,))
    assert table.quest(0, 1, 4, 5, fails=fails).seen()["score"].tolist() == score


@pytest.mark.parametrize(("target", "good"), [(0, -1), (1, 1), (4, 1)])
def test_without_the_conference_the_assassin_may_name_any_other_player(target, good):
    table = Table(conference=False).quest().quest().quest()
    assert (table.turn, table.targets()) == (3, [0, 1, 2, 4])
    assert table.play(f"assassinate {target}").rewards == [good] * 3 + [-good] * 2


@pytest.mark.parametrize(
    ("talk", "speakers"), [(0, []), (1, [7, 8, 9]), (2, [7, 8, 9, 6, 7, 8, 9])]
)
def test_evil_confers_and_must_then_name_a_good_player(talk, speakers):
    table = Table(TEN, talk).quest().quest().quest()
    assert "Evil shows itself: player_6, player_7, player_8 and player_9." in table.text(2)
    for seat in speakers:
        assert (table.turn, table.legal) == (seat, ["pass", *(f"accuse {n}" for n in range(6))])
        table.play('{"move": "accuse 1", "say": "It is the quiet one."}')
        assert "the quiet one" in table.text(6)
    assert (table.turn, table.legal) == (6, [f"assassinate {n}" for n in range(6)])


def test_the_rules_explain_the_roles_in_play_and_no_others():
    usual = llm_envs.make("avalon").game.wording.rules
    assert not any(role in usual for role in ("Percival", "Morgana", "Mordred", "Oberon"))
    assert "Merlin" not in llm_envs.make("avalon", merlin=False).game.wording.rules
    assert "except Mordred" in llm_envs.make("avalon", mordred=True).game.wording.rules
    assert "except Oberon" in Table(TEN).text(2)


def test_without_merlin_three_successes_win_at_once():
    table = Table(["servant"] * 3 + ["minion"] * 2).quest().quest().quest()
    assert table.rewards == [1, 1, 1, -1, -1]


def test_another_evil_role_stands_in_for_the_assassin():
    roles, env = dealt(morgana=True, mordred=True)
    assert (
        "Morgana (Evil), and also the assassin"
        in env.observe(f"player_{roles.index('morgana')}")["text"]
    )
    assert Table([*FIVE[:3], "morgana", "mordred"], assassin=4).quest().quest().quest().turn == 4
    assert {dealt({"assassin": 2}, seed)[0][2] for seed in range(20)} == {"assassin"}


def test_a_role_claim_is_public_and_only_the_liar_hears_that_it_was_false():
    table = Table(talk=1).play("propose 0 1", "claim servant", "claim servant")
    assert "claim percival" not in table.legal
    assert "0 claims to be a Servant" in table.text(4)
    assert table.seen(4)["role_claims"][:3].tolist() == [2, 2, -1]
    assert [(e.seat, e.audience) for e in table.game.all_events() if e.kind == "lie"] == [(0, 1)]


def test_nobody_speaks_in_a_vote_or_on_a_quest():
    for table in (Table(talk=1).play("propose 0 1", *["pass"] * 5), Table(talk=1).propose()):
        with pytest.raises(IllegalMove, match="may not speak"):
            table.env.step(Move(table.env.parse(table.legal[0]).action, say="hello"))


def test_the_prompt_holds_the_whole_record_and_stays_bounded_in_the_longest_game():
    table, longest = Table(TEN, talk=1), 0
    while not table.over:
        longest = max(longest, len(table.env.last()[0]["text"]))
        seen, move = table.seen(), table.legal[-1]
        if move == "approve" and seen["rejections"] < 4:
            move = "reject"
        elif move == "fail" and seen["quest"] > 1:
            move = "success"
        table.play(f'{{"move": "{move}", "say": "{"x" * MAX_SPEECH}"}}')
    assert len(re.findall(r"^\d\.\d \|", table.text(0), re.M)) == 25
    assert longest < MAX_TRANSCRIPT + 6000


@pytest.mark.parametrize(
    ("options", "setup", "cause"),
    [
        ({"players": 11}, {}, "5 to 10"),
        ({"merlin": False, "percival": True}, {}, "percival needs merlin"),
        (dict.fromkeys(("morgana", "mordred", "oberon"), True), {}, "2 Evil seats"),
        ({}, {"roles": SEVEN}, "give 5, not 7"),
        ({}, {"roles": [*FIVE[:4], "servant"]}, "2 are Evil, not 1"),
        ({}, {"roles": ["merlin", "merlin", *FIVE[2:]]}, "only one seat can be merlin"),
        ({}, {"roles": ["percival", *FIVE[1:]]}, "percival needs merlin"),
        ({}, {"roles": ["wizard", *FIVE[1:]]}, "one of merlin"),
        ({}, {"first_leader": 5}, "0 to 4"),
        ({}, {"roles": FIVE, "assassin": 1}, "not Evil"),
        ({}, {"roles": FIVE, "assassin": 4}, "seat 3"),
        ({"merlin": False}, {"assassin": 4}, "without merlin"),
    ],
)
def test_a_wrong_option_or_set_up_names_its_cause(options, setup, cause):
    with pytest.raises(UsageError, match=cause):
        dealt(setup, **options)
