"""Secret Hitler's scripted players as one compiled function, for play and for play-outs."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from llm_envs.baselines.secret_hitler import loyal, tuning
from llm_envs.baselines.secret_hitler.evidence import BLUNT, Evidence, Expectations, evidence_of
from llm_envs.baselines.secret_hitler.habits import grants_veto, habitual, tabulate, wants_veto
from llm_envs.baselines.secret_hitler.heuristics import Temperament, reasoned
from llm_envs.baselines.secret_hitler.inference import (
    Inference,
    careful_chance,
    catch_up,
    new_inference,
)
from llm_envs.baselines.secret_hitler.posterior import (
    ON_TEAM,
    Posterior,
    suspect,
    tally,
    weigh_remarks,
    weigh_secrets,
)
from llm_envs.baselines.social.inference import sample
from llm_envs.baselines.social.styles import BAYES, CARELESS, LAST, LOOSE, LOYAL, RANDOM
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import (
    Float64s,
    Record,
    Records,
    Shape,
    as_bytes,
    copy_record,
    new_record,
    view_as,
)
from llm_envs.compiled.rng import Stream, pick
from llm_envs.core.types import Array, Mask
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import (
    ACTIONS,
    ANSWER_VETO,
    LIBERAL,
    VETO,
    Phase,
    knows_team,
    party_of,
)
from llm_envs.games.social.table import NONE

PARTISAN, OPEN = LOOSE, LOOSE + 1
"""`tuning.py` describes all the styles from BAYES on."""

# Below this chance of a careful table, the Fascists are taken to play as `loyal` does.
_WATCHED = 0.25


class Reading(Record):
    """One way to read the table, and what it has made of the record."""

    evidence: Evidence
    inference: Inference


class Mind(Record):
    """All that the styles read, and their workspace. Two threads must not use one at once."""

    temperaments: Annotated[Records[Temperament], Shape(len(tuning.TEMPERAMENTS))]
    careful: Reading
    blunt: Reading
    posterior: Posterior
    chances: Annotated[Float64s, Shape(ACTIONS)]


def new_mind(players: int) -> Array:
    """The bytes of a `Mind`."""
    return _blank_mind(players).copy()


@cache
def _blank_mind(players: int) -> Array:
    mind = new_record(Mind)
    for temperament, values in zip(mind.temperaments, tuning.TEMPERAMENTS, strict=True):
        tune(temperament, values)
    for reading, expected in ((mind.careful, Expectations()), (mind.blunt, BLUNT)):
        copy_record(reading.evidence, evidence_of(expected))
        copy_record(reading.inference, new_inference(players))
    return as_bytes(mind)


def tune(temperament: Temperament, values: Mapping[str, Any]) -> None:
    """Write its fields by name. "habits" holds the arguments of `tabulate`."""
    for name, value in values.items():
        if name == "habits":
            copy_record(temperament.habits, tabulate(*value))
        else:
            setattr(temperament, name, value)


@compiled
def choose(style: int, view: Array, mask: Mask, stream: Stream, mind_bytes: Array) -> int:
    if style == RANDOM:
        return pick(stream, mask)
    if style == LOYAL:
        return loyal.choose(view, mask, stream)
    if style == LAST:
        action = ACTIONS - 1
        while not mask[action]:
            action -= 1
        return action
    first, chances = _chances(style, view_as(View, view), mask, view_as(Mind, mind_bytes))
    return first + sample(stream, chances)


@compiled
def likelihood(
    style: int, view: Array, mask: Mask, stream: Stream, mind_bytes: Array, action: int
) -> float:
    """The chance that `choose` takes the action: exact from BAYES on, and else by one trial."""
    if style < BAYES:
        return 1.0 if choose(style, view, mask, stream, mind_bytes) == action else 0.0
    first, chances = _chances(style, view_as(View, view), mask, view_as(Mind, mind_bytes))
    return float(chances[action - first]) if 0 <= action - first < len(chances) else 0.0


@compiled
def _chances(style: int, seen: View, mask: Mask, mind: Mind) -> tuple[int, Array]:
    """The first of a run of actions, and the chance that a reasoning style takes each."""
    role, passed = seen.roles[seen.seat], seen.passed[seen.election]
    certain = mind.chances[:1]
    certain[0] = 1.0
    if seen.phase == Phase.VETO:
        return ANSWER_VETO + grants_veto(role, passed), certain
    if mask[VETO] and wants_veto(role, passed):
        return VETO, certain
    if style == BAYES and not _is_careful(seen, mind):
        style = OPEN
    temperament = mind.temperaments[style - BAYES]
    first, chances = habitual(seen, temperament.habits)
    if first != NONE:
        return first, chances
    if style == CARELESS:
        tally(seen, mind.careful.inference.size, mind.posterior.suspicions)
    else:
        # A remark gives the seat's own view. To repeat the others' would count them twice.
        _infer(seen, mind, LIBERAL, seen.phase != Phase.DISCUSSION)
    first, count = reasoned(seen, mask, mind.posterior.suspicions, temperament, mind.chances)
    return first, mind.chances[:count]


@compiled
def _is_careful(seen: View, mind: Mind) -> bool:
    catch_up(mind.careful.inference, seen, mind.careful.evidence)
    return careful_chance(mind.careful.inference) >= _WATCHED


@compiled
def read_table(seen: View, mind: Mind) -> Reading:
    """The reading that suits the table, brought up to date."""
    if _is_careful(seen, mind):
        return mind.careful
    catch_up(mind.blunt.inference, seen, mind.blunt.evidence)
    return mind.blunt


@compiled
def _infer(seen: View, mind: Mind, party: int, listens: bool) -> None:
    """Write the suspicions of a seat of this party. A Fascist can so put on a Liberal's."""
    reading = read_table(seen, mind)
    weigh_remarks(seen, reading.evidence.remark_odds if listens else 1.0, mind.posterior)
    if party == party_of(seen.roles[seen.seat]):
        weigh_secrets(seen, mind.posterior)
    suspect(seen, reading.inference, party, mind.posterior)


@compiled
def beliefs(view: Array, mind_bytes: Array, out: Array) -> None:
    """Write each seat's chance of being on the Fascist team, as `bayes` holds it."""
    seen, mind = view_as(View, view), view_as(Mind, mind_bytes)
    role = seen.roles[seen.seat]
    _infer(seen, mind, party_of(role), True)
    for seat in range(seen.players):
        out[seat] = mind.posterior.suspicions[ON_TEAM, seat]
        if knows_team(role, seen.players):
            out[seat] = seen.roles[seat] != LIBERAL
