"""Grades for Werewolf's moves."""

from collections.abc import Sequence
from typing import Any, ClassVar

from llm_envs.baselines.social.grading import SocialGrader
from llm_envs.baselines.social.inference import sample, temper_posterior
from llm_envs.baselines.social.styles import joined, posterior_work
from llm_envs.baselines.werewolf import bayes, loyal
from llm_envs.baselines.werewolf.posterior import infer
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import long_running
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, random_bits, seed_stream
from llm_envs.core.types import Array, Observation
from llm_envs.games.social.ballot import reopen_ballot
from llm_envs.games.social.table import living
from llm_envs.games.werewolf.observe import View
from llm_envs.games.werewolf.state import Phase, WerewolfState
from llm_envs.games.werewolf.worlds import redraw_secrets, seat_roles

choose = joined(loyal.choose, bayes.choose)

_BY_NIGHT = {"seer": "inspection", "doctor": "protection", "werewolf": "kill"}


def play_outs(game: CompiledGame[Any]) -> PlayOuts:
    return PlayOuts(game, choose, bayes.habits_for(game.wording.has_speech))


def play_out_cost(game: CompiledGame[Any]) -> float:
    """In play-outs of five-player Avalon."""
    return posterior_work(game.seats, game.options.werewolves, game.options.talk) / 3000


@long_running
def _redraw_likely(worlds: Array, view: Array, trust: float, stream: Stream) -> None:
    seen = view_as(View, view)
    sets, chances, seers = infer(seen, view_as(WerewolfState, worlds[0]).talk > 0)
    temper_posterior(chances, seers, trust)
    for row in range(len(worlds)):
        state = view_as(WerewolfState, worlds[row])
        seed_stream(state.rng, random_bits(stream))
        while True:
            index = sample(stream, chances)
            # One unknown seer is drawn by its odds, and any more by chance.
            seer = sample(stream, seers[index])
            if seat_roles(state, seen.seat, sets[index], (seers[index, seer] > 0) << seer):
                break
        redraw_secrets(state, seen.seat)
        if state.voters:
            reopen_ballot(state, living(seen))


class WerewolfGrader(SocialGrader):
    """In a third opinion the others choose at random by night.

    Without it, many a best kill or protection would only outguess the baselines' habits.
    """

    opinions = 3
    kinds: ClassVar[dict[int, str]] = {
        Phase.CONFERENCE: "suggestion",
        Phase.NIGHT: "night",
        Phase.DISCUSSION: "remark",
        Phase.LAST_WORD: "remark",
        Phase.VOTE: "vote",
    }
    redraw_likely = staticmethod(_redraw_likely)

    def styles(self, seat: int, opinion: int) -> Sequence[int]:
        usual = super().styles(seat, opinion)
        if opinion < 2:
            return usual
        return [style if each == seat else self.careless for each, style in enumerate(usual)]

    def kind(self, observation: Observation) -> str:
        kind = super().kind(observation)
        return _BY_NIGHT.get(self.role(observation), kind) if kind == "night" else kind
