"""Catan's measures, grades, luck and positions."""

import json
import random
from collections import Counter

import numpy as np
import pytest

import llm_envs
from llm_envs import Move, positions
from llm_envs.arena import Store, evaluate, tournament
from llm_envs.baselines import make_policy
from llm_envs.baselines.catan import SCORING
from llm_envs.baselines.catan.continuations import SEARCH, Sandbox, _value_moves
from llm_envs.baselines.catan.mind import new_mind
from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.record import size_of, view_as
from llm_envs.core.state import ALL_SEEING, NO_AMOUNT
from llm_envs.games.catan import actions
from llm_envs.games.catan.moves import offer_move
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.pieces import CARD_NAMES, RESOURCE_NAMES
from llm_envs.games.catan.state import ANSWERING, MOVING_ROBBER
from llm_envs.wrappers.parsing.reply import read_reply
from tests.games.catan.table import Arranged, human_games, replayed
from tests.games.catan.test_models import LINES, in_character


def played(seed, choose=None, setup=None, **options):
    """A game of `greedy`, in which `choose(env, observation)` may make seat 0's moves."""
    env = llm_envs.make("catan", text=False, **options)
    env.reset(seed=seed, options=setup)
    greedy = make_policy("greedy", env, 0)
    while not env.over:
        seen = env.observe(env.agent_selection)
        own = choose(env, seen) if choose and env.agent_selection == "player_0" else None
        env.step(greedy.act(seen) if own is None else own)
    return env


def measures(env, seat):
    return SCORING(env.game).judge(env, seat, 0, True).outcome(env.rewards[f"player_{seat}"])


class TestMeasures:
    def test_they_count_a_human_game(self):
        game = human_games()[0]
        *_, (env, _) = replayed(game)
        trades = [(move[0], move[2]) for move in game["moves"] if len(move) == 3]
        thefts = Counter(
            (move[0], int(move[1][-1])) for move in game["moves"] if "steal" in move[1]
        )
        for seat in range(4):
            found = measures(env, seat)
            made = sum(giver == seat for giver, _ in trades)
            assert (found["points"], found["win_rate"]) == (
                game["points"][seat],
                seat == game["winner"],
            )
            assert found["trades"] == sum(seat in pair for pair in trades)
            assert found.get("offers_closed", (0, 0)) == (made, made)
            for rival in {0, 1, 2, 3} - {seat}:
                assert found[f"robs/{rival}"][0] == thefts[seat, rival]
                with_rival = sum({seat, rival} == set(pair) for pair in trades)
                assert found.get(f"trades_with/{rival}", (0, 0))[0] == with_rival

    def test_a_grudge_shows_and_an_even_pick_does_not(self):
        def robbing(pick):
            def choose(env, seen):
                if named(seen["observation"]).phase != MOVING_ROBBER:
                    return None
                legal = np.flatnonzero(seen["action_mask"]).tolist()
                by_victim = {actions.victim_of(action): action for action in legal}
                return by_victim.get(pick(env, sorted(set(by_victim) - {-1})))

            return choose

        def avenge(env, victims):
            thieves = [e.seat for e in env.events() if e.kind == "robber" and e.data.victim == 0]
            return thieves[-1] if thieves else None

        rng = random.Random(0)

        def evenly(env, victims):
            return rng.choice(victims) if victims else None

        leans = []
        for pick in (avenge, evenly):
            games = (measures(played(seed, robbing(pick)), 0) for seed in range(40))
            total, count = np.sum([each.get("robs_back", (0, 0)) for each in games], axis=0)
            leans.append(total / count)
        assert leans[0] > 0.55
        assert abs(leans[1]) < 0.1

    def test_overpaying_loses_value_and_refused_offers_do_not_close(self):
        def offering(given, taken):
            def choose(env, seen):
                view = named(seen["observation"])
                terms = np.zeros(5, int)
                terms[view.hand.argmax()], terms[view.hand.argmin()] = -given, taken
                may_offer = (
                    view.phase != ANSWERING and seen["action_mask"][actions.FIRST_OFFER :].any()
                )
                if (
                    may_offer
                    and view.offers_left == 3
                    and view.hand.max() >= max(given, view.hand.min() + 1)
                ):
                    return offer_move(terms, seen)
                return None

            return choose

        def pooled(choose, name):
            games = (measures(played(seed, choose), 0) for seed in range(12))
            total, count = np.sum([each.get(name, (0, 0)) for each in games], axis=0)
            return total / count

        assert pooled(offering(4, 1), "trade_gain") < 0 < pooled(offering(1, 1), "trade_gain")
        assert pooled(offering(1, 3), "offers_closed") == 0


