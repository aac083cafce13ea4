"""How poker players are measured: winnings, with and without the luck, and style."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from llm_envs.baselines.poker.cfr.table import load_tables
from llm_envs.baselines.poker.luck import adjusted_winnings
from llm_envs.baselines.poker.policies import CFR, DrawCFR, style_of
from llm_envs.baselines.poker.simulation import TABLE
from llm_envs.baselines.poker.styles import PlayingStyle
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.record import view_as
from llm_envs.core.env import GameEnv
from llm_envs.core.events import Event
from llm_envs.core.game import Game
from llm_envs.core.moves import Move
from llm_envs.core.scoring import Judge, Margin, Measure, Metric, Part, Scoring, Task
from llm_envs.core.seeds import derive
from llm_envs.core.state import NO_AMOUNT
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
from llm_envs.games.poker.table import Table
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
    effort = 1.0
    """Scales the play-outs. Fewer leave more noise, and no bias."""

    def outcome(self, reward: float) -> dict[str, Measure]:
        counts = _count_actions(self.env.all_events(), self.seat)
        hands = counts["hands"]
        adjusted = self._without_luck() if self.grade else reward
        shares = (
            (counts["volunteered"], hands),
            (counts["raised first round"], hands),
            (counts["later bets"], counts["later choices"]),
            (counts["showdowns"], hands),
            (counts["won showdowns"], counts["showdowns"]),
        )
        winnings = {ADJUSTED.name: (100 * adjusted, hands), RAW.name: (100 * reward, hands)}
        return {**winnings, **{each.name: share for each, share in zip(STYLE, shares, strict=True)}}

    def _without_luck(self) -> float:
        game, record = self.env.game, self.env.record()
        assert isinstance(game, CompiledGame)
        undealt = np.zeros(TABLE.itemsize, np.uint8)
        game.prepare(view_as(Table, undealt), game.setup_type(**record.setup))
        moves = [move if isinstance(move, Move) else Move(move) for move in record.moves]
        rows = [(move.action, move.amount or NO_AMOUNT) for move in moves]
        styles = np.array([style_of(policy) for policy in self.policies])
        models = [
            np.where(styles == PlayingStyle.UNKNOWN, each, styles) for each in _stand_ins(game)
        ]
        return adjusted_winnings(
            undealt.view(TABLE),
            np.uint64(record.seed),
            np.array(rows, np.int64).reshape(-1, 2),
            self.seat,
            styles,
            np.array(models),
            self.effort,
            (np.empty(game.view_space.shape, np.float32), np.empty(game.actions, np.int8)),
            load_tables(game.name),
            np.array([derive(record.seed, "imagined deals")], np.uint64),
            np.array([derive(record.seed, "luck", self.seat)], np.uint64),
        )


def _cfr_plays(game: Game) -> bool:
    return CFR.plays(game) or DrawCFR.plays(game)


def _stand_ins(game: Game) -> tuple[PlayingStyle, ...]:
    """The baselines that model an unknown player. The nearer one is, the less noise is left."""
    return (PlayingStyle.EQUITY, PlayingStyle.CFR) if _cfr_plays(game) else (PlayingStyle.EQUITY,)


class PokerScoring(Scoring):
    judge = PokerJudge
    opponent = "equity"
    blind = ("random", "call", "fold")
    grading_changes_outcome = True
    remarks = ("bb/100 is over duplicate deals, with luck removed if graded; raw is hand by hand.",)

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.strongest = self.eval_opponent = "cfr" if _cfr_plays(game) else "equity"
        options = game.options
        self.margin = Margin(options.stack / options.big_blind, 100 / options.hands, "1 bb/100")
        stack = 100 * self.margin.stake
        bounds: dict[str, Any] = {"low": -stack, "high": stack * (game.seats - 1)}
        self.metrics = (*(replace(each, **bounds) for each in (ADJUSTED, RAW)), *STYLE)
        self._parts: list[Part] = []

    def parts(self, env: GameEnv) -> Sequence[Part]:
        """Each seat is its own side, and its role is its position in the first hand."""
        if not self._parts:
            seated = [event for event in env.events() if event.kind == "seat"][: self.game.seats]
            roles = {event.seat: place_name(*event.data[1:]) for event in seated}
            self._parts = [Part(name, roles[seat]) for seat, name in enumerate(env.possible_agents)]
        return self._parts


class HoldemScoring(PokerScoring):
    tasks = (Task("holdem_heads_up", 200), Task("holdem_six_players", 120, {"players": 6}))


class DrawScoring(PokerScoring):
    tasks = (Task("draw_poker", 100),)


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
