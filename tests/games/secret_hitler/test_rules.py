from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare, hypergeom

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.games.secret_hitler.state import MAX_ELECTIONS, Power
from llm_envs.testing import everything, random_game
from tests.games.secret_hitler.table import FASCISTS, Table, deck

# Five hands with a Fascist card in each, and after them a deck of eleven or twelve.
FIVE_HANDS = "FFL" * 5 + "FL"
SMALL = [None, None, "peek", "execution", "execution"]
MEDIUM = [None, "investigation", "special_election", "execution", "execution"]
LARGE = ["investigation", "investigation", "special_election", "execution", "execution"]


def five_fascist_policies(players=7, then="FFF" + "L" * 6 + "FFF"):
    """Every power is used on the lowest seat, which is never Hitler's."""
    table, powers = Table(players, [FIVE_HANDS, then]), []
    for _ in range(5):
        election = table.seen()["election"]
        table.enact()
        power = Power(table.seen()["powers"][election])
        powers.append(None if power == Power.NONE else power.name.lower())
        if not table.legal[0].startswith("nominate"):
            table.play(table.legal[0])
    return table, powers


@pytest.mark.parametrize("players", range(5, 11))
def test_who_knows_whom(players):
    table, fascists = Table(players), FASCISTS[players]
    everyone = [1] * (players - fascists - 1) + [0] * fascists + [2]
    for seat, role in enumerate(everyone):
        informed = role == 0 or (role == 2 and players <= 6)
        known = [each if informed or at == seat else -1 for at, each in enumerate(everyone)]
        assert table.seen(seat)["roles"][:players].tolist() == known
        assert (f"player_{players - 1} is Hitler" in table.text(seat)) == (role == 0)
    assert (f"player_{players - 2} is a Fascist" in table.text(players - 1)) == (players <= 6)


@pytest.mark.parametrize(
    ("players", "expected"), list(enumerate([SMALL, SMALL, MEDIUM, MEDIUM, LARGE, LARGE], 5))
)
def test_powers_follow_the_starting_table(players, expected):
    assert five_fascist_policies(players)[1] == expected


def test_the_deal_is_uniform():
    env, deals = llm_envs.make("secret_hitler", players=5, text=False), 4000
    seatings, hands = Counter(), Counter()
    for seed in range(deals):
        env.reset(seed=seed)
        events = env.all_events()
        seatings[env.agent_selection, *(e.data[0] for e in events if e.kind == "role")] += 1
        pile = next(e.data[0] for e in events if e.kind == "deck")
        hands[(pile >> 14).bit_count()] += 1
    assert len(seatings) == 5 * 20
    assert chisquare(list(seatings.values())).pvalue > 0.001
    expected = deals * hypergeom(17, 6, 3).pmf(range(4))
    assert chisquare([hands[count] for count in range(4)], expected).pvalue > 0.001


