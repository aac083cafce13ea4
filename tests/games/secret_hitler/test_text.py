import random
import re

import numpy as np
import pytest

import llm_envs
from llm_envs import Move
from llm_envs.core.moves import MAX_SPEECH
from llm_envs.core.transcript import MAX_TRANSCRIPT
from llm_envs.testing import random_game
from llm_envs.wrappers import TextWrapper
from tests.games.secret_hitler.table import Table, deck

LOADED = re.compile(
    r"hitler|fascis|liberal|president|chancellor|execut|\bja\b|nein|polic|\b(?-i:[LF]+)\b", re.I
)


@pytest.mark.parametrize("players", [5, 10])
def test_the_neutral_theme_changes_every_loaded_word_and_nothing_else(players):
    classic = llm_envs.make("secret_hitler", players=players)
    neutral = llm_envs.make("secret_hitler", players=players, theme="neutral")
    prompts = TextWrapper(neutral)
    for seed in range(6):
        for _ in zip(random_game(classic, seed), random_game(neutral, seed), strict=True):
            one, other = classic.last()[0], prompts.observe(neutral.agent_selection)
            assert np.array_equal(one["observation"], other["observation"])
            assert not LOADED.search(other["text"].removeprefix(prompts.instructions))
        assert classic.all_events() == neutral.all_events()
        assert not LOADED.search(" ".join(map(neutral.narrate, neutral.all_events())))
    assert not LOADED.search(prompts.instructions)


def test_a_theme_leaves_speech_alone():
    table = Table(talk=1, theme="neutral").play('{"move": "nominate 1", "say": "Hitler has FFL"}')
    assert '"Hitler has FFL"' in table.text(2)


def test_the_prompt_holds_the_whole_record_and_stays_bounded_in_the_longest_game():
    table, rng, longest = Table(10, [deck("FLFLFLFLFL")], talk=2), random.Random(0), 0
    while not table.over:
        longest = max(longest, len(table.env.last()[0]["text"]))
        if "nein" in table.legal:
            table.play("nein")
            continue
        speech = f"{len(table.game.moves)} ".ljust(MAX_SPEECH, "x")
        table.env.step(Move(table.env.parse(rng.choice(table.legal)).action, say=speech))
        assert f'"{speech}"' in table.text(0)
    assert re.findall(r"^(\d+) \|", table.text(0), re.M) == [str(n) for n in range(1, 31)]
    assert longest < MAX_TRANSCRIPT + 6000
