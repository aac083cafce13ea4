"""Grades for Avalon's moves."""

from typing import Any, ClassVar

from llm_envs.baselines.avalon import bayes, loyal
from llm_envs.baselines.avalon.posterior import infer
from llm_envs.baselines.social.grading import SocialGrader
from llm_envs.baselines.social.inference import sample, temper_posterior
from llm_envs.baselines.social.styles import joined, posterior_work
from llm_envs.compiled.game import CompiledGame
from llm_envs.compiled.jit import long_running
from llm_envs.compiled.play_outs import PlayOuts
from llm_envs.compiled.record import view_as
from llm_envs.compiled.rng import Stream, random_bits, seed_stream
from llm_envs.core.types import Array
from llm_envs.games.avalon.observe import View
from llm_envs.games.avalon.state import EVIL_SEATS, MERLIN, AvalonState, Phase
from llm_envs.games.avalon.worlds import redraw_secrets, seat_roles
from llm_envs.games.social.ballot import reopen_ballot
from llm_envs.games.social.table import living, seats_with

choose = joined(loyal.choose, bayes.choose)


def play_outs(game: CompiledGame[Any]) -> PlayOuts:
    return PlayOuts(game, choose, bayes.HABITS)


def play_out_cost(game: CompiledGame[Any]) -> float:
    """In play-outs of five-player Avalon."""
    return posterior_work(game.seats, EVIL_SEATS[game.seats], game.options.talk) / 250


@long_running
def _redraw_likely(worlds: Array, view: Array, trust: float, stream: Stream) -> None:
    seen = view_as(View, view)
    sets, chances, _, merlins = infer(seen)
    temper_posterior(chances, merlins, trust)
    for row in range(len(worlds)):
        state = view_as(AvalonState, worlds[row])
        seed_stream(state.rng, random_bits(stream))
        while True:
            index = sample(stream, chances)
            merlin = sample(stream, merlins[index])
            fits = seat_roles(state, seen.seat, sets[index])
            if fits and (not seen.cast[MERLIN] or state.roles[merlin] == MERLIN):
                break
        redraw_secrets(state, seen.seat)
        if state.voters:
            is_vote = seen.phase == Phase.VOTE
            reopen_ballot(state, living(seen) if is_vote else seats_with(seen.team, 1))


class AvalonGrader(SocialGrader):
    kinds: ClassVar[dict[int, str]] = {
        Phase.PROPOSAL: "proposal",
        Phase.DISCUSSION: "remark",
        Phase.VOTE: "vote",
        Phase.QUEST: "quest card",
        Phase.CONFERENCE: "conference",
        Phase.ASSASSINATION: "assassination",
    }
    redraw_likely = staticmethod(_redraw_likely)