@pytest.mark.parametrize("players", [6, 8, 10])
def test_a_tie_fails_and_one_more_passes(players):
    table = Table(players).elect(1, ja=range(players // 2))
    assert (table.turn, table.seen()["tracker"]) == (1, 1)
    table.elect(2, ja=range(players // 2 + 1))
    assert table.legal == ["discard fascist"]
    assert table.seen()["tracker"] == 1, "only a policy resets the tracker"


@pytest.mark.parametrize(("players", "eligible"), [(5, [0, 2, 4]), (6, [2, 4, 5])])
def test_the_last_president_is_limited_only_with_more_than_five_alive(players, eligible):
    assert Table(players).enact(chancellor=3).targets() == eligible


def test_limits_outlast_a_failed_election_and_end_with_chaos():
    table = Table(9, [deck("LLLF")]).enact("liberal", 5).fail()
    assert table.targets() == [1, 3, 4, 6, 7, 8]
    table.fail(2)
    seen = table.seen()
    assert (seen["tracks"].tolist(), seen["tracker"], seen["deck_size"]) == ([1, 1], 0, 13)
    assert table.legal == [f"nominate {seat}" for seat in (0, 1, 2, 3, 5, 6, 7, 8)], "no power"


def test_an_investigation_shows_the_party_to_the_president_alone_and_is_not_repeated():
    table = Table(9).enact().play("investigate 8")
    assert "player_8 is of the Fascist party" in table.text(0)
    assert "Hitler" not in table.text(0)
    assert not any("party" in table.text(seat) for seat in range(1, 9))
    assert table.enact().targets() == [0, 2, 3, 4, 5, 6, 7]


def test_a_peek_sees_the_new_deck_in_order_and_leaves_it():
    table = Table(5, ["FFFFFFLLLLLLFFFFF", "LFF" + "FFFFFFLLL"])
    for party in ("fascist", "fascist", "liberal", "liberal", "fascist"):
        table.enact(party)
    assert "you saw LFF on the deck" in table.text(4)
    assert "saw" not in table.text(0)
    assert "you drew FFL" in table.elect(table.targets()[0]).text(0)


@pytest.mark.parametrize(("chosen", "order"), [(6, [6, 3, 4]), (3, [3, 3, 4])])
def test_after_a_special_election_the_order_resumes(chosen, order):
    table = Table(8).enact().enact().play("investigate 0").enact()
    table.play(f"special election {chosen}")
    assert [table.turn, table.fail().turn, table.fail().turn] == order


def three_fascist_policies():
    return Table(5).enact().enact().enact()


def test_hitler_wins_by_election_only_after_three_fascist_policies():
    early = Table(5).enact().enact().elect(4)
    assert not early.over
    assert not three_fascist_policies().elect(4, ja=()).over
    late = three_fascist_policies().elect(4)
    assert late.rewards == [-1, -1, -1, 1, 1]
    assert late.seen()["deck_size"] == 8


def test_executing_hitler_wins_even_when_a_fascist_does_it():
    table = three_fascist_policies().enact(chancellor=2)
    assert (table.turn, table.targets()) == (3, [0, 1, 2, 4])
    assert table.play("execute 4").rewards == [1, 1, 1, -1, -1]


def test_the_dead_take_no_part_but_share_the_reward():
    table = three_fascist_policies().enact(chancellor=2).play("execute 0")
    assert table.fail().turn == 1
    assert table.targets() == [3, 4]
    table.play("nominate 4")
    assert list(table.game.pending()) == ["player_1", "player_2", "player_3", "player_4"]
    assert table.vote(ja=(2, 3, 4)).rewards == [-1, -1, -1, 1, 1]


@pytest.mark.parametrize("players", range(5, 11))
def test_a_rejected_veto_cannot_be_asked_again(players):
    table, _ = five_fascist_policies(players)
    table.elect(table.targets()[0]).play("discard fascist")
    assert table.legal == ["enact fascist", "veto"]
    assert table.play("veto", "reject veto").legal == ["enact fascist"]
    assert table.play("enact fascist").rewards[-1] == 1


def test_there_is_no_veto_before_the_fifth_fascist_policy():
    table = three_fascist_policies().enact(chancellor=2).play("execute 0").elect(1)
    assert "veto" not in table.play(table.legal[0]).legal


def test_an_accepted_veto_moves_the_tracker_and_can_bring_chaos():
    table, _ = five_fascist_policies()
    table.fail(2).elect(table.targets()[0]).play("discard fascist", "veto", "accept veto")
    seen = table.seen()
    assert (seen["tracks"].tolist(), seen["tracker"], seen["deck_size"]) == ([5, 1], 0, 8)
    assert len(table.targets()) == 4, "chaos ends the term limits"


def test_a_veto_reshuffles_before_its_chaos():
    table, _ = five_fascist_policies(then="L" * 6 + "F" * 6)
    table.enact("liberal").enact("liberal")
    for failures in (0, 1):
        table.fail(failures).elect(table.targets()[0])
        table.play("discard fascist", "veto", "accept veto")
    assert [event.kind for event in table.game.events() if event.kind in ("shuffle", "chaos")] == [
        *["shuffle"] * 3,
        "chaos",
    ]
    assert table.seen()["deck_size"] == 9


def test_the_longest_game_fits_the_view():
    table = Table(10, [deck("FLFLFLFLFL")]).fail(MAX_ELECTIONS - 1)
    assert not table.over
    assert table.fail().rewards[0] == 1


def test_each_living_seat_talks_in_each_round_from_the_president_on():
    table = Table(5, talk=2).fail().play("nominate 3")
    assert table.legal[:3] == ["pass", "accuse 0", "vouch for 0"]
    assert "accuse 1" not in table.legal
    speakers = []
    while "ja" not in table.legal:
        speakers.append(table.turn)
        table.play({1: "accuse 0", 2: "vouch for 4"}.get(table.turn, "pass"))
    assert speakers == [1, 2, 3, 4, 0] * 2
    assert "1 accuses 0\n2 vouches for 4" in table.text(3)
    assert (table.seen(3)["stances"][1, 0], table.seen(3)["stances"][2, 4]) == (0, 1)


def test_claims_are_free_and_only_the_liar_is_told_of_a_lie():
    table = Table(9, [deck("FFL")], talk=1).elect(1).play("discard liberal", "enact fascist")
    table.play("claim FFF", "claim FF", "investigate 8", "claim liberal")
    assert (
        "0 claims: drew FFF; 1 claims: received FF; 0 investigates 8; 0 claims: found Liberal"
        in (table.text(5))
    )
    lies = [event for event in table.game.all_events() if event.kind == "lie"]
    assert [(event.seat, event.audience) for event in lies] == [(0, 1), (0, 1)]


def test_nobody_speaks_in_a_vote_or_a_session_or_without_talk():
    table = Table(5, talk=1).play("nominate 1", *["pass"] * 5)
    for move in (*["ja"] * 5, "discard fascist", "enact fascist"):
        with pytest.raises(IllegalMove, match="may not speak"):
            table.env.step(Move(table.env.parse(move).action, say="psst"))
        table.play(f'{{"move": "{move}", "say": "psst"}}')
    assert "psst" not in table.text(2)
    assert "psst" in table.play('{"move": "claim FFF", "say": "psst"}').text(2)
    assert "psst" not in Table(5).play('{"move": "nominate 1", "say": "psst"}').text(2)


@given(st.integers(0, 2**32), st.integers(5, 10), st.integers(0, 1))
def test_the_text_and_the_view_tell_the_same_position(seed, players, talk):
    env = llm_envs.make("secret_hitler", players=players, talk=talk)
    for _ in random_game(env, seed):
        observation = env.observe(env.agent_selection)
        seen = env.game.named(observation["observation"])
        fascist, liberal = seen["tracks"]
        assert (
            f"{liberal} of 5 Liberal, {fascist} of 6 Fascist. Tracker: {seen['tracker']} of 3."
            f" Deck: {seen['deck_size']} cards."
        ) in observation["text"]
        assert seen["alive"][seen["seat"]]
    assert sum(env.rewards.values()) in (
        players - 2 * FASCISTS[players] - 2,
        2 * FASCISTS[players] + 2 - players,
    )


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ({"roles": ["liberal"] * 7}, "1 hitler, 2 fascist, 4 liberal"),
        ({"roles": ["liberal"] * 3 + ["fascist", "hitler"]}, "players=7"),
        ({"roles": ["king"] * 7}, "liberal, fascist or hitler"),
        ({"first_president": 7}, "0 to 6"),
        ({"decks": ["FFL"]}, "6 L and 11 F"),
        ({"decks": ["X" * 17]}, "top first"),
        ({"decks": deck()}, "A list"),
    ],
)
def test_a_wrong_set_up_is_named(setup, cause):
    with pytest.raises(UsageError, match=cause):
        llm_envs.make("secret_hitler").reset(options=setup)


@pytest.mark.parametrize("options", [{"players": 4}, {"players": 11}, {"talk": -1}, {"theme": "x"}])
def test_a_wrong_option_is_named(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        llm_envs.make("secret_hitler", **options)


def test_a_later_deck_with_the_wrong_cards_is_refused_and_changes_nothing():
    table = Table(7, [deck(), "LLLL"]).fail(3 * 5)
    table.elect(2).play("discard fascist", "veto", "accept veto")
    table.elect(3).play("discard fascist", "veto", "accept veto")
    table.enact("liberal").elect(table.targets()[0]).play("discard liberal")
    before = everything(table.game)
    with pytest.raises(UsageError, match=r"decks\[1\] must hold 4 L and 6 F"):
        table.play("enact liberal")
    assert everything(table.game) == before
