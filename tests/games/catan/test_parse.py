import contextlib
import json
import random
import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import llm_envs
from llm_envs.games.catan.names import NAMES
from llm_envs.games.catan.parse import mentions
from llm_envs.wrappers import InvalidReply, TextWrapper
from llm_envs.wrappers.parsing.reply import read_reply
from tests.games.catan.scenes import BOARD, brisk_game, scene

RICH = {0: [6, 4, 3, 4, 3], 1: [2, 2, 2, 2, 2], 2: [1, 1, 1, 1, 1]}
SEVEN = {"dice": [(3, 4)]}


def opening():
    env = TextWrapper(llm_envs.make("catan", players=3))
    env.reset(seed=0, options=BOARD)
    return env


SCENES = {
    "opening": opening,
    "before the roll": lambda: scene(hands=RICH, cards=[1, 1, 1, 1, 0]),
    "building": lambda: scene("roll", hands=RICH | {0: [6, 4, 2, 4, 3]}, cards=[1, 1, 1, 1, 0]),
    "discarding": lambda: scene("roll", hands={0: [3, 2, 0, 1, 2]}, **SEVEN),
    "robbing": lambda: scene("roll", **SEVEN),
    "answering": lambda: scene("roll", "offer 2 wood for 1 ore", hands=RICH),
    "choosing": lambda: scene(
        "roll", "offer 2 wood for 1 ore", "reject", "offer 1 ore for 3 wood", hands=RICH
    ),
}
OFFER = "offer 2 wood 1 brick for 1 ore"
READINGS = {
    "opening": {
        "settlement 12": [
            "12",
            "Settlement 12.",
            "I'll place my first settlement at corner 12.",
            "settle on 12",
            "BUILD_SETTLEMENT(12)",
            "**Move:** settlement #12 (sheep 2, wood 9, sheep 4)",
            "Corner 19 is good, but settlement 30 is taken by nobody.\n\nMove: settlement 12",
            '{"action": "build_settlement", "node": 12}',
            '{"move": 12}',
            '```json\n{"move": "settlement at 12"}\n```',
        ],
        "settlement 12; road 12-13": [
            "settlement 12; road 13-12",
            "I build a settlement at 12 and a road from 12 to 13.",
            "settlement 12, road (12, 13)",
            "settlement 12 (sheep 2, wood 9, sheep 4), then road 12\u201313",
            '{"move": ["settlement 12", "road 12-13"]}',
            '{"moves": ["settlement 12", "road 12-13"]}',
            "Move:\n1. settlement 12\n2. road 12-13",
        ],
    },
    "before the roll": {
        "roll": ["Roll the dice.", "I roll.", "roll; end turn", '{"action": "ROLL"}'],
        "knight": ["play knight", "I will play my Knight card."],
        "knight; robber E steal 1": ["knight; robber E steal 1", "knight E steal player_1"],
        "knight; robber B; roll": ["knight, robber B, roll"],
        "year of plenty wood ore": [
            "year of plenty ore wood",
            "Play Year of Plenty: 1 lumber and 1 ore",
            '{"action": "year_of_plenty", "resources": ["ore", "wood"]}',
        ],
        "year of plenty ore ore": ["year of plenty 2 ore", "year of plenty ore, ore"],
        "monopoly wheat": ["I play monopoly on grain.", "Monopoly (wheat)"],
        "road building; road 13-14; road 14-15": [
            "road building; road 13-14; road 14-15",
            "play road building on 13-14 and 14-15",
            "road_building, roads 13-14-15",
        ],
    },
    "building": {
        "end turn": ["END_TURN", "I end my turn.", "pass", "Nothing to build; end turn"],
        "road 13-14": [
            '{"move": "road 13-14"} End turn comes later.',
            "Since I cannot afford city 0, I build road 13-14.\n",
        ],
        "road 13-14; road 14-15": ["Build TWO roads 13-14-15", "build 2 roads: 13-14, 14-15"],
        "buy card": ["buy a development card", "Buy dev card.", "buy card; end turn"],
        "city 12": ["upgrade settlement 12 to a city", "build a city at 12", "Upgrade 12"],
        "road 13-14; settlement 14; end turn": [
            "road 13-14 -> settlement 14 -> end turn",
            "I will build road 13-14, then a settlement at 14, and then end my turn.",
        ],
        "bank 3 wood for 1 ore": [
            "bank wood for ore",
            "bank wood for ore at 3:1",
            "Trade 3 wood for 1 ore with the bank.",
            "trade 3 lumber to the bank for an ore",
            "maritime trade: 3 wood -> 1 ore",
            '{"action": "bank", "give": {"wood": 3}, "get": {"ore": 1}}',
        ],
        "bank 4 wood for 1 ore": ["bank 4 wood for 1 ore", "bank wood for ore (4:1)"],
        "bank 3 wood for 1 ore; bank 3 wood for 1 ore": ["bank 6 wood for 2 ore"],
        "bank 3 wood for 1 sheep; bank 3 brick for 1 ore": ["bank 3 wood 3 brick for sheep, ore"],
        OFFER: [
            "offer 1 brick 2 wood for 1 ore",
            "I offer two wood and a brick in exchange for one ore.",
            "[Offer: 2 Wood, 1 Brick -> 1 Ore]",
            "offer player_2 2x lumber + 1x clay for your ore",
            "offer wood: 2, brick: 1 for ore: 1",
            "Trade wood wood brick for ore",
            "offer 2 wood 1 brick for 1 ore; end turn",
            '{"action": "offer", "give": {"wood": 2, "brick": 1, "ore": 0}, "get": {"ore": 1}}',
        ],
        "city 12; offer 5 wood 3 brick for 4 ore": ["city 12; offer 3 brick 5 wood for 4 ore"],
    },
    "discarding": {
        "discard 2 wood 1 brick 1 ore": [
            "discard 1 ore 2 wood 1 brick",
            "I discard two wood, one brick, and one ore.",
            "discard wood, wood, brick, ore",
            "discard 2 wood; discard 1 brick; discard 1 ore",
            '{"action": "discard", "resources": {"wood": 2, "brick": 1, "ore": 1}}',
        ],
        "discard 2 wood": ["discard 2 wood"],
        "discard 3 wood 1 ore; robber B": ["discard 3 wood 1 ore; robber B"],
    },
    "robbing": {
        "robber P steal 2": [
            "P steal 2",
            "Move the robber to hex P and steal from player_2.",
            "robber p, rob player 2",
            "robber P (sheep 5) steal 2",
            '{"action": "move_robber", "hex": "P", "victim": "player_2"}',
        ],
        "robber I steal 1": ["I move the robber to I and steal a card from player_1."],
        "robber A": ["robber A", "robber a", "A", "Move robber to A, steal from nobody"],
    },
    "answering": {
        "accept": [
            "I accept the offer.",
            "Accept player_0's offer",
            "trade with 0",
            "accept 2 wood for 1 ore",
            "I accept 1 ore for 2 wood.",
            "accept wood for ore",
            "accept: give 1 ore, get 2 wood",
        ],
        "reject": ["I decline.", "No deal!", "pass"],
        "offer 1 ore for 3 wood": [
            "counter 1 ore for 3 wood",
            "Counter-offer: 1 ore for 3 wood",
            "reject; offer 1 ore for 3 wood",
        ],
    },
    "choosing": {
        "trade with 2": ["accept", "Trade with player_2", "accept player 2's counteroffer"],
        "trade with 2; city 12; end turn": [
            "trade with 2 (you give 3 wood for 1 ore); city 12; end turn"
        ],
        "reject; end turn": ["reject all; end turn"],
    },
}
REFUSALS = {
    "opening": {
        "settlement 12 or settlement 19": "more than one|No move",
        "settlement 12, settlement 19": "you must place a road",
        "settlement 54": "0 to 53",
        "settlement 12; road 12-14": "no road joins",
        "I would not take settlement 12.": "No move",
        "If I take settlement 12, it is good.": "No move",
    },
    "before the roll": {
        "roll; road 13-14": "No step may follow roll",
        "roll, knight": "No step may follow roll",
        "city 12": "roll first",
        "year of plenty ore": "exactly two",
        "monopoly ore; roll": "No step may follow",
        "knight; robber B; monopoly ore": "played a development card",
    },
    "building": {
        "settlement 13": "next to it",
        "settlement 26": "none of your roads",
        "city 19": "no settlement there",
        "road 12-13": "already",
        "road 49-50": "must join",
        "city 12; city 0": "after the steps before it: you lack 3 ore",
        "buy card; road 13-14": "No step may follow buy card",
        "end turn; city 12": "No step may follow end turn",
        "build a city; end turn": "incomplete",
        "bank 2 wood for 1 ore": "rate for wood is 3",
        "bank 1 wood for 1 ore": "rate for wood is 3",
        "bank a wood for an ore": "rate for wood is 3",
        "2:1 port wood for ore": "rate for wood is 3",
        "bank wood for ore at 2:1": "rate for wood is 3",
        '{"action": "bank", "give": {"wood": 1}, "get": {"ore": 1}}': "rate for wood is 3",
        '{"action": "bank", "give": "wood", "get": "ore", "rate": 2}': "rate for wood is 3",
        '{"action": "offer", "give": "wood", "give_amount": 2, "get": "ore"}': "every amount",
        '{"move": "bank 3 wood for 1 ore x2"}': "each step on its own",
        '{"move": "offer 1 wood for ore (2)"}': "every amount",
        '{"action": "buy card", "count": 2}': "each step on its own",
        "buy card twice": "each step on its own",
        "build two roads 13-14": "each step on its own",
        "build 3 roads 13-14-15": "each step on its own",
        "bank 5 wood for 2 ore": "asks 3 wood",
        "bank 3 wood for 1 wood": "both sides",
        "trade 3 wood for 1 ore": "bank, or an offer",
        "offer 7 wood for 1 ore": "you have 6 wood",
        "offer 1 wood for 200 ore": "only 19 ore",
        "offer 0 wood for 1 ore": "at least one",
        "offer 1 wood for 1 ore or 1 sheep": "No move",
        "offer 1 wood 1 ore for 2 ore": "both sides",
        "discard 1 wood": "you have rolled",
    },
    "discarding": {"discard 3 wood 2 ore": "4, not 5", "discard 2 wheat 2 wood": "little wheat"},
    "robbing": {
        "robber P": "robber P steal 1 or robber P steal 2",
        "robber J": "must move",
        '{"move": "robber P steal 1 wood from player_2"}': "robber P steal 1 or robber P steal 2",
        "robber P steal 1 or 2": "No move",
        "robber P steal 1; city 12": "No step may follow",
    },
    "answering": {
        "accept, reject": "No step may follow",
        "I do not accept.": "No move",
        '{"move": "accept 3 wood for 1 ore"}': "you give 1 ore for 2 wood",
        "accept: give 1 ore, get 3 wood": "you give 1 ore for 2 wood",
        '{"move": "accept, 3 wood for 1 ore"}': "you give 1 ore for 2 wood",
        '{"move": "accept 1 ore -> 3 wood"}': "you give 1 ore for 2 wood",
        '{"move": "accept 2 wood in exchange for 2 ore"}': "you give 1 ore for 2 wood",
        '{"move": "accept wood for sheep"}': "you give 1 ore for 2 wood",
        '{"action": "accept", "give": {"ore": 1}, "get": {"wood": 3}}': "you give 1 ore for 2 wood",
    },
    "choosing": {
        "trade with 1": "no terms",
        "trade with 2 (you give 2 wood for 1 ore)": "you give 3 wood for 1 ore",
    },
}


