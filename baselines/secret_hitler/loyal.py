"""How `loyal` chooses."""

from llm_envs.baselines.secret_hitler.habits import BLUNT, habitual
from llm_envs.compiled.jit import compiled
from llm_envs.compiled.rng import pick
from llm_envs.core.types import Array, Mask, Stream
from llm_envs.games.secret_hitler.layout import ANSWER_VETO, VIEW, Phase


@compiled
def choose(view: Array, mask: Mask, stream: Stream) -> int:
    seen, action = view.view(VIEW)[0], pick(stream, mask)
    if action < 0:
        return action
    if seen.phase == Phase.VETO:
        return ANSWER_VETO
    habit = habitual(seen, BLUNT, stream)
    return action if habit < 0 else habit
