"""Lisý and Bowling's local best response, whose winnings are a lower bound on exploitability.

It plays heads-up hold'em against a policy, without seeing its cards. It follows the policy's range
by asking what it would have done with every holding, and takes the action that is worth most if the
hand is then checked down. That assumption gives away the later streets, so before the turn it only
calls, unless it faces a large bet or gains far more by going all in.
"""

from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from llm_envs.baselines.poker.cfr.buckets import HOLDING_BITS, HOLDINGS, holding_of
from llm_envs.baselines.poker.cfr.player import CFR
from llm_envs.baselines.poker.cfr.ranges import boards_of
from llm_envs.baselines.poker.cfr.situations import MINE, THEIRS
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import Stream, randint
from llm_envs.core.env import GameEnv
from llm_envs.core.errors import UsageError
from llm_envs.core.game import Game
from llm_envs.core.moves import Action, index_of
from llm_envs.core.policy import Policy
from llm_envs.core.seeds import checked_seed, derive
from llm_envs.core.types import Array, Observation
from llm_envs.games.poker import observe as layout
from llm_envs.games.poker.evaluator import BITS, strength
from llm_envs.games.poker.table import CALL, FOLD, MIN_RAISE

FEWEST_HANDS = 4

# A policy that gives no probabilities is asked about this many holdings after each of its moves,
# and about this many for each raise that is weighed.
_RANGE_QUESTIONS = 600
_FOLD_QUESTIONS = 200
# Before the river, equity against a range is taken over about this many showdowns.
_SHOWDOWNS = 20_000
# Before the turn, an all-in must be worth this many pots more than a call.
_EARLY_GAIN = 2


class LowerBound(NamedTuple):
    """Big blinds won per 100 hands, with a 95% interval."""

    mean: float
    low: float
    high: float
    hands: int


