"""From tallies to results."""

from collections.abc import Sequence

from llm_envs.arena.plan import Plan
from llm_envs.arena.players import Player
from llm_envs.arena.results import SCORE, Evaluation, PlayerResult
from llm_envs.arena.statistics import Estimate, relative_score
from llm_envs.arena.tally import FALLBACK_RATE, FAULT_RATES, Tally
from llm_envs.core.scoring import Scoring


def summarise(
    run: str,
    plan: Plan,
    scoring: Scoring,
    players: Sequence[Player],
    yardsticks: Sequence[Player],
    tallies: Sequence[Tally],
) -> Evaluation:
    """`tallies` has one for each player, and then one for each yardstick."""
    everyone = list(zip((*players, *yardsticks), tallies, strict=True))
    primary = scoring.metrics[0]
    weak, strong = (
        next(tally.by_deal(primary) for player, tally in everyone if player.source == end)
        for end in ("random", scoring.strongest)
    )
    kept = [primary, *([scoring.distribution.metric] if scoring.distribution else [])]
    rates = (*FAULT_RATES.values(), FALLBACK_RATE)

    def result(player: Player, tally: Tally) -> PlayerResult:
        metrics = tally.estimates((*scoring.metrics, *rates))
        # A player that is never asked for a reply cannot give a bad one.
        for rate in rates:
            metrics.setdefault(rate.name, Estimate(0.0, 0.0, 0.0))
        if score := relative_score(tally.by_deal(primary), weak, strong):
            metrics[SCORE.name] = score
        by_deal = {metric.name: tally.by_deal(metric) for metric in kept}
        return PlayerResult(player.name, tally.games, metrics, dict(tally.usage), by_deal)

    results = [result(player, tally) for player, tally in everyone]
    measured = {name for each in results for name in each.metrics}
    columns = [metric for metric in scoring.metrics if metric.name in measured]
    for fault, rate in FAULT_RATES.items():
        if fault == "invalid" or any(each.metrics[rate.name].mean for each in results):
            columns.append(rate)
    return Evaluation(
        run=run,
        game=plan.game,
        options=plan.options,
        seed=plan.seed,
        against=plan.against.name if plan.against else None,
        players=results[: len(players)],
        yardsticks=results[len(players) :],
        strongest=scoring.strongest,
        columns=(*columns, SCORE),
        remarks=scoring.remarks,
    )
