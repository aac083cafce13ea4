"""Naming the legal moves once for each action mask, since the same few come over and over."""

from typing import NamedTuple

from llm_envs.core.moves import Move, named_move
from llm_envs.core.types import Observation
from llm_envs.core.wording import Wording

MOST_MENUS = 1024


class Menu(NamedTuple):
    """The legal moves of one mask."""

    actions: dict[str, int]
    """By name, in their order."""
    text: str
    """The sentence that offers them."""


class MenuWording(Wording):
    """A wording in which the action mask alone settles the names of the legal moves."""

    def __init__(self) -> None:
        self._menus: dict[bytes, Menu] = {}

    def menu(self, observation: Observation) -> Menu:
        if menu := self._menus.get(key := observation["action_mask"].tobytes()):
            return menu
        if len(self._menus) >= MOST_MENUS:
            self._menus.clear()
        actions = self.named_actions(observation)
        menu = self._menus[key] = Menu(actions, self.offer(", ".join(actions)))
        return menu

    def named_actions(self, observation: Observation) -> dict[str, int]:
        """The legal actions by name, for a new menu."""
        actions = observation["action_mask"].nonzero()[0].tolist()
        return {self.move_name(action, observation): action for action in actions}

    def legal_moves(self, observation: Observation) -> list[str]:
        return list(self.menu(observation).actions)

    def question(self, observation: Observation) -> str:
        return self.menu(observation).text

    def exact_move(self, name: str, observation: Observation) -> Move | None:
        action = self.menu(observation).actions.get(name)
        return None if action is None else named_move(action, name)