def local_best_response(game: Game, policy: Policy, hands: int, seed: int | None = 0) -> LowerBound:
    """What the response wins from `policy`. An odd number of `hands` is rounded up."""
    if not isinstance(hands, int | np.integer) or hands < FEWEST_HANDS:
        raise UsageError(f"A best response needs at least {FEWEST_HANDS} hands, not {hands!r}.")
    deals = 100 * np.fromiter(islice(deal_winnings(game, policy, seed), (hands + 1) // 2), float)
    mean = float(deals.mean())
    error = float(stdtrit(len(deals) - 1, 0.975) * deals.std(ddof=1) / len(deals) ** 0.5)
    return LowerBound(mean, mean - error, mean + error, 2 * len(deals))


def deal_winnings(game: Game, policy: Policy, seed: int | None = 0) -> Iterator[float]:
    """The response's big blinds a hand in one deal after another, each played from both seats.

    The policy is seeded anew. It is asked about imagined hands between its real moves, so it must
    play from its observation alone.
    """
    if (game.name, game.seats) != ("holdem", 2):
        raise UsageError("A local best response plays holdem with players=2 only.")
    if policy.reads != "numeric":
        raise UsageError(
            "A local best response asks about thousands of hands for each one that it plays, so it"
            " needs a policy that reads the numeric view."
        )
    seed = checked_seed(seed)
    policy.seed(derive(seed, "exploited"))
    response = _Response(game, policy, derive(seed, "response"))
    seeds = (derive(seed, "deal", deal) for deal in count())
    return ((response.play(deal, 0) + response.play(deal, 1)) / 2 for deal in seeds)


class _Response:
    def __init__(self, game: Game, policy: Policy, seed: int) -> None:
        one_hand = type(game)(game.options.model_copy(update={"hands": 1}))
        self._env, self._trial = GameEnv(one_hand, text=False), GameEnv(one_hand, text=False)
        self._policy, self._rng = policy, np.random.default_rng(seed)
        self._stream = np.array([seed], np.uint64)
        # By exact class, since a subclass may play otherwise than its probabilities say.
        self._exact = policy if type(policy) is CFR else None
        self._stack = game.options.stack * layout.chip_scale(game.options.stack)
        self._range = np.ones(len(HOLDINGS))

    def play(self, deal: int, seat: int) -> float:
        """Big blinds won in one hand, less the luck that can be told from it.

        An exact range is the true chance of each holding. So the mean over it may stand for the
        real holding, and each card's and each reply's luck can be taken out, as AIVAT does.
        """
        env = self._env
        env.reset(seed=deal)
        self._policy.reset()
        me, rival = env.possible_agents[seat], env.possible_agents[1 - seat]
        hand = int(HOLDING_BITS[holding_of(env.observe(me)["observation"])])
        self._range = (HOLDING_BITS & hand == 0).astype(float)
        board, edge, luck = -1, 0.0, 0.0
        while not env.terminations[me]:
            observation = env.observe(env.agent_selection)
            view = observation["observation"]
            if boards_of(view)[-1] != board:
                board = boards_of(view)[-1]
                self._range[HOLDING_BITS & board != 0] = 0
                if not self._range.any():  # Sampling has lost the policy's true holding.
                    self._range = (HOLDING_BITS & (hand | board) == 0).astype(float)
                edges = self._edges(hand, board)
                if self._exact:
                    luck += (self._mean(edges) - edge) * self._committed(view, THEIRS)
            if env.agent_selection == me:
                action: Action = self._best_action(observation, edges, board.bit_count() < 4)
            else:
                action = self._policy.act(observation)
                if self._exact:
                    chances = self._exact.holding_probabilities(observation)
                    luck += self._luck_of_reply(view, chances, edges, index_of(action))
                    self._range *= chances[:, index_of(action)]
                else:
                    self._narrow_range(observation, index_of(action))
            edge = self._mean(edges)
            env.step(action)
        if index_of(action) != CALL:
            return float(env.rewards[me] - luck)
        if not self._exact:
            shown = holding_of(env.observe(rival)["observation"])
            self._range = (np.arange(len(HOLDINGS)) == shown).astype(float)
        return self._mean(self._edges(hand, board)) * self._committed(view, THEIRS) - luck

    def _luck_of_reply(self, view: Array, chances: Array, edges: Array, reply: int) -> float:
        """How much more the policy's reply is worth to the response than its average reply."""
        stake = max(self._committed(view, MINE), self._committed(view, THEIRS))
        shares = self._range @ chances / self._range.sum()
        values = np.zeros(len(shares))
        for action in np.flatnonzero(shares).tolist():
            edge = np.average(edges, weights=self._range * chances[:, action])
            if action == FOLD:
                values[action] = self._committed(view, MINE)
            elif action == CALL:
                values[action] = stake * edge
            else:
                raised = self._committed(self._after(action)["observation"], THEIRS)
                values[action] = max(raised * edge, -stake)
        return float(values[reply] - shares @ values)

    def _best_action(self, observation: Observation, edges: Array, early: bool) -> int:
        view, mask = observation["observation"], observation["action_mask"]
        pot, to_call = view[layout.POT], view[layout.TO_CALL]
        theirs = self._committed(view, THEIRS)
        values = {CALL: theirs * self._mean(edges)}
        if to_call and (not early or 2 * to_call > pot or not view[THEIRS + layout.STACK]):
            values[FOLD] = -self._committed(view, MINE)
        raises = [action for action in range(MIN_RAISE, len(mask)) if mask[action]]
        margin = _EARLY_GAIN * pot / view[layout.BIG_BLIND] if early else 0
        for action in raises[-1:] if early else raises:
            facing = self._after(action)
            weights, folds = self._folds(facing)
            stake = self._committed(facing["observation"], THEIRS)
            value = np.average(folds * theirs + (1 - folds) * stake * edges, weights=weights)
            values[action] = value - margin
        return max(values, key=values.__getitem__)

    def _after(self, action: int) -> Observation:
        """What the other player would see after that raise."""
        record = self._env.record()
        self._trial.reset(seed=record.seed)
        for move in (*record.moves, action):
            self._trial.step(move)
        return self._trial.observe(self._trial.agent_selection)

    def _folds(self, observation: Observation) -> tuple[Array, Array]:
        """The range or a sample of it, and each holding's chance of folding."""
        if self._exact:
            return self._range, self._exact.holding_probabilities(observation)[:, FOLD]
        asked = self._rng.choice(len(HOLDINGS), _FOLD_QUESTIONS, p=self._range / self._range.sum())
        return np.bincount(asked, minlength=len(HOLDINGS)), self._share(observation, asked, FOLD)

    def _narrow_range(self, observation: Observation, action: int) -> None:
        possible = np.flatnonzero(self._range)
        asked = possible.repeat(max(_RANGE_QUESTIONS // len(possible), 1))
        if (likelihood := self._share(observation, asked, action)).any():
            self._range *= likelihood

    def _share(self, observation: Observation, asked: Array, action: int) -> Array:
        """How often the policy takes `action` with each holding, when asked about these."""
        views = np.tile(observation["observation"], (len(asked), 1))
        masks = np.tile(observation["action_mask"], (len(asked), 1))
        views[:, layout.OWN_CARDS : layout.SEEN_CARDS] = 0
        np.put_along_axis(views, layout.OWN_CARDS + HOLDINGS[asked], 1, axis=1)
        if type(self._policy).act_batch is Policy.act_batch:  # That refuses a move with an amount.
            rows = zip(views, masks, strict=True)
            moves = (self._policy.act({"observation": v, "action_mask": m}) for v, m in rows)
            answers = np.fromiter(map(index_of, moves), int)
        else:
            answers = self._policy.act_batch(views, masks)
        times = np.bincount(asked, minlength=len(HOLDINGS))
        shares: Array = np.bincount(asked, answers == action, len(HOLDINGS)) / np.maximum(times, 1)
        return shares

    def _edges(self, hand: int, board: int) -> Array:
        """Against each holding, the chance of winning a showdown less that of losing it."""
        possible, edges = np.flatnonzero(self._range), np.zeros(len(HOLDINGS))
        to_come = 5 - board.bit_count()
        boards = _SHOWDOWNS // len(possible) if to_come else 1
        rivals = HOLDING_BITS[possible]
        edges[possible] = _showdowns(hand, rivals, board, to_come, boards, self._stream)
        return edges

    def _mean(self, edges: Array) -> float:
        return float(self._range @ edges / self._range.sum())

    def _committed(self, view: Array, seat: int) -> float:
        """What a seat has put in, in big blinds."""
        return float(self._stack - view[seat + layout.STACK]) / float(view[layout.BIG_BLIND])


@compiled
def _showdowns(
    hand: int, rivals: Array, board: int, to_come: int, boards: int, stream: Stream
) -> Array:
    """Wins less losses against each rival, as a share of that many random boards."""
    edges = np.zeros(len(rivals))
    for row, rival in enumerate(rivals):
        for _ in range(boards):
            whole, missing = board, to_come
            while missing:
                card = BITS[randint(stream, 52)]
                if not card & (whole | hand | rival):
                    whole, missing = whole | card, missing - 1
            edges[row] += np.sign(strength(hand | whole) - strength(rival | whole)) / boards
    return edges
