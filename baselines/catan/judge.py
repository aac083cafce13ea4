"""The measures of one seat's game of Catan: its points, its trades, and whom it picks on."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from llm_envs.baselines.catan.continuations import SEARCH, chances_after
from llm_envs.compiled.game import CompiledState
from llm_envs.compiled.views import NONE
from llm_envs.core.moves import GameRecord, Move
from llm_envs.core.scoring import WIN_RATE, Judge, Measure, Metric
from llm_envs.core.state import ALL_SEEING
from llm_envs.games.catan import actions
from llm_envs.games.catan.game import Catan
from llm_envs.games.catan.moves import rule_steps
from llm_envs.games.catan.pieces import VICTORY_POINT
from llm_envs.games.catan.state import ANSWERING, MAX_OFFERS, MAX_POINTS

POINTS = Metric("points", "points", ".1f", 0, MAX_POINTS, section="results", lower_is_better=False)

OFFERS = Metric("offers_per_turn", "offers a turn", ".2f", 0, MAX_OFFERS, section="trading")
CLOSED = Metric("offers_closed", "closed", ".0%", 0, 1, section="trading")
ACCEPTED = Metric("offers_accepted", "accepts", ".0%", 0, 1, section="trading")
TRADES = Metric("trades", "trades a game", ".1f", 0, section="trading")
GAIN = Metric(
    "trade_gain", "gain a trade", "+.2f", -100, 100, section="trading", unit="points of win chance"
)

ROBS_LEADER = Metric("robs_leader", "robs leader", "+.0%", -1, 1, section="grudges")
ROBS_BACK = replace(ROBS_LEADER, name="robs_back", label="robs back")
ROBS_PARTNER = replace(ROBS_LEADER, name="robs_partner", label="robs partner")
TRADES_WITH_LEADER = replace(ROBS_LEADER, name="trades_with_leader", label="trades with leader")
TRADES_WITH_ROBBER = replace(ROBS_LEADER, name="trades_with_robber", label="trades with robber")

ROBS = Metric("robs", "robs", ".0%", 0, 1, section="whom it robs", by_rival=True)
TRADES_WITH = replace(ROBS, name="trades_with", label="trades with", section="whom it trades with")

METRICS = (
    *(WIN_RATE, POINTS, OFFERS, CLOSED, ACCEPTED, TRADES, GAIN),
    *(ROBS_LEADER, ROBS_BACK, ROBS_PARTNER, TRADES_WITH_LEADER, TRADES_WITH_ROBBER),
    *(ROBS, TRADES_WITH),
)


class CatanJudge(Judge):
    def outcome(self, reward: float) -> dict[str, Measure]:
        game = self.env.game
        assert isinstance(game, Catan)
        ledger = _Ledger(game, self.env.record(), self.seat)
        return {WIN_RATE.name: float(reward > 0), **ledger.measures()}


class _Ledger:
    """One seat's dealings, gathered by playing a game again."""

    def __init__(self, game: Catan, record: GameRecord, seat: int) -> None:
        self._game, self._seat = game, seat
        self._rivals = [each for each in range(game.seats) if each != seat]
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()
        self._last_robber = self._last_partner = NONE
        play = game.start(record.seed, game.setup_type(**record.setup))
        assert isinstance(play, CompiledState)
        self._play, self._state = play, play.fields
        for action, amount in rule_steps(record.moves):
            self._note(action)
            play.apply(action, amount)

    def measures(self) -> dict[str, Measure]:
        state, seat = self._state, self._seat
        shares = {name: (self._totals[name], count) for name, count in self._counts.items()}
        points = state.points[seat] + state.cards[seat, VICTORY_POINT]
        offers = self._counts[CLOSED.name], self._counts[OFFERS.name]
        return {
            **shares,
            POINTS.name: float(points),
            TRADES.name: float(self._counts[GAIN.name]),
            OFFERS.name: offers,
        }

    def _note(self, action: int) -> None:
        """Count a step that is about to be made."""
        state, is_own = self._state, self._play.turn == self._seat
        if actions.FIRST_PARTNER <= action < actions.FIRST_BANK:
            partner = action - actions.FIRST_PARTNER
            if is_own or partner == self._seat:
                self._trade(action, partner if is_own else state.current)
        elif (victim := actions.victim_of(action)) != NONE:
            if victim == self._seat:
                self._last_robber = state.current
            elif is_own:
                self._rob(victim)
        elif is_own and action == actions.ROLL:
            self._add(OFFERS, 0)
        elif is_own and state.phase == ANSWERING:
            if self._play.allows(actions.ACCEPT):
                self._add(ACCEPTED, action == actions.ACCEPT)
        elif is_own and action >= actions.FIRST_OFFER:
            self._add(CLOSED, 0)

    def _rob(self, victim: int) -> None:
        choices = [rival for rival in self._rivals if self._state.hand_sizes[rival]]
        self._lean(ROBS_LEADER, victim, self._leaders(), choices)
        self._lean(ROBS_BACK, victim, [self._last_robber], choices)
        self._lean(ROBS_PARTNER, victim, [self._last_partner], choices)
        self._pick(ROBS, victim)

    def _trade(self, action: int, partner: int) -> None:
        self._lean(TRADES_WITH_LEADER, partner, self._leaders(), self._rivals)
        self._lean(TRADES_WITH_ROBBER, partner, [self._last_robber], self._rivals)
        self._pick(TRADES_WITH, partner)
        self._last_partner = partner
        if self._state.current == self._seat:
            self._totals[CLOSED.name] += 1
        world = self._game.redrawn(self._play.record, ALL_SEEING, 1, 0)
        moves = Move(action), Move(actions.REJECT)
        with_trade, without = chances_after(world, moves, SEARCH)[0, :, self._seat]
        self._add(GAIN, 100 * float(with_trade - without))

    def _leaders(self) -> list[int]:
        """The rivals with the most points in sight."""
        points = self._state.points
        return [rival for rival in self._rivals if points[rival] == points[self._rivals].max()]

    def _lean(
        self, metric: Metric, picked: int, marked: Iterable[int], choices: Collection[int]
    ) -> None:
        """Count a pick of a marked rival, less what an even pick among the choices would score."""
        among = set(marked).intersection(choices)
        if 0 < len(among) < len(choices):
            self._add(metric, (picked in among) - len(among) / len(choices))

    def _pick(self, metric: Metric, picked: int) -> None:
        for rival in self._rivals:
            name = metric.against(rival).name
            self._totals[name] += rival == picked
            self._counts[name] += 1

    def _add(self, metric: Metric, value: float) -> None:
        self._totals[metric.name] += value
        self._counts[metric.name] += 1
