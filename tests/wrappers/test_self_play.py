"""Self-play, against `eval`'s dialogue and the games' own arithmetic."""

import copy
import json
import pickle
import random
import re
from collections import Counter, defaultdict
from statistics import fmean

import datasets
import pandas as pd
import pytest

from llm_envs import Policy, UsageError, make
from llm_envs.arena import evaluate
from llm_envs.baselines.small_poker.grading import ExactGrader
from llm_envs.core.registry import built_in_games, scoring_class
from llm_envs.llm import Completion
from llm_envs.wrappers import LLMPolicy, self_play
from llm_envs.wrappers.dialogue import Dialogue

KEYS = {"game", "seat", "role", "messages", "reply", "move", "valid", "reward", "truncated"}
KEYS |= {"advantage", "regret"}


class Model:
    """Answers each chat by a function of its last message, and keeps the batches."""

    def __init__(self, answer):
        self.answer, self.batches = answer, []

    def __call__(self, chats):
        self.batches.append(copy.deepcopy(chats))
        return [self.answer(chat[-1]["content"]) for chat in chats]


def listed(text):
    return re.search(r"Choose one of: (.*)\.$", text)[1].split(", ")


def guesser(seed=0):
    rng = random.Random(seed)
    return Model(lambda text: json.dumps({"move": rng.choice(listed(text))}))


def by_seat(turns):
    return {(turn["game"], turn["seat"]): turn for turn in turns}


def test_every_waiting_prompt_goes_to_one_call_and_comes_back_as_a_turn():
    model = guesser()
    turns = self_play("leduc_poker", model, games=50, seed=0)
    lengths = Counter(turn["game"] for turn in turns)
    assert list(lengths) == list(range(50))
    still_playing = [sum(n > at for n in lengths.values()) for at in range(max(lengths.values()))]
    assert list(map(len, model.batches)) == still_playing
    asked = Counter(json.dumps(chat) for batch in model.batches for chat in batch)
    assert Counter(json.dumps(turn["messages"]) for turn in turns) == asked
    for turn in turns:
        assert set(turn) == KEYS
        assert f"You are player_{turn['seat']}." in turn["messages"][1]["content"]
        assert turn["valid"]
        assert turn["move"] == json.loads(turn["reply"])["move"]
        assert turn["reward"] == -by_seat(turns)[turn["game"], 1 - turn["seat"]]["reward"]
    assert turns == self_play("leduc_poker", guesser(), games=50, seed=0)
    assert turns != self_play("leduc_poker", guesser(), games=50, seed=1)


def test_rewards_and_regrets_are_those_of_kuhn_poker():
    turns = self_play("kuhn_poker", Model(lambda text: listed(text)[1]), 30)
    for turn in turns[1::2]:  # The first seat has bet, and the second calls.
        card = re.search(r"holds (\w)", turn["messages"][1]["content"])[1]
        assert turn["move"] == "call"
        if card != "Q":
            assert (turn["reward"], turn["regret"]) == {"K": (2, 0), "J": (-2, 1)}[card]


@pytest.mark.parametrize("game", built_in_games())
def test_any_game_ends_with_a_model_that_says_nothing_of_use(game):
    turns = self_play(game, Model(lambda _: "Hmm."), games=1, seed=0, retries=0, grade=False)
    assert {(turn["valid"], turn["move"], turn["regret"]) for turn in turns} == {
        (False, None, None)
    }


@pytest.mark.parametrize("game", built_in_games())
def test_the_prompts_are_a_policys_in_the_same_position(game, monkeypatch):
    seen, begin = [], Dialogue.__init__

    def spy(dialogue, wording, observation, *arguments):
        begin(dialogue, wording, observation, *arguments)
        if dialogue.decision is None:
            seen.append((observation, dialogue.request.messages))

    monkeypatch.setattr(Dialogue, "__init__", spy)
    self_play(game, Model(lambda _: ""), games=1, seed=0, retries=0)
    env = make(game, **scoring_class(game).eval_options)
    policy = LLMPolicy(lambda messages: "", env, speech=env.game.seats > 1)
    assert seen
    for observation, messages in seen[:40]:
        assert messages == policy.request(observation).messages


def test_retries_and_the_want_of_listeners_are_as_in_eval(tmp_path):
    chats = []

    def stubborn(messages):
        chats.append(messages)
        return "I wonder."

    evaluate("holdem", [stubborn], against="call", games=2, out=tmp_path, grade=False)
    model = Model(lambda _: "I wonder.")
    turns = self_play("holdem", model, games=1, seed=0, opponents="call")
    first, second, third = (turn["messages"] for turn in turns[:3])
    assert (len(first), second[:2], third[:4]) == (2, first, second)
    assert '"say"' not in first[0]["content"]
    assert third[:1] + third[2:] in [chat[:1] + chat[2:] for chat in chats]


def test_an_invalid_reply_is_a_turn_that_does_worse_than_any_valid_one():
    model = Model(lambda text: "check" if "could not be used" in text else "Pass the salt.")
    rejected, accepted, *_ = self_play("kuhn_poker", model, games=1, invalid_penalty=0.25)
    assert (rejected["valid"], accepted["valid"]) == (False, True)
    assert rejected["reward"] == accepted["reward"]
    assert rejected["advantage"] == accepted["advantage"] - 0.25
    assert rejected["regret"] > accepted["regret"]
    (cut_off, *_) = self_play("kuhn_poker", lambda chats: [Completion("bet", "cut_off")], games=1)
    assert (cut_off["reply"], cut_off["valid"]) == ("bet", False)


