"""How `loyal` chooses."""

from llm_envs.baselines.secret_hitler.habits import Habit, Habits, habitual, tabulate
from llm_envs.baselines.social.inference import sample
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.record import as_bytes, view_as
from llm_envs.compiled.rng import Stream, pick
from llm_envs.core.types import Array, Mask
from llm_envs.games.secret_hitler.observe import View
from llm_envs.games.secret_hitler.state import ANSWER_VETO, Phase

_HABITS = as_bytes(tabulate(Habit(), Habit()))


@compiled
def choose(view: Array, mask: Mask, stream: Stream) -> int:
    seen, action = view_as(View, view), pick(stream, mask)
    if action < 0:
        return action
    if seen.phase == Phase.VETO:
        return ANSWER_VETO
    first, chances = habitual(seen, view_as(Habits, _HABITS))
    return action if first < 0 else first + sample(stream, chances)
