from itertools import product

import numpy as np
import pytest

import llm_envs
from benchmarks.social import calibration, one_seat, teams
from llm_envs.baselines import make_policy
from llm_envs.baselines.secret_hitler import cards, habits
from llm_envs.baselines.secret_hitler.posterior import hypotheses
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import view_as
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.social.talk import Lie
from tests.games.secret_hitler.table import Table, deck, human_games, human_moves, human_table


def test_there_is_a_hypothesis_for_every_seating():
    counts = [len(np.unique(hypotheses(players).roles, axis=0)) for players in range(5, 11)]
    assert counts == [5 * 4, 6 * 5, 7 * 15, 8 * 21, 9 * 56, 10 * 84]


def session_chance(style, president, chancellor, drawn, policy, claims):
    """Summed over which card is discarded, and which is enacted."""

    def slips(chance, share, choices):
        return (1 - share) * chance + share / choices

    total = 0.0
    for discarded in set(drawn):
        kept = list(drawn)
        kept.remove(discarded)
        if policy not in kept:
            continue
        hand, passed, chance = sum(drawn), sum(kept), 1.0
        if len(set(drawn)) > 1:
            habit = habits.DISCARDS[style, president, 0, hand, discarded]
            chance *= slips(habit, cards.CARD_SLIPS, 2)
        if len(set(kept)) > 1:
            habit = habits.ENACTMENTS[style, chancellor, 0, passed, policy]
            chance *= slips(habit, cards.CARD_SLIPS, 2)
        first = habits.DRAW_CLAIMS[style, president, hand, passed, policy, claims[0]]
        second = habits.RECEIPT_CLAIMS[style, chancellor, passed, policy, claims[1]]
        total += (
            chance
            * slips(first, habits.CLAIM_SLIPS[style], 4)
            * slips(second, habits.CLAIM_SLIPS[style], 3)
        )
    return total


def test_the_evidence_of_cards_matches_a_sum_over_every_order_of_the_deck():
    table = Table(5, [deck("FFL" + "L" + "FLL")], talk=1)
    table.elect(3).play("discard fascist", "enact fascist", "claim FFL", "claim FF").fail(3)
    table.elect(1).play("discard liberal", "enact liberal", "claim FFL", "claim FL")
    seatings = hypotheses(5).roles

    expected = np.zeros((habits.STYLES, len(seatings)))
    for top in product((0, 1), repeat=7):
        left, chance = [11, 6], float(top[3] == 1)
        for card in top:
            chance *= max(left[card], 0) / sum(left)
            left[card] -= 1
        for style, (index, roles) in product(range(habits.STYLES), enumerate(seatings)):
            first = session_chance(style, roles[0], roles[3], top[:3], 0, (1, 0))
            second = session_chance(style, roles[4], roles[1], top[4:], 1, (1, 1))
            expected[style, index] += chance * first * second
    found = public_evidence(table.game.observe("player_2")["observation"], seatings)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@compiled
def public_evidence(view, seatings):
    return cards.card_evidence(view_as(View, view), seatings, -1)[-1]


def beliefs(table, seat):
    return make_policy("bayes", table.game).beliefs(table.game.observe(f"player_{seat}"))


def test_what_a_seat_knows_is_certain():
    table = Table(9)
    assert beliefs(table, 0) == pytest.approx([0] + [4 / 8] * 8)
    assert beliefs(table, 5) == pytest.approx([0] * 5 + [1] * 4)
    table.enact().play("investigate 8")
    assert beliefs(table, 0)[8] == pytest.approx(1)
    assert beliefs(table, 2)[8] < 0.7


def test_a_conflict_is_clear_to_its_victim_and_splits_the_others():
    table = Table(7, [deck("FFL")], talk=1).elect(4, ja=range(7))
    table.play("discard fascist", "enact fascist", "claim FFL", "claim FF")
    assert beliefs(table, 0)[4] > 0.95
    listener = beliefs(table, 2)
    assert listener[0] + listener[4] > 1
    assert 0.15 < listener[0] < listener[4] < 0.9


def test_loyal_plays_its_partys_cards_never_vetoes_and_lies_only_as_a_fascist():
    env = llm_envs.make("secret_hitler", text=False)
    loyal, liars = make_policy("loyal", env, 0), set()
    for seed in range(150):
        env.reset(seed=seed)
        while not env.last()[2]:
            env.step(loyal.act(env.last()[0]))
        events = env.all_events()
        party = [int(event.data[0] == 1) for event in events if event.kind == "role"]
        for kind, _, seat, data in events:
            assert kind != "veto"
            match data:
                case state.HandDrawn() | state.HandReceived():
                    hand = data.hand
                case state.PolicyDiscarded():
                    assert data.party != party[seat] or hand == 3 * party[seat]
                case state.Enactment():
                    assert data.party == party[seat] or hand == 2 * (1 - party[seat])
                case Lie():
                    liars.add(party[seat])
    assert liars == {0}


@pytest.mark.parametrize(("talk", "least"), [(0, 0.75), (1, 0.85)])
def test_bayes_liberals_beat_loyal_fascists(talk, least):
    assert teams("secret_hitler", "bayes", "loyal", 200, talk=talk).wins.low > least


@pytest.mark.slow
def test_bayes_liberals_beat_bayes_fascists_and_stay_calibrated():
    careful, careless = (
        teams("secret_hitler", "bayes", "bayes", 300),
        teams("secret_hitler", "loyal", "bayes", 100),
    )
    assert careful.wins.low > careless.wins.high
    assert careful.wins.high < 0.93, "bayes Fascists are harder to spot than loyal ones"
    assert calibration(careful.beliefs).error < 0.04


@pytest.mark.slow
def test_one_bayes_seat_gains_eight_points():
    assert one_seat("secret_hitler", 3500, talk=0).mean > 0.08


def test_bayes_is_not_misled_by_people():
    """On the half of the human games that its model of people was not fitted to, without claims."""
    pairs = []
    for game in human_games()[1::2]:
        table, alive = human_table(game), set(range(len(game["roles"])))
        truth = [role != "liberal" for role in game["roles"]]
        for seat, move in (each for turn in game["turns"] for each in human_moves(turn, alive)):
            if move in ("ja", "nein") and not truth[seat]:
                pairs.extend(np.delete(np.column_stack([beliefs(table, seat), truth]), seat, 0))
            table.play(move)
    brier, error = calibration(np.array(pairs))
    print(f"Brier {brier:.3f}, calibration error {error:.3f}")
    assert brier < np.array(pairs)[:, 1].var()
    assert error < 0.06
