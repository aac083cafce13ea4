"""How a seat talks, votes, nominates and uses its powers, given its suspicions.

A Fascist reasons as a Liberal would in its seat, and then leans towards its team.
"""

import math
from typing import Annotated

from llm_envs.baselines.secret_hitler.habits import Habits
from llm_envs.baselines.secret_hitler.posterior import IS_HITLER, ON_TEAM
from llm_envs.compiled.jit import compiled, inlined
from llm_envs.compiled.record import Float64, Float64s, Record, Shape
from llm_envs.compiled.seats import count_seats, next_among
from llm_envs.core.types import Array, Mask
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    CHAOS_AT,
    FASCIST,
    FASCIST_GOAL,
    HITLER,
    HITLER_ZONE,
    LIBERAL,
    LIBERAL_GOAL,
    Phase,
    knows_team,
)
from llm_envs.games.social.table import living
from llm_envs.games.social.talk import ACCUSE, PASS, VOUCH, remark_action

BY_ZONE = Shape(2)
"""Before Hitler's zone, and in it."""

# A lean that outweighs any risk.
_DECISIVE = 10.0


class Temperament(Record):
    """A player's tuning. Risks and leans are in units of a President who is surely a Fascist."""

    habits: Habits
    sharpness: Float64  # how surely it makes the choice that it favours
    chancellor: Annotated[Float64s, BY_ZONE]  # the risk of one who is surely a Fascist
    hitler: Float64  # added for a Chancellor whose election would end the game
    delay: Annotated[Float64s, BY_ZONE]  # the cost of each failed election
    chaos: Annotated[Float64s, BY_ZONE]
    patience: Float64  # 1 to wait for the best government in sight, 0 to expect an average one
    sure: Float64  # the chance of being right from which it accuses or vouches
    executes_fascist: Float64  # the worth of that, beside 1 for Hitler
    backs_team: Annotated[Float64s, BY_ZONE]  # the lean of a Fascist's vote
    blocks_liberals: Annotated[Float64s, BY_ZONE]
    hitler_says_ja: Float64  # the lean of one who does not know the team
    nominates_team: Annotated[Float64s, BY_ZONE]
    nominates_hitler: Float64
    pretends: Float64  # 1 if a Fascist starts from a Liberal's choice, -1 from its opposite
    slander: Float64  # how far a Fascist's remarks shift a suspicion


@inlined
def _zone(seen: View) -> int:
    return int(seen.tracks[FASCIST] >= HITLER_ZONE)


@inlined
def _is_known_fascist(seen: View, seat: int) -> bool:
    return bool(seen.roles[seat] == FASCIST or seen.roles[seat] == HITLER)


@inlined
def _pretence(seen: View, temperament: Temperament) -> float:
    return 1.0 if seen.roles[seen.seat] == LIBERAL else temperament.pretends


@inlined
def _chancellor_risk(seen: View, shown: Array, seat: int, temperament: Temperament) -> float:
    danger = temperament.hitler * shown[IS_HITLER, seat] if _zone(seen) else 0.0
    return float(temperament.chancellor[_zone(seen)] * shown[ON_TEAM, seat] + danger)


@compiled
def _risk_of_waiting(seen: View, shown: Array, temperament: Temperament) -> float:
    """The risk to the Liberals of what follows if this government fails."""
    alive, waits = living(seen), CHAOS_AT - seen.tracker
    delay, chaos = temperament.delay[_zone(seen)], temperament.chaos[_zone(seen)]
    if waits == 1:
        return float(chaos)
    lowest = second = _DECISIVE
    total = 0.0
    for seat in range(seen.players):
        if alive >> seat & 1:
            risk = _chancellor_risk(seen, shown, seat, temperament)
            lowest, second = min(lowest, risk), min(second, max(lowest, risk))
            total += shown[ON_TEAM, seat] + risk
    best, president = chaos + delay * (waits - 1), seen.rotation
    for wait in range(1, waits):
        president = next_among(alive, president)
        # A later nominee is out of the voter's hands, so count on the second best.
        best = min(best, shown[ON_TEAM, president] + second + delay * wait)
    average = total / count_seats(alive) + delay
    return float(average + temperament.patience * (best - average))


@compiled
def _lean(seen: View, temperament: Temperament) -> float:
    """How far the team's interest moves a seat towards ja."""
    role, president, chancellor = seen.roles[seen.seat], seen.president, seen.chancellor
    if role == LIBERAL:
        return 0.0
    if _zone(seen) and seen.roles[chancellor] == HITLER:
        return _DECISIVE
    if _is_known_fascist(seen, president) or _is_known_fascist(seen, chancellor):
        wins = seen.tracks[FASCIST] == FASCIST_GOAL - 1
        return _DECISIVE if wins else float(temperament.backs_team[_zone(seen)])
    if not knows_team(role, seen.players):
        return temperament.hitler_says_ja
    loses = seen.tracks[LIBERAL] == LIBERAL_GOAL - 1
    return -_DECISIVE if loses else -float(temperament.blocks_liberals[_zone(seen)])