def test_advantages_are_against_each_roles_running_mean():
    means = {"player_0": 1.0, "player_1": -3.0}
    expected = dict(means)
    for seed in (0, 1):
        turns = self_play("leduc_poker", guesser(), games=20, seed=seed, role_means=means)
        for turn in by_seat(turns).values():
            assert turn["advantage"] == pytest.approx(turn["reward"] - expected[turn["role"]])
            expected[turn["role"]] = 0.95 * expected[turn["role"]] + 0.05 * turn["reward"]
        assert means == pytest.approx(expected)


def test_a_role_that_always_loses_is_not_blamed_for_it():
    turns = self_play("kuhn_poker", Model(lambda text: "fold" if "fold" in text else "bet"), 5)
    assert {(turn["reward"], turn["advantage"]) for turn in turns} == {(1, 0), (-1, 0)}


def test_voters_are_asked_together_and_hidden_roles_share_a_mean():
    model, means = Model(lambda _: '{"move": "ja", "memory": "my secret plan"}'), {}
    turns = self_play("secret_hitler", model, 3, seed=0, retries=0, role_means=means)
    assert set(means) == {turn["role"] for turn in turns} == {"liberal", "fascist", "hitler"}
    assert max(map(len, model.batches)) == 3 * 7
    advantages, remembers = defaultdict(set), set()
    for turn in filter(lambda turn: turn["valid"], turns):
        advantages[turn["game"], turn["role"]].add(turn["advantage"])
        seat = turn["game"], turn["seat"]
        assert ("my secret plan" in turn["messages"][1]["content"]) == (seat in remembers)
        remembers.add(seat)
    assert {len(each) for each in advantages.values()} == {1}


def test_baselines_and_an_older_model_take_the_other_seats():
    turns = self_play("leduc_poker", guesser(), games=300, seed=0, opponents="nash")
    assert all(turn["seat"] == turn["game"] % 2 for turn in turns)
    assert fmean(turn["reward"] for turn in by_seat(turns).values()) < -0.3

    newer, older = guesser(), Model(lambda text: listed(text)[-1])
    turns = self_play("kuhn_poker", newer, games=40, seed=0, opponents=older, seats=[1])
    assert list(map(len, older.batches)) == list(map(len, newer.batches)) == [40]
    assert all("player_0 bets" in turn["messages"][1]["content"] for turn in turns)

    turns = self_play("kuhn_poker", newer, games=40, seed=0, opponents=[newer, "call", older])
    assert 40 < len(by_seat(turns)) < 70


def test_each_game_has_its_own_copy_of_a_policy_that_remembers():
    class Counts(Policy):
        def reset(self):
            self.moves = 0

        def act(self, observation):
            self.moves += 1
            assert self.moves <= 2
            return 1

    checker = Model(lambda _: "check")
    assert len(self_play("leduc_poker", checker, games=10, opponents=Counts)) == 20


@pytest.mark.usefixtures("stalling")
def test_a_game_stops_at_its_limit_of_moves_and_needs_no_grader():
    turns = self_play("stalling", Model(lambda _: "wait"), games=1, opponents="waits")
    assert {(turn["reward"], turn["truncated"], turn["regret"]) for turn in turns} == {
        (2, True, None)
    }


def test_a_move_is_graded_once_and_only_when_its_regret_is_read(monkeypatch):
    graded, grade = [], ExactGrader.grade
    monkeypatch.setattr(ExactGrader, "grade", lambda *given: graded.append(1) or grade(*given))
    turns = self_play("leduc_poker", guesser(), games=5, seed=0)
    assert all("regret" in turn and turn.get("reward") is not None for turn in turns)
    assert not graded
    assert turns[0]["regret"] == turns[0].get("regret") == turns[0].pop("regret")
    assert (len(graded), "regret" in turns[0]) == (1, False)


@pytest.mark.parametrize(
    "through",
    [
        lambda turns: json.loads(json.dumps(turns)),
        lambda turns: pickle.loads(pickle.dumps(turns)),
        lambda turns: [{**turn} for turn in turns],
        lambda turns: [turn | {} for turn in turns],
        lambda turns: [turn.copy() for turn in turns],
        lambda turns: pd.DataFrame(turns).to_dict("records"),
        lambda turns: datasets.Dataset.from_list(turns).to_list(),
        copy.deepcopy,
    ],
)
def test_turns_are_copied_and_saved_as_plain_dicts_are(through):
    plain = [{key: each[key] for key in KEYS} for each in self_play("leduc_poker", guesser(), 5, 0)]
    assert any(turn["regret"] for turn in plain)
    assert through(self_play("leduc_poker", guesser(), 5, 0)) == plain


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"games": 0}, "games is from 1"),
        ({"seed": -1}, "seed"),
        ({"seats": [2]}, "seats from 0 to 1"),
        ({"seats": 1}, "seats is a list"),
        ({"opponents": []}, "at least one"),
        ({"opponents": "nsh"}, "Did you mean 'nash'"),
        ({"retries": -1}, "retries"),
        ({"invalid_penalty": -1}, "0 or more"),
        ({"gmaes": 3}, "gmaes"),
        ({"generate": "ollama:llama3"}, "a function"),
        ({"generate": lambda chats: "bet"}, "a list of replies"),
        ({"generate": lambda chats: ["bet"]}, "given 3 chats, and returned 1"),
        ({"generate": lambda chats: [None] * 3}, "a string or a Completion"),
    ],
)
def test_a_wrong_argument_is_refused(arguments, cause):
    with pytest.raises(UsageError, match=cause):
        self_play("kuhn_poker", **{"generate": guesser(), "games": 3} | arguments)