@pytest.mark.parametrize("where", READINGS)
def test_replies_mean_what_a_reader_would_take_them_to(where):
    env, wrong = SCENES[where](), {}
    for name, replies in READINGS[where].items():
        for reply in replies:
            in_json = [] if "{" in reply or "\n" in reply else [json.dumps({"move": reply})]
            for text in (name, reply, *(in_json if not reply.startswith("Nothing") else ())):
                try:
                    read = str(env.parse(text))
                except InvalidReply as error:
                    read = str(error)
                if read != name:
                    wrong[text] = read
        move = env.parse(name)
        assert env.parse(env.game.wording.full_name(move, env.env.last()[0])) == move
        SCENES[where]().step(name)
    assert wrong == {}


@pytest.mark.parametrize("where", REFUSALS)
def test_a_refusal_names_its_cause(where):
    env, wrong = SCENES[where](), {}
    for reply, cause in REFUSALS[where].items():
        try:
            wrong[reply] = str(env.parse(reply))
        except InvalidReply as error:
            if not re.search(cause, str(error)):
                wrong[reply] = str(error)
    assert wrong == {}


@pytest.mark.parametrize("where", SCENES)
def test_an_echo_of_the_prompt_is_no_move(where):
    env = SCENES[where]()
    seen = env.env.observe(env.agent_selection)
    for echo in (env.last()[0]["text"], env.game.wording.question(seen), seen["text"]):
        with pytest.raises(InvalidReply):
            env.parse(echo)


