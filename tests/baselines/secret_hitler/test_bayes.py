from itertools import product

import numpy as np
import pytest

import llm_envs
from benchmarks.social import calibration, one_seat, teams
from llm_envs.baselines import make_policy
from llm_envs.baselines.secret_hitler import styles
from llm_envs.baselines.secret_hitler.inference import new_inference
from llm_envs.compiled.record import view_as
from llm_envs.games.secret_hitler import state
from llm_envs.games.social.talk import Lie
from llm_envs.testing import random_game
from tests.games.secret_hitler.table import Table, deck, human_games, human_votes


def test_there_is_a_hypothesis_for_every_team():
    counts = [len(set(new_inference(players).teams) - {0}) for players in range(5, 11)]
    assert counts == [10, 15, 35, 56, 126, 210]


def session_chance(habits, president, chancellor, drawn, policy, claims):
    """Summed over which card is discarded."""
    total = 0.0
    for discarded in set(drawn):
        hand, passed = sum(drawn), sum(drawn) - discarded
        total += (
            habits.discards[president, 0, hand, discarded]
            * habits.enactments[chancellor, 0, passed, policy]
            * habits.draw_claims[president, hand, passed, policy, claims[0]]
            * habits.receipt_claims[chancellor, passed, policy, claims[1]]
        )
    return total


def test_the_evidence_of_cards_matches_a_sum_over_every_order_of_the_deck():
    table = Table(5, [deck("FFL" + "L" + "FLL")], talk=1)
    table.elect(3).play("discard fascist", "enact fascist", "claim FFL", "claim FF").fail(3)
    table.elect(1).play("discard liberal", "enact liberal", "claim FFL", "claim FL")
    mind = styles.new_mind(5)
    styles.beliefs(table.game.observe("player_2")["observation"], mind, np.empty(5))
    reading = view_as(styles.Mind, mind).careful
    habits, expected = reading.evidence.habits, np.zeros(10)
    for top in product((0, 1), repeat=7):
        left, chance = [11, 6], float(top[3] == 1)
        for card in top:
            chance *= max(left[card], 0) / sum(left)
            left[card] -= 1
        for index, team in enumerate(reading.inference.teams[:10]):
            party = [1 - (team >> seat & 1) for seat in range(5)]
            first = session_chance(habits, party[0], party[3], top[:3], 0, (1, 0))
            second = session_chance(habits, party[4], party[1], top[4:], 1, (1, 1))
            expected[index] += chance * first * second
    np.testing.assert_allclose(reading.inference.cards[:10], expected, rtol=1e-9)


@pytest.mark.parametrize("players", [5, 10])
def test_beliefs_do_not_depend_on_what_the_mind_was_shown_before(players):
    env = llm_envs.make("secret_hitler", players=players, text=False)
    views = [env.last()[0]["observation"] for seed in range(6) for _ in random_game(env, seed)]
    used, kept, fresh = styles.new_mind(players), np.empty(players), np.empty(players)
    for view in [*views, *np.random.default_rng(0).permutation(views)[:300]]:
        styles.beliefs(view, used, kept)
        styles.beliefs(view, styles.new_mind(players), fresh)
        assert kept.tolist() == fresh.tolist()


def test_an_accusation_raises_suspicion_and_a_vouch_lowers_it():
    found = {}
    for remark in ("accuse 3", "pass", "vouch for 3"):
        table = Table(7, talk=1).play("nominate 3", remark)
        found[remark] = beliefs(table, 2)[3]
    assert found["accuse 3"] - 0.01 > found["pass"] > found["vouch for 3"] + 0.01


def test_a_lone_vote_against_the_table_raises_no_suspicion():
    for ja in ([0, 1, 3], [0, 1, 2, 4, 5, 6]):
        table = Table(7).elect(1, ja=ja)
        # Averaged over who is looking, since a Liberal in the government knows more.
        assert np.mean([beliefs(table, seat)[3] for seat in (0, 1, 2)]) == pytest.approx(
            0.5, abs=0.06
        )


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
    assert beliefs(table, 0)[4] > 0.9
    listener = beliefs(table, 2)
    assert listener[0] + listener[4] > 1
    assert 0.3 < min(listener[[0, 4]]) < max(listener[[0, 4]]) < 0.8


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
def test_bayes_liberals_beat_partisan_fascists_and_stay_calibrated():
    match = teams("secret_hitler", "bayes", "partisan", 300)
    assert match.wins.low > teams("secret_hitler", "loyal", "partisan", 100).wins.high
    assert calibration(match.beliefs).error < 0.08


@pytest.mark.slow
def test_one_bayes_seat_gains_eight_points():
    assert one_seat("secret_hitler", 16_000, talk=0).mean > 0.08


def test_bayes_is_not_misled_by_people():
    """On the half of the human games that it was not fitted to, with their claims."""
    pairs = []
    for game in human_games()[1::2]:
        truth = [role != "liberal" for role in game["roles"]]
        bayes = make_policy("bayes", llm_envs.make("secret_hitler", players=len(truth), text=False))
        for seat, view in human_votes(game):
            chances = bayes.beliefs({"observation": view})
            pairs.extend(np.delete(np.column_stack([chances, truth]), seat, 0))
    pairs = np.array(pairs)
    (brier, error), cleared = calibration(pairs), pairs[pairs[:, 0] <= 0.01, 1]
    print(f"Brier {brier:.3f}, calibration error {error:.3f},", end=" ")
    print(f"Fascists among the {len(cleared)} put at 0.01 or less {cleared.mean():.1%}")
    assert brier < 0.237
    assert error < 0.03
    assert cleared.mean() < 0.02
