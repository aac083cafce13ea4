"""Small games from outside the package, written as docs/own_game.md says."""

import random

import numpy as np
from gymnasium.spaces import Box

import llm_envs

PASS, BET = 0, 1


class Words(llm_envs.Wording):
    rules = "Take turns to choose."

    def move_name(self, action, observation=None):
        return ("pass", "bet")[action]

    def narrate(self, event):
        return f"player_{event.seat} {event.kind} {list(event.data)}"


class Hand(llm_envs.State):
    def __init__(self, cards):
        super().__init__()
        self.cards, self.turn, self.history = cards, 0, []
        for seat, card in enumerate(cards):
            self.emit("holds", 1 << seat, seat, card)

    def legal(self, seat):
        return np.full(2, seat == self.turn, np.int8)

    def apply(self, action, amount):
        self.emit("plays", llm_envs.EVERYONE, self.turn, action)
        self.history.append(action)
        if len(self.history) == 1 or self.history == [PASS, BET]:
            self.turn = 1 - self.turn
            return None
        folded = self.history[-2:] == [BET, PASS]
        winner = 1 - self.turn if folded else int(self.cards[1] > self.cards[0])
        self.turn = llm_envs.OVER
        return [(1.0 + action) * (1 if seat == winner else -1) for seat in range(2)]

    def observe(self, seat):
        return np.array([self.cards[seat], BET in self.history], np.int8)


class Kuhn(llm_envs.Game):
    """Kuhn poker."""

    name, seats, actions, wording = "my_kuhn", 2, 2, Words()
    view_space = Box(0, 2, (2,), np.int8)

    def start(self, seed, setup):
        return Hand(random.Random(seed).sample(range(3), 2))


class Sound(llm_envs.Policy):
    """Bets the king, calls with the queen too, and never bluffs. It wins half of its games."""

    def act(self, observation):
        card, faces_bet = observation["observation"]
        return int(card + faces_bet >= 2)


class Reckless(llm_envs.Policy):
    """Bets and calls with anything but the king."""

    def act(self, observation):
        return int(observation["observation"][0] < 2)


class Timid(llm_envs.Policy):
    def act(self, observation):
        return PASS


class Bargaining(llm_envs.State):
    turn = 0

    def legal(self, seat):
        return np.full(2, seat == self.turn, np.int8)

    def apply(self, action, amount):
        self.emit("plays", llm_envs.EVERYONE, self.turn, action)
        if action == PASS:
            self.turn = 1 - self.turn
            return None
        rewards = [1.0 if seat == self.turn else -1.0 for seat in range(2)]
        self.turn = llm_envs.OVER
        return rewards

    def apply_amounts(self, action, amounts):
        return self.apply(action, sum(amounts))

    def observe(self, seat):
        return np.zeros(2, np.int8)


class Stalling(Kuhn):
    """The first to bet wins, and two who pass go on for ever."""

    name, max_moves = "stalling", 20

    def start(self, seed, setup):
        return Bargaining()

    def amounts_problem(self, view, action, amounts):
        return None
