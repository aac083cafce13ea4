"""How poker players are measured: winnings, with and without the luck, and style."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from llm_envs.baselines.poker.luck import adjusted_winnings
from llm_envs.baselines.poker.policies import CFR, cfr_strategy, style_of
from llm_envs.baselines.poker.styles import Style
from llm_envs.compiled.game import CompiledGame
from llm_envs.core.env import GameEnv
from llm_envs.core.events import Event
from llm_envs.core.game import NO_AMOUNT, Game
from llm_envs.core.moves import Move
from llm_envs.core.scoring import Judge, Margin, Measure, Metric, Part, Scoring, Task
from llm_envs.core.seeds import derive
from llm_envs.games.poker.narrator import position
from llm_envs.games.poker.table import STATE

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
        counts = _count_deeds(self.env.all_events(), self.seat)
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
        undealt = np.zeros(1, STATE)
        game.prepare(undealt[0], game.setup_type(**record.setup))
        moves = [move if isinstance(move, Move) else Move(move) for move in record.moves]
        rows = [(move.action, move.amount or NO_AMOUNT) for move in moves]
        styles = np.array([style_of(policy) for policy in self.policies])
        models = [np.where(styles == Style.UNKNOWN, each, styles) for each in _stand_ins(game)]
        return adjusted_winnings(
            undealt,
            np.uint64(record.seed),
            np.array(rows, np.int64).reshape(-1, 2),
            self.seat,
            styles,
            np.array(models),
            self.effort,
            (game.new_view(), np.empty(game.actions, np.int8)),
            cfr_strategy(),
            np.array([derive(record.seed, "imagined deals")], np.uint64),
            np.array([derive(record.seed, "luck", self.seat)], np.uint64),
        )


def _stand_ins(game: Game) -> tuple[Style, ...]:
    """The nearer to the real player, the less noise is left. Two unlike ones suit more players."""
    return (Style.EQUITY, Style.CFR) if CFR.plays(game) else (Style.EQUITY,)


class PokerScoring(Scoring):
    judge = PokerJudge
    opponent = "equity"
    blind = ("random", "call", "fold")
    grading_changes_outcome = True
    remarks = ("bb/100 is over duplicate deals, with luck removed if graded; raw is hand by hand.",)

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.strongest = "cfr" if CFR.plays(game) else "equity"
        options = game.options
        self.margin = Margin(options.stack / options.big_blind, 100 / options.hands, "1 bb/100")
        stack = 100 * self.margin.stake
        bounds: dict[str, Any] = {"low": -stack, "high": stack * (game.seats - 1)}
        self.metrics = (*(replace(each, **bounds) for each in (ADJUSTED, RAW)), *STYLE)
        self._parts: list[Part] = []

    def parts(self, env: GameEnv) -> Sequence[Part]:
        """The role is the seat's position in the first hand, which is the same in every deal."""
        if not self._parts:
            seated = [event for event in env.events() if event.kind == "seat"][: self.game.seats]
            roles = {event.seat: position(*event.data[1:]) for event in seated}
            self._parts = [Part(name, roles[seat]) for seat, name in enumerate(env.possible_agents)]
        return self._parts


class HoldemScoring(PokerScoring):
    tasks = (Task("holdem_heads_up", 200), Task("holdem_six_players", 120, {"players": 6}))


class DrawScoring(PokerScoring):
    tasks = (Task("draw_poker", 100),)


def _count_deeds(events: Iterable[Event], seat: int) -> Counter[str]:
    """Those of the first round and of the showdown count once a hand."""
    counts: Counter[str] = Counter()
    this_hand: set[str] = set()
    first_round = True
    for kind, _, actor, _ in events:
        if kind == "hand":
            counts.update(this_hand)
            this_hand, first_round = set(), True
        elif kind == "street":
            first_round = False
        elif actor != seat:
            continue
        elif kind == "seat":
            this_hand.add("hands")
        elif kind == "show":
            this_hand.add("showdowns")
        elif kind == "win" and "showdowns" in this_hand:
            this_hand.add("won showdowns")
        elif first_round and kind in ("call", "raise"):
            this_hand |= (
                {"volunteered", "raised first round"} if kind == "raise" else {"volunteered"}
            )
        elif not first_round and kind in ("bet", "raise", "call", "fold"):
            counts["later choices"] += 1
            counts["later bets"] += kind in ("bet", "raise")
    counts.update(this_hand)
    return counts
