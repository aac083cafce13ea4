"""The rulebook's hard cases, many of them other engines' bugs, and what random play must keep."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import llm_envs
from llm_envs import IllegalMove, Move, UsageError
from llm_envs.games.catan import actions, board, events
from llm_envs.games.catan.moves import offer_move
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.pieces import CARD_COUNTS, DESERT, LARGEST_ARMY, LONGEST_ROAD
from llm_envs.games.catan.state import BUILDING
from llm_envs.testing import random_game, replay
from tests.games.catan.table import HARBOURS, HEXES, Arranged, counts

NOBODY = -1


def happened(env, kind):
    return [event for event in env.all_events() if isinstance(event.data, kind)]


def test_the_board_is_named_as_documented():
    assert sorted(board.HEX_CORNERS[board.HEX_NAMES.index("F")]) == [11, 12, 13, 21, 22, 23]
    assert sorted(board.HEX_CORNERS[board.HEX_NAMES.index("S")]) == [43, 44, 45, 51, 52, 53]
    assert Counter(board.CORNER_DEGREES.tolist()) == {2: 18, 3: 36}
    assert (len(board.EDGE_NAMES), actions.MENU) == (72, 230)


def test_random_boards_hold_the_box_and_keep_red_numbers_apart():
    views = llm_envs.make_batch("catan", 3000, seed=0).reset().observation
    deserts = Counter()
    for seen in map(named, views):
        assert np.bincount(seen.resources).tolist() == [4, 3, 4, 4, 3, 1]
        assert np.bincount(seen.numbers).tolist() == [1, 0, 1, 2, 2, 2, 2, 0, 2, 2, 2, 2, 1]
        assert np.bincount(seen.harbours).tolist() == [1, 1, 1, 1, 1, 4]
        assert (seen.resources[seen.robber], seen.numbers[seen.robber]) == (DESERT, 0)
        red = board.HEX_CORNERS[np.isin(seen.numbers, (6, 8))]
        assert len(set(red.ravel())) == 24
        deserts[seen.robber] += 1
    assert len(deserts) == 19


def test_the_set_up_runs_there_and_back_and_only_the_second_settlement_pays():
    env = llm_envs.make("catan", players=3, text=False)
    env.reset(seed=0, options={"hexes": HEXES})
    order = []
    for corner in (12, 30, 34, 10, 43, 19):
        order.append(env.agent_selection[-1])
        env.step(actions.FIRST_SETTLEMENT + corner)
        roads = np.flatnonzero(env.observe(env.agent_selection)["action_mask"]) - actions.FIRST_ROAD
        assert set(roads) == set(board.CORNER_EDGES[corner])
        env.step(actions.FIRST_ROAD + roads[0])
    assert ("".join(order), env.agent_selection) == ("012210", "player_0")
    hands = [named(env.observe(agent)["observation"]).hand.tolist() for agent in env.agents]
    assert hands == [
        counts("1 sheep 1 wood 1 ore"),
        counts("2 wheat 1 sheep"),
        counts("2 wood 1 ore"),
    ]


class TestBuilding:
    def test_a_settlement_needs_a_road_and_no_neighbour(self):
        table = Arranged()
        table.settle(0, 12)
        table.settle(1, 34)
        table.roads(0, 12, 13, 23, 24)
        table.give(0, "1 wood 1 brick 1 sheep 1 wheat")
        assert table.moves("settlement") == {"settlement 23", "settlement 24"}

    def test_a_road_does_not_continue_through_a_rival(self):
        table = Arranged()
        table.roads(0, 0, 1, 2)
        table.settle(1, 2)
        table.give(0, "1 wood 1 brick")
        assert table.moves("road") == {"road 0-8"}

    def test_pieces_run_out_and_a_city_frees_its_settlement(self):
        table = Arranged(target=20)
        table.city(0, 0, 2, 4)
        table.settle(0, 6, 47, 49, 51, 53)
        table.roads(0, 6, 14, 15)
        table.give(0, "1 wood 1 brick 1 sheep 5 wheat 6 ore")
        assert not table.moves("settlement")
        table.play("city 6")
        assert (table.moves("settlement"), table.moves("city")) == ({"settlement 15"}, set())

    def test_harbours_set_the_rates_and_the_robber_blocks_none(self):
        table = Arranged()
        table.give(0, "4 wood 3 sheep 2 ore")
        assert table.moves("bank") == {
            f"bank 4 wood for 1 {name}" for name in ("brick", "sheep", "wheat", "ore")
        }
        table.state.robber = board.HEX_NAMES.index("M")
        table.settle(0, 28)
        assert table.state.rates[0].tolist() == [4, 4, 4, 4, 2]
        table.settle(0, 0)
        assert table.state.rates[0].tolist() == [3, 3, 3, 3, 2]
        table.play("bank 2 ore for 1 wheat", "bank 3 sheep for 1 wheat")
        assert table.hand(0) == counts("4 wood 2 wheat")

    def test_a_worse_rate_is_legal_if_the_seat_has_it(self):
        table, action = Arranged(), actions.bank_action(4, 0)
        table.settle(0, 28)
        table.give(0, "7 ore")
        for rate in (1, 3, 5):
            with pytest.raises(IllegalMove, match="your rate for ore is 2"):
                table.env.step(Move(action, rate))
        table.env.step(Move(action, 4))
        with pytest.raises(IllegalMove, match="you have 3 ore"):
            table.env.step(Move(action, 4))
        table.settle(0, 0)
        table.env.step(Move(action, 3))
        assert table.hand(0) == counts("2 wood")


class TestLongestRoad:
    def test_nine_roads_between_two_rival_buildings_count_nine(self):
        table = Arranged()
        table.settle(1, 16, 25)
        table.roads(0, *range(16, 26))
        assert table.state.road_lengths[0] == 9

    def test_six_roads_that_end_at_a_rival_and_one_more_count_seven(self):
        table = Arranged()
        table.roads(0, *range(17, 24))
        table.settle(1, 17)
        table.give(0, "1 wood 1 brick")
        table.play("road 23-24")
        assert table.state.road_lengths[0] == 7

    def test_a_ring_with_a_rival_settlement_counts_six(self):
        table = Arranged()
        table.roads(0, 11, 12, 13, 23, 22, 21, 11)
        table.settle(1, 22)
        assert table.state.road_lengths[0] == 6

    @pytest.mark.parametrize(
        ("second", "third", "cut", "holder"),
        [
            (5, 0, 20, 1),  # The holder falls behind.
            (5, 0, 21, 0),  # It keeps five, and a tie.
            (5, 5, 20, NOBODY),  # Two others tie.
            (4, 0, 20, NOBODY),  # Nobody has five.
        ],
    )
    def test_a_cut_moves_the_award(self, second, third, cut, holder):
        table = Arranged()
        table.roads(0, *range(16, 24))
        table.roads(1, *range(second + 1))
        table.roads(2, *range(47, 48 + third))
        assert table.points() == [2, 0, 0]
        table.settle(2, cut)
        assert table.state.awards[LONGEST_ROAD] == holder
        assert table.points() == [2 * (holder == 0), 2 * (holder == 1), 1]

    def test_only_a_longer_road_takes_it(self):
        table = Arranged()
        table.roads(1, *range(6))
        table.roads(0, *range(16, 22))
        assert table.state.awards[LONGEST_ROAD] == 1
        table.roads(0, 21, 22)
        assert table.points() == [2, 0, 0]

    def test_lengths_agree_with_brute_force(self):
        rng, rings = random.Random(0), 0
        for _ in range(60):
            table, roads, blocked = Arranged(target=22), [], set()
            hexes = rng.choice([(4, 5), (0, 1, 4), (4, 5, 9), (3, 4, 8, 9)])
            corners = set(board.HEX_CORNERS[list(hexes)].ravel().tolist())
            near = [ends for ends in board.EDGE_ENDS.tolist() if set(ends) <= corners]
            steps = [*rng.sample(near, 11), *rng.sample(sorted(corners), 2)]
            rng.shuffle(steps)
            for step in steps:
                if isinstance(step, int):
                    table.settle(1, step)
                    blocked.add(step)
                else:
                    table.roads(0, *step)
                    roads.append(step)
                assert table.state.road_lengths[0] == longest_by_euler(roads, blocked)
            rings += len({corner for road in roads for corner in road}) <= len(roads)
        assert rings > 3


def longest_by_euler(roads, blocked):
    """The largest connected subset of roads with at most two odd corners, which is one route."""
    # A rival's building is a separate dead end for each road that touches it.
    apart = [[(end, n) if end in blocked else end for end in road] for n, road in enumerate(roads)]
    for size in range(len(roads), 0, -1):
        for subset in combinations(apart, size):
            degrees = Counter(end for road in subset for end in road)
            if sum(degree % 2 for degree in degrees.values()) <= 2:
                joined = set(subset[0])
                for _ in subset:
                    joined.update(*(road for road in subset if joined.intersection(road)))
                if len(joined) == len(degrees):
                    return size
    return 0


class TestProduction:
    def rolled(self, table):
        table.play("end turn", "roll")
        return [table.hand(seat) for seat in range(3)]

    def test_the_robber_stops_its_own_hex_only(self):
        table = Arranged(dice=[(4, 4), (2, 3)])
        table.city(0, 12)
        table.settle(1, 33)
        table.state.robber = board.HEX_NAMES.index("F")
        assert self.rolled(table) == [counts(""), counts("1 wheat"), counts("")]
        assert self.rolled(table)[0] == counts("2 ore")

    @pytest.mark.parametrize(
        ("stock", "rival", "paid"),
        [(3, True, [2, 1]), (2, True, [0, 0]), (1, False, [1, 0]), (0, False, [0, 0])],
    )
    def test_a_short_bank_pays_nobody_but_a_sole_claimant(self, stock, rival, paid):
        table = Arranged(dice=[(4, 4)])
        table.city(0, 12)
        table.settle(1, 33 if rival else 0)
        table.give(2, f"{19 - stock} wheat")
        assert [hand[3] for hand in self.rolled(table)[:2]] == paid
        assert bool(happened(table.env, events.BankRanShort)) == (stock < 3)

    def test_a_shortage_of_one_resource_leaves_the_other(self):
        table = Arranged(dice=[(3, 3)])
        table.settle(0, 0, 26)
        table.settle(1, 36)
        table.give(2, "18 wheat")
        assert self.rolled(table)[:2] == [counts("1 wood"), counts("")]

    def test_the_bank_must_have_what_is_taken(self):
        table = Arranged()
        table.give(1, "19 ore 18 wheat")
        table.give(0, "4 wood")
        table.give_cards(0, "year of plenty")
        assert not [name for name in table.moves(("bank", "year")) if "ore" in name]
        assert "year of plenty wheat wheat" not in table.moves()
        assert {"year of plenty wood wheat", "bank 4 wood for 1 wheat"} <= table.moves()


class TestSeven:
    def test_large_hands_lose_half_to_the_bank_in_order_from_the_roller(self):
        table = Arranged(dice=[(3, 4)])
        for seat, cards in enumerate(("9 wood", "7 brick", "4 sheep 4 ore")):
            table.give(seat, cards)
        table.play("end turn", "roll")
        assert table.env.agent_selection == "player_2"
        table.play("discard 1 sheep", *["discard 1 ore"] * 3, *["discard 1 wood"] * 4)
        assert table.state.hand_sizes[:3].tolist() == [5, 7, 4]
        assert table.state.bank.tolist() == [14, 12, 16, 19, 18]
        assert table.env.agent_selection == "player_1"

    def test_the_robber_moves_and_must_rob_a_neighbour_with_cards(self):
        table = Arranged(steals=["ore"])
        table.settle(0, 11)
        table.settle(1, 13)
        table.settle(2, 22)
        table.give(0, "9 wood")
        table.give(1, "1 ore 3 sheep")
        table.give_cards(0, "knight")
        table.play("knight")
        assert table.moves(("robber F", "robber E", "robber J")) == {"robber F steal 1", "robber E"}
        table.play("robber F steal 1")
        assert (table.hand(0), table.state.phase) == (counts("9 wood 1 ore"), BUILDING)
        told = [event.kind for event in table.env.events("player_2")]
        assert told[-1] == "robber"

    def test_a_theft_is_of_a_random_card(self):
        table = Arranged()
        table.settle(1, 13)
        table.give(1, "1 ore 3 sheep")
        table.give_cards(0, "knight")
        table.play("knight")
        batch = table.env.fork(4000, "player_0", seed=0)
        batch.reset()
        views = batch.step(np.full(4000, actions.robber_action(5, 1))).observation
        assert np.mean([named(view).hand[4] for view in views]) == pytest.approx(0.25, abs=0.025)

    def test_a_scripted_theft_that_cannot_be_changes_nothing(self):
        table = Arranged(steals=["wood"])
        table.settle(1, 13)
        table.give(1, "1 ore")
        table.give_cards(0, "knight")
        table.play("knight")
        before = table.env.state()
        with pytest.raises(UsageError, match="player_1 has no wood"):
            table.play("robber F steal 1")
        assert (table.env.state() == before).all()


class TestDevelopmentCards:
    def test_a_new_card_waits_a_turn_and_monopoly_may_precede_the_roll(self):
        table = Arranged(players=2, deck=["monopoly"], dice=[(1, 1)])
        table.give(0, "1 sheep 1 wheat 1 ore")
        table.give(1, "3 wood 1 ore")
        table.play("buy card")
        assert not table.moves("monopoly")
        table.play("end turn", "roll", "end turn", "monopoly wood")
        assert (table.hand(0), table.hand(1)) == (counts("3 wood"), counts("1 ore"))
        assert table.moves() == {"roll"}

    def test_an_older_copy_may_be_played_and_only_one_card_a_turn(self):
        table = Arranged(deck=["knight"])
        table.give(0, "1 sheep 1 wheat 1 ore")
        table.give_cards(0, "knight", "monopoly")
        table.play("buy card", "knight", "robber A")
        assert table.moves() == {"end turn"}

    @pytest.mark.parametrize(("built", "free"), [(1, 2), (14, 1), (15, 0)])
    def test_road_building_lays_the_roads_that_are_left(self, built, free):
        table = Arranged()
        table.roads(0, *[*range(16, 27), 37, 36, 35, 34, 33][: built + 1])
        table.give_cards(0, "road building")
        table.play("road building")
        for _ in range(free):
            assert table.moves() == table.moves("road ")
            table.play(min(table.moves()))
        assert (table.moves(), table.state.roads_left[0]) == ({"end turn"}, 15 - built - free)

    def test_road_building_ends_when_places_run_out(self):
        table = Arranged()
        table.settle(0, 0)
        table.roads(1, 0, 8)
        table.roads(1, 1, 2)
        table.give_cards(0, "road building")
        table.play("road building", "road 0-1")
        assert table.moves() == {"end turn"}

    def test_the_army_needs_three_knights_and_only_more_takes_it(self):
        table = Arranged(players=2, dice=[(1, 1)] * 8)
        table.give_cards(0, *["knight"] * 3)
        table.give_cards(1, *["knight"] * 4)
        holders = []
        for turn in range(8):
            if table.moves("knight"):
                table.play("knight", f"robber {'AB'[turn % 2 if turn < 6 else 0]}")
            holders.append(table.state.awards[LARGEST_ARMY])
            table.play(*table.moves("roll"), "end turn")
        assert holders == [NOBODY] * 4 + [0, 0, 0, 1]


class TestWinning:
    def test_a_bought_point_wins_at_once_and_the_others_share_the_loss(self):
        table = Arranged(target=3, deck=["victory point"])
        table.city(0, 0)
        table.give(0, "1 sheep 1 wheat 1 ore")
        table.play("buy card")
        assert table.env.rewards == {"player_0": 1, "player_1": -0.5, "player_2": -0.5}

    def test_a_winning_knight_does_not_move_the_robber(self):
        table = Arranged(target=4)
        table.city(0, 0)
        table.state.knights[0] = 2
        table.give_cards(0, "knight")
        table.play("knight")
        assert table.env.over

    def test_points_gained_off_turn_win_only_as_that_turn_starts(self):
        table = Arranged(target=4, dice=[(1, 1)])
        table.roads(1, *range(16, 23))
        table.city(2, 0)
        table.roads(2, *range(6))
        table.roads(0, 8, 9, 19)
        table.give(0, "1 wood 1 brick 1 sheep 1 wheat")
        table.play("settlement 19")
        assert table.points() == [1, 0, 4]
        table.play("end turn", "roll")
        assert not table.env.over
        table.play("end turn")
        assert table.env.rewards["player_2"] == 1


class TestTrading:
    OFFER = "offer 1 wood for 1 ore"

    @pytest.fixture
    def table(self):
        table = Arranged(players=4)
        for seat, cards in enumerate(("5 wood 1 sheep", "4 ore", "1 ore 1 brick", "1 wheat")):
            table.give(seat, cards)
        return table

    def test_all_answer_at_once_and_the_proposer_picks(self, table):
        table.play(self.OFFER)
        assert list(table.env.pending()) == ["player_1", "player_2", "player_3"]
        assert table.moves(seat=3) == {"reject"}
        table.play("accept", "offer 1 brick for 2 wood", "reject")
        assert table.moves() == {"trade with 1", "trade with 2", "reject"}
        table.play("trade with 2")
        assert table.hand(0) == counts("3 wood 1 brick 1 sheep")
        assert table.hand(2) == counts("2 wood 1 ore")

    def test_a_counter_that_cannot_be_paid_still_comes_to_the_proposer(self, table):
        table.play(self.OFFER, "offer 1 ore for 1 wheat", "reject", "reject")
        assert table.moves() == {"reject"}

    def test_offers_are_bounded_and_a_refused_one_is_not_repeated(self, table):
        for offer in (self.OFFER, "offer 2 wood for 1 ore", "offer 1 sheep for 1 ore"):
            table.play(offer, "reject", "reject", "reject")
            assert offer not in table.moves()
        assert not table.moves("offer")

    def test_no_offer_precedes_the_roll_or_is_made_with_trading_off(self, table):
        table.play("end turn")
        assert table.moves() == {"roll"}
        table = Arranged(offers=0)
        table.give(0, "1 wood")
        assert table.moves() == {"end turn"}

    def bundle(self, table, *terms):
        return offer_move(terms, table.env.observe(table.env.agent_selection))

    def test_any_bundle_is_offered_and_countered_even_at_the_end_of_a_chain(self, table):
        offer = self.bundle(table, -1, 0, -1, -1, 3)
        table.env.step(Move(actions.bank_action(0, 3), then=(offer.action,), amounts=offer.amounts))
        table.env.step(self.bundle(table, 1, 0, 1, 1, -4))
        table.play("reject", "reject", "trade with 1")
        assert (table.hand(0), table.hand(1)) == (counts("4 ore"), counts("1 wood 1 sheep 1 wheat"))

    @pytest.mark.parametrize(
        ("terms", "problem"),
        [
            ((-3, 0, 0, 0, 0), "each side"),
            ((0, 0, 0, 0, 3), "each side"),
            ((-6, 0, 0, 0, 1), "you have 5 wood"),
            ((-1, 0, 0, 0, 10**30), "only 19 ore"),
            ((-1, 1), "a number for each"),
            ((-3, 0, 0, 0, 1), "has been refused"),
        ],
    )
    def test_a_wrong_bundle_is_refused(self, table, terms, problem):
        offer = self.bundle(table, -3, 0, 0, 0, 1)
        table.env.step(offer)
        table.play("reject", "reject", "reject")
        with pytest.raises(IllegalMove, match=problem):
            table.env.step(Move(offer.action, amounts=terms))

    def test_what_is_said_with_an_answer_is_heard_with_it(self, table):
        table.play(self.OFFER)
        table.env.step(Move(actions.ACCEPT, say="Done!"))
        world = table.env.resample("player_2", seed=0)
        table.play("reject")
        assert "Done!" not in repr(table.env.all_events())
        table.play("reject")
        assert "Done!" in repr(table.env.events())
        while not happened(world, events.OfferAnswered):
            world.step(actions.REJECT)
        assert "Done!" not in repr(world.all_events())


@pytest.mark.parametrize("options", [{"offers": 1}, {"players": 2, "offers": 0, "target": 12}])
def test_random_play_conserves_cards_and_counts_them_soundly(options):
    env = llm_envs.make("catan", text=False, **options)
    for seed in range(3):
        for _ in random_game(env, seed):
            state = env._state.fields
            hands, cards = state.hands, state.cards
            assert (hands.sum(axis=0) + state.bank == 19).all()
            assert min(hands.min(), state.bank.min()) >= 0
            assert (hands.sum(axis=1) == state.hand_sizes).all()
            in_deck = np.bincount(state.deck[: state.deck_size], minlength=5)
            assert (in_deck + cards.sum(axis=0) + state.played == CARD_COUNTS).all()
            assert ((state.unsure >= 0) & (state.unsure <= hands)).all()
            assert not state.unsure[:2].any() or env.game.seats > 2
        assert sum(env.rewards.values()) == pytest.approx(0)
        assert max(env.rewards.values()) == 1


def test_the_dice_and_the_deck_do_not_depend_on_play():
    def chance(players, policy_seed):
        env, rng = llm_envs.make("catan", players=players, text=False), random.Random(policy_seed)
        env.reset(seed=5)
        while not env.over:
            env.step(rng.choice(np.flatnonzero(env.observe(env.agent_selection)["action_mask"])))
        kinds = events.DiceRolled, events.CardDrawn, events.HexLaid
        return [[event.data for event in happened(env, kind)] for kind in kinds]

    for one, other in zip(chance(4, 0), chance(3, 1), strict=True):
        shared = min(len(one), len(other))
        assert shared > 10
        assert one[:shared] == other[:shared]


def test_a_scripted_game_replays_from_its_record():
    env = llm_envs.make("catan", players=2, target=4, render_mode="ansi")
    env.reset(seed=0, options={"hexes": HEXES, "harbours": HARBOURS, "dice": [[6, 6], [1, 2]]})
    while not env.over:
        env.step(
            env.action_space("player_0").sample(env.observe(env.agent_selection)["action_mask"])
        )
    assert [event.data for event in happened(env, events.DiceRolled)[:2]] == [(6, 6), (1, 2)]
    *_, again = replay(env.record())
    assert again.all_events() == env.all_events()


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ({"hexes": {"A": ["wood", 6]}}, "hexes lack B"),
        ({"hexes": HEXES | {"A": ["ore", 6]}}, "terrains lack wood and have a surplus of ore"),
        ({"hexes": HEXES | {"A": ["wood", 7]}}, "numbers lack 6"),
        ({"hexes": HEXES | {"A": ["wood", 0], "J": ["desert", 6]}}, "desert's number"),
        ({"harbours": HARBOURS | {"1-2": "any"}}, "surplus of 1-2"),
        ({"deck": ["monopoly"] * 3}, "2 monopoly cards"),
        ({"dice": [[0, 7]]}, "dice"),
        ({"steals": ["gold"]}, "steals"),
        ({"dice": [[1, 2]] * 10_001}, "more than 10,000 entries"),
    ],
)
def test_a_wrong_set_up_is_refused(script, problem):
    with pytest.raises(UsageError, match=problem):
        llm_envs.make("catan").reset(options=script)