@compiled
def _value_vote(seen: View, shown: Array, temperament: Temperament) -> float:
    """Of ja, beside 0 for nein."""
    if seen.seat == seen.president:
        return _DECISIVE
    risk = shown[ON_TEAM, seen.president]
    risk += _chancellor_risk(seen, shown, seen.chancellor, temperament)
    margin = _pretence(seen, temperament) * (_risk_of_waiting(seen, shown, temperament) - risk)
    return float(margin + _lean(seen, temperament))


@compiled
def _value_remarks(seen: View, shown: Array, temperament: Temperament, values: Array) -> None:
    """A seat makes the surest remark that it has not yet made, if one is sure enough."""
    values[PASS] = temperament.sure
    informed = knows_team(seen.roles[seen.seat], seen.players)
    for seat in range(seen.players):
        suspicion = shown[ON_TEAM, seat]
        if informed:
            suspicion += temperament.slander * (-1 if _is_known_fascist(seen, seat) else 1)
        values[remark_action(ACCUSE, seat)] = suspicion
        values[remark_action(VOUCH, seat)] = 1 - suspicion
        if seen.stances[seen.seat, seat] >= 0:
            values[remark_action(seen.stances[seen.seat, seat], seat)] = -_DECISIVE


@compiled
def _value_target(seen: View, shown: Array, seat: int, temperament: Temperament) -> float:
    """The worth of nominating a seat, or of using a power on it."""
    suspicion: float = shown[ON_TEAM, seat]
    pretence = _pretence(seen, temperament)
    teammate, is_hitler = _is_known_fascist(seen, seat), seen.roles[seat] == HITLER
    if seen.phase == Phase.NOMINATION:
        lean = temperament.nominates_team[_zone(seen)] if teammate else 0.0
        if is_hitler and _zone(seen):
            lean = temperament.nominates_hitler
        return lean - pretence * _chancellor_risk(seen, shown, seat, temperament)
    if seen.phase == Phase.INVESTIGATION:
        # It is best to know the next President, and pointless to confirm what is plain.
        is_next = seat == next_among(living(seen), seen.president)
        return 0.15 * is_next - abs(suspicion - 0.5)
    if seen.phase == Phase.SPECIAL_ELECTION:
        # Hitler is of more use as a nominee than as a President.
        return (0.0 if is_hitler or not teammate else 1.0) - pretence * suspicion
    if seen.roles[seen.seat] == LIBERAL:
        return float(2 * (shown[IS_HITLER, seat] + temperament.executes_fascist * suspicion))
    return -_DECISIVE if teammate else -suspicion


@compiled
def reasoned(
    seen: View, mask: Mask, shown: Array, temperament: Temperament, chances: Array
) -> tuple[int, int]:
    """Write the chances of a run of actions, and give the first of them and their number."""
    if seen.phase == Phase.VOTE:
        first, count = state.VOTE, 2
        chances[0], chances[1] = 0.0, _value_vote(seen, shown, temperament)
    elif seen.phase == Phase.DISCUSSION:
        first, count = PASS, remark_action(VOUCH, seen.players - 1) + 1
        _value_remarks(seen, shown, temperament, chances)
    else:
        first, count = _first_target(seen.phase), int(seen.players)
        for seat in range(count):
            chances[seat] = _value_target(seen, shown, seat, temperament)
    _soften(chances[:count], mask[first:], temperament.sharpness)
    return first, count


@compiled
def _first_target(phase: int) -> int:
    if phase == Phase.NOMINATION:
        return state.NOMINATE
    if phase == Phase.INVESTIGATION:
        return state.INVESTIGATE
    return state.SPECIAL_ELECTION if phase == Phase.SPECIAL_ELECTION else state.EXECUTE


@compiled
def _soften(values: Array, allowed: Mask, sharpness: float) -> None:
    """Turn values into chances by a softmax, which leaves out those that are far behind."""
    highest, total = -math.inf, 0.0
    for index in range(len(values)):
        if allowed[index]:
            highest = max(highest, values[index])
    for index in range(len(values)):
        behind = sharpness * (highest - values[index])
        values[index] = math.exp(-behind) if allowed[index] and behind < 5 else 0.0
        total += values[index]
    for index in range(len(values)):
        values[index] /= total
