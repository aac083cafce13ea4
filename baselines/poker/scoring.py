"""How poker players are measured: winnings, with and without the luck, and style."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from llm_envs.baselines.poker.grading import PokerGrader
from llm_envs.baselines.poker.luck import PokerLuckRemover
from llm_envs.baselines.poker.policies import cfr_plays
from llm_envs.core.env import GameEnv
from llm_envs.core.events import Event
from llm_envs.core.exploiting import Exploiter
from llm_envs.core.scoring import Judge, Margin, Measure, Metric, Part, Scoring, Task
from llm_envs.games.poker.base import Poker
from llm_envs.games.poker.events import (
    Bet,
    Called,
    Folded,
    HandBegan,
    Raised,
    Seated,
    Showed,
    StreetBegan,
    Won,
)
from llm_envs.games.poker.text import place_name

ADJUSTED = Metric("bb_per_100", "bb/100", ".1f")
RAW = Metric("bb_per_100_raw", "raw bb/100", ".1f", by_game=True)
STYLE = tuple(
    Metric(name, label, ".1%", 0, 1, section="style")
    for name, label in (
        ("vpip", "VPIP"),
        ("pfr", "PFR"),
        ("aggression", "aggression"),
        ("showdown_rate", "showdowns"),
        ("won_at_showdown", "won there"),
    )
)


class PokerJudge(Judge):
    def outcome(self, reward: float) -> dict[str, Measure]:
        counts = _count_actions(self.env.all_events(), self.seat)
        hands = counts["hands"]
        shares = (
            (counts["volunteered"], hands),
            (counts["raised first round"], hands),
            (counts["later bets"], counts["later choices"]),
            (counts["showdowns"], hands),
            (counts["won showdowns"], counts["showdowns"]),
        )
        winnings = dict.fromkeys((ADJUSTED.name, RAW.name), (100 * reward, hands))
        return {**winnings, **{each.name: share for each, share in zip(STYLE, shares, strict=True)}}


class PokerScoring(Scoring):
    game: Poker
    judge = PokerJudge
    opponent = "equity"
    blind = ("random", "call", "fold")
    remarks = ("bb/100 is over duplicate deals, with luck removed if graded; raw is hand by hand.",)

    def __init__(self, game: Poker) -> None:
        super().__init__(game)
        self.strongest = self.eval_opponent = "cfr" if cfr_plays(game) else "shark"
        options = game.options
        self.margin = Margin(options.stack / options.big_blind, 100 / options.hands, "1 bb/100")
        stack = 100 * self.margin.stake
        bounds: dict[str, Any] = {"low": -stack, "high": stack * (game.seats - 1)}
        self.metrics = (*(replace(each, **bounds) for each in (ADJUSTED, RAW)), *STYLE)
        self._parts: list[Part] = []

    @cached_property
    def grader(self) -> PokerGrader:
        return PokerGrader(self.game)

    @cached_property
    def luck_remover(self) -> PokerLuckRemover:
        return PokerLuckRemover(self.game)

    def outcome_of(self, reward: float) -> float:
        return 100 * reward

    def parts(self, env: GameEnv) -> Sequence[Part]:
        """Each seat is its own side, and its role is its position in the first hand."""
        if not self._parts:
            seated = [event for event in env.events() if event.kind == "seat"][: self.game.seats]
            roles = {event.seat: place_name(*event.data[1:]) for event in seated}
            self._parts = [Part(name, roles[seat]) for seat, name in enumerate(env.possible_agents)]
        return self._parts


class HoldemScoring(PokerScoring):
    tasks = (
        Task("holdem_heads_up", 200, position_spread=0.90, game_spread=5.4),
        Task("holdem_six_players", 120, {"players": 6}, position_spread=0.80, game_spread=99),
    )

    def exploiter(self) -> Exploiter | None:
        from llm_envs.baselines.poker.exploiting import LocalExploiter  # SciPy loads slowly.

        return LocalExploiter() if self.game.seats == 2 else None


class DrawScoring(PokerScoring):
    tasks = (Task("draw_poker", 100, position_spread=0.90, game_spread=11),)


def _count_actions(events: Iterable[Event], seat: int) -> Counter[str]:
    """The counts behind a seat's style. The first round and the showdown count once a hand."""
    counts: Counter[str] = Counter()
    this_hand: set[str] = set()
    first_round = True
    for event in events:
        match event.data:
            case HandBegan():
                counts.update(this_hand)
                this_hand, first_round = set(), True
            case StreetBegan():
                first_round = False
            case _ if event.seat != seat:
                pass
            case Seated():
                this_hand.add("hands")
            case Showed():
                this_hand.add("showdowns")
            case Won() if "showdowns" in this_hand:
                this_hand.add("won showdowns")
            case Called() if first_round:
                this_hand.add("volunteered")
            case Raised() if first_round:
                this_hand |= {"volunteered", "raised first round"}
            case Bet() | Raised() if not first_round:
                counts.update(("later choices", "later bets"))
            case Called() | Folded() if not first_round:
                counts["later choices"] += 1
    counts.update(this_hand)
    return counts