class TestGrades:
    def grade(self, table, name):
        seen = table.env.observe(table.env.agent_selection)
        move = read_reply(json.dumps({"move": name}), table.env.game.wording, seen).move
        return SCORING(table.env.game).grader.grade(seen, move)

    @pytest.fixture
    def table(self):
        """Both seats are a city from winning."""
        table = Arranged(players=2, target=4)
        table.settle(0, 12, 30, 34)
        table.settle(1, 9, 43, 24)
        table.give(0, "2 wheat 2 ore 4 wood")
        table.give(1, "2 wheat 3 ore")
        return table

    def test_missing_a_win_is_a_blunder_and_a_chain_that_takes_it_is_not(self, table):
        missed = self.grade(table, "end turn")
        assert missed.best == "bank 4 wood for 1 ore"
        assert self.grade(table, "bank 4 wood for 1 ore; city 12").regret == 0
        assert self.grade(table, "bank 4 wood for 1 brick; end turn").regret > 10

    def test_handing_a_rival_the_win_is_a_blunder(self, table):
        table.play("bank 4 wood for 1 sheep", "offer 1 sheep for 1 ore")
        assert self.grade(table, "reject") == (0, "reject")
        assert self.grade(table, "accept").regret > 10
        assert self.grade(table, "offer 3 ore for 1 sheep").regret > 10

    def test_the_theft_after_a_discard_is_of_a_card_that_the_victim_holds(self):
        table = Arranged(players=2, dice=[(3, 4)])
        table.settle(0, 12)
        table.settle(1, 30)
        table.give(0, "4 sheep 4 ore")
        table.play("end turn", "roll")
        sandbox, discard = np.empty(size_of(Sandbox), np.uint8), actions.FIRST_DISCARD + 2
        steps, chances = np.array([[[discard, NO_AMOUNT]]]), np.zeros((1, 1, 4))
        _value_moves(table.env._state.record[None], steps, SEARCH, sandbox, new_mind(), chances)
        after = view_as(Sandbox, sandbox).state
        assert after.hand_sizes[:2].tolist() == [3, 1]
        assert after.hands.min() == 0

    def test_a_step_that_counts_on_a_draw_is_dropped_where_it_fails(self):
        table = Arranged(players=2)
        table.settle(0, 12)
        table.settle(1, 30)
        table.play("end turn")
        seen, grader = table.env.observe("player_1"), SCORING(table.env.game).grader
        moves = [Move(actions.ROLL), Move(actions.ROLL, then=(actions.FIRST_CITY + 30,))]
        values = grader.sample_values(seen, moves, 0)
        assert (values[:, 0] == values[:, 1]).all()

    @pytest.mark.parametrize("opinion", [0, 1])
    def test_a_value_does_not_depend_on_the_other_moves_asked_for(self, opinion):
        checked = []

        def check(env, seen):
            grader = SCORING(env.game).grader
            moves = grader.candidates(seen)
            if len(moves) > 2 and grader.kind(seen) not in checked:
                checked.append(grader.kind(seen))
                every, some = (
                    grader.sample_values(seen, each, 1, 0.1, opinion)
                    for each in (moves, moves[::-2])
                )
                assert (every[:, ::-2] == some).all()

        played(1, check)
        assert {"placement", "road", "offer", "robber"} <= set(checked)


