"""The 0-1 score: from the best player that ignores the position to the strongest baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from llm_envs.arena.analysis.results import SCORE, PlayerResult
from llm_envs.arena.analysis.statistics import Estimate, relative_score, with_tails
from llm_envs.arena.plan.plan import Section


class Scale(NamedTuple):
    zero: str
    one: str
    flaw: str
    """Why it can give no score, or nothing."""
    known_ends: tuple[float, float] | None = None
    """The long-run means of the two, where the game declares them."""


def scored_tiers(
    section: Section, tiers: Sequence[Mapping[str, PlayerResult]], lower_is_better: bool
) -> tuple[Scale, list[dict[str, PlayerResult]]]:
    """The scale of the first tier, and every tier with scores between the same two players."""
    scale = find_scale(section, tiers[0], lower_is_better)
    same_ends = section.model_copy(update={"blind": [scale.zero]})
    scored = []
    for tier in tiers:
        own = scale if scale.flaw else find_scale(same_ends, tier, lower_is_better)
        scored.append(with_scores(tier, section.metrics[0].name, own, bool(section.simulated)))
    return scale, scored


def find_scale(
    section: Section, results: Mapping[str, PlayerResult], lower_is_better: bool
) -> Scale:
    metric, one = section.metrics[0], section.strongest or ""
    sign = -1 if lower_is_better else 1
    merits = {name: sign * results[name].by_deal[metric.name] for name in (*section.blind, one)}
    zero = max(section.blind, key=lambda name: merits[name].mean())
    if section.known_ends:
        return Scale(zero, one, "", section.known_ends)
    if one in section.blind:
        flaw = "the game has no baseline that reads the position"
    elif relative_score(merits[one], merits[zero], merits[one]) is None:
        flaw = f"these deals cannot tell {one} from {zero}"
    elif merits[one].mean() < merits[zero].mean():
        flaw = f"the scale is reversed, as {one} has a worse {metric.label} than {zero}"
    else:
        flaw = ""
    return Scale(zero, one, flaw)


def with_scores(
    results: Mapping[str, PlayerResult], metric: str, scale: Scale, is_adjusted: bool = False
) -> dict[str, PlayerResult]:
    """The results with the metric `score`, if the scale allows one.

    `is_adjusted` says that the luck has been taken out of `metric`.
    """
    scored = dict(results)
    if scale.flaw:
        return scored
    if scale.known_ends:
        zero, span = scale.known_ends[0], scale.known_ends[1] - scale.known_ends[0]
        for name, result in results.items():
            own = result.metrics[metric]
            rescaled = _rescaled(own, (own.mean - zero) / span, span)
            scored[name] = replace(result, metrics={**result.metrics, SCORE.name: rescaled})
        return scored
    weak, strong = (results[name].by_deal[metric] for name in (scale.zero, scale.one))
    span = float((strong - weak).mean())
    for name, result in results.items():
        if (score := relative_score(result.by_deal[metric], weak, strong)) is None:
            continue
        if name not in (scale.zero, scale.one):
            own = _rescaled(result.metrics[metric], score.mean, span)
            if is_adjusted:
                score = with_tails(score, own, result.by_deal[metric] / span)
            elif score.half_width == 0:
                # Matching an end of the scale on every deal so far does not make it that player.
                score = own
        scored[name] = replace(result, metrics={**result.metrics, SCORE.name: score})
    return scored


def _rescaled(own: Estimate, score: float, span: float) -> Estimate:
    """A metric's own interval, in units of the score."""
    ends = [None if end is None else score + (end - own.mean) / span for end in (own.low, own.high)]
    return Estimate(score, *(ends if span > 0 else reversed(ends)))