def test_every_name_is_found_whole_in_prose():
    for name in NAMES:
        assert [each.name for each in mentions(f"So: {name}.")] == [name]


def test_a_winning_step_ends_the_move_wherever_it_stands():
    env = scene("roll", "city 12; road 13-14; buy card; end turn", hands=RICH, target=3)
    assert env.rewards["player_0"] == 1


def test_joined_steps_play_as_they_would_one_by_one():
    steps = ["bank 3 wood for 1 ore", "city 12", "road 13-14", "offer 2 wood 3 brick for 3 ore"]
    joined, apart = scene("roll", "; ".join(steps), hands=RICH), scene("roll", *steps, hands=RICH)
    assert joined.env.all_events() == apart.env.all_events()


def test_no_verdict_depends_on_what_is_hidden():
    def verdicts(**hidden):
        env = scene(hands=RICH | hidden.pop("hands"), cards=[1, 0, 0, 1, 0], **hidden)
        for reply in ("roll; city 12", "monopoly ore; roll", "knight; robber P steal 1; roll"):
            with pytest.raises(InvalidReply) as refusal:
                env.parse(reply)
            yield str(refusal.value)

    one = verdicts(hands={1: [0, 0, 0, 0, 5]}, dice=[(3, 4)])
    assert list(one) == list(verdicts(hands={1: [5, 0, 0, 0, 0]}, dice=[(1, 1)]))