class TestLuck:
    def test_each_draws_luck_averages_zero_over_its_outcomes(self):
        table = Arranged(players=3)
        table.settle(0, 12)
        table.settle(1, 30)
        table.give(1, "3 wood 1 ore")
        table.give(0, "1 sheep 1 wheat 1 ore")
        table.give_cards(0, "knight")
        game, remover = table.env.game, SCORING(table.env.game).luck_remover
        draws = [((), actions.BUY_CARD), (("knight",), actions.robber_action(8, 1))]
        for before, action in [*draws, (("robber A", "end turn"), actions.ROLL)]:
            table.play(*before)
            record, lucks = table.env._state._record, []
            for world in game.redrawn(record, ALL_SEEING, 400, 0):
                start = world.copy()
                state = CompiledState(game, world, None)
                state.apply(action, NO_AMOUNT)
                lucks.append(remover._luck(start, action, state.fields, 7))
            lucks = np.array(lucks)
            assert lucks.std(axis=0).min() > 0
            assert (abs(lucks.mean(axis=0)) < 3.5 * lucks.std(axis=0) / 20).all()
            assert np.allclose(lucks.sum(axis=1), 0)

    def test_what_is_scripted_is_not_luck(self):
        env = played(3, players=2, target=5)
        told = env.all_events()
        script = {
            "dice": [event.data for event in told if event.kind == "roll"],
            "steals": [RESOURCE_NAMES[e.data.resource] for e in told if e.kind == "steal"],
            "deck": [CARD_NAMES[e.data.card] for e in told if e.kind == "draw_card"],
        }
        remover, raw = SCORING(env.game).luck_remover, list(env.rewards.values())
        scripted = played(3, setup=script, players=2, target=5)
        assert remover.rewards(scripted.record(), ()).tolist() == raw
        assert remover.rewards(env.record(), ()).tolist() != raw

    @pytest.mark.slow
    def test_it_keeps_the_mean_and_takes_out_noise(self):
        raw, adjusted = [], []
        for seed in range(150):
            env = played(seed, players=2, offers=0)
            raw.append(env.rewards["player_0"])
            adjusted.append(SCORING(env.game).luck_remover.rewards(env.record(), ())[0])
        taken = np.subtract(raw, adjusted)
        assert abs(taken.mean()) < 3 * taken.std() / np.sqrt(len(taken))
        assert np.var(adjusted) < 0.8 * np.var(raw)


def test_an_evaluation_seats_a_player_everywhere_on_the_same_boards_and_dice(tmp_path):
    result = evaluate(
        "catan", ["greedy"], games=6, options={"players": 3, "target": 5}, out=tmp_path
    )
    found = result["greedy"].metrics
    assert {"win_rate", "win_rate_raw", "regret", "points", "offers_accepted"} <= set(found)
    assert result.deals == 2


def test_a_player_that_is_soon_past_hope_has_more_regret_than_a_good_one():
    result = evaluate("catan", ["random", "planner"], games=24, against="greedy", out=None)
    weak, good = (result[name].metrics["regret"].mean for name in ("random", "planner"))
    assert weak > 2 * good


def test_a_tournament_shows_whom_each_model_robs_and_trades_with(provider, tmp_path):
    provider.answer = in_character
    models = [provider.settings(name=mood, personality=mood, output="json") for mood in LINES]
    options = {"players": 3, "target": 5}
    result = tournament(
        "catan", [*models, "greedy"], games=3, options=options, out=tmp_path, grade=False
    )
    store = Store(tmp_path)
    thefts = store.sql("""
        SELECT seats.player AS victim, count(*) AS times FROM moves JOIN seats USING (game_id)
        WHERE moves.player = 'angry' AND name LIKE 'robber % steal ' || seats.seat GROUP BY ALL""")
    found = result["angry"].metrics
    assert len(thefts) == 2
    for victim, times in zip(thefts["victim"], thefts["times"], strict=True):
        assert found[f"robs/{victim}"].mean == pytest.approx(times / thefts["times"].sum())
    assert found["trades_with/calm"].mean > 0
    assert "robs calm" in str(result)


@pytest.mark.slow
def test_positions_include_placements_the_robber_and_offers():
    rows = list(positions.generate("catan", 60, seed=0))
    assert {"placement", "robber", "offer", "answer"} <= {row["kind"] for row in rows}
    for row in rows:
        assert positions.reward(row, f'{{"move": "{row["best"]}"}}') == 1
