"""A game that pays at the deal and can go on for ever."""

import numpy as np
from gymnasium.spaces import Box

import llm_envs

WAIT, AGAIN, STOP = range(3)
LIMIT = 7
ANTES = [-2.0, -3.0]


class Round(llm_envs.State):
    """Waiting passes the turn, `again` keeps it, and either earns 1. Stopping ends the game."""

    def __init__(self):
        super().__init__()
        self.turn, self.moves, self.opening_rewards = 0, 0, ANTES

    def legal(self, seat):
        return np.full(3, seat == self.turn, np.int8)

    def apply(self, action, amount):
        rewards = [float(seat == self.turn and action != STOP) for seat in range(2)]
        self.turn = {WAIT: 1 - self.turn, AGAIN: self.turn, STOP: llm_envs.OVER}[action]
        self.moves += 1
        return rewards

    def observe(self, seat):
        return np.array([seat, self.moves], np.int8)


class Words(llm_envs.Wording):
    rules = "Wait, go again or stop."

    def move_name(self, action, observation=None):
        return ("wait", "again", "stop")[action]

    def narrate(self, event):
        return ""


class Stalling(llm_envs.Game):
    """A game that need not end."""

    name, seats, actions, wording, max_moves = "stalling", 2, 3, Words(), LIMIT
    view_space = Box(0, LIMIT, (2,), np.int8)

    def start(self, seed, setup):
        return Round()


class Waits(llm_envs.Policy):
    def act(self, observation):
        return WAIT


class KeepsTheTurn(llm_envs.Policy):
    def act(self, observation):
        return AGAIN