def test_any_run_of_names_is_played_or_refused_and_the_pattern_allows_each_legal_name():
    env, rng, chains = llm_envs.make("catan", target=7), random.Random(0), 0
    wording = env.game.wording
    for seen in brisk_game(env, 1):
        legal = wording.legal_moves(seen)
        if not wording.lists_every_move(seen):
            assert all(map(re.compile(wording.move_pattern(seen)).fullmatch, legal))
        plain = [name for name in legal if not name.startswith(("offer", "end"))] or legal
        names = [rng.choice(plain), rng.choice(rng.choice([legal, NAMES, ["end turn"]]))]
        with contextlib.suppress(InvalidReply):
            move = read_reply("; ".join(names), wording, seen).move
            env.clone().step(move)
            chains += bool(move.then)
    assert chains > 3


_WORDS = """offer bank trade for with discard road settlement city robber steal year of plenty
monopoly knight end turn wood ore sheep a I F 0 1 2 12 13 999 12-13 x ; , ( ) and"""
WORDS = [*_WORDS.split(), "\u0663", "\u017fheep", "br\u0131ck", "F\u0130VE", "\n"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=9), st.sampled_from(["offer", "discard", ""]))
def test_any_jumble_is_a_legal_move_or_an_invalid_reply(building, words, verb):
    with contextlib.suppress(InvalidReply):
        building.env.clone().step(building.parse(" ".join([verb, *words])))


@pytest.fixture(scope="module")
def building():
    return SCENES["building"]()


@pytest.mark.parametrize(
    "loop", ["offer 1 wood ", "road 1-2; ", "1-", "bank ", "wood 1 ", "play ; ", "discard ore "]
)
def test_a_model_stuck_in_a_loop_is_refused_quickly(building, loop):
    started = time.process_time()
    with pytest.raises(InvalidReply):
        building.parse("offer " + loop * (49_000 // len(loop)))
    assert time.process_time() - started < 5
