"""Each game's page has the same shape, and names what the code has."""

import re
from pathlib import Path

import pytest

from llm_envs.core.registry import baselines, built_in_games, game_class

PAGES = Path(__file__).parents[2] / "docs" / "games"
ROWS = ["Agents", "Actions", "Observation", "Rewards", "Moves", "Speech", "Metrics", "Baselines"]
FIRST_SECTIONS = ["Options", "Rules", "Moves", "Set-up", "Numeric view", "Baselines"]


@pytest.mark.parametrize("game", built_in_games())
def test_a_page_has_the_common_shape_and_every_option_and_baseline(game):
    opening, *parts = re.split(r"(?m)^## (.+)$", (PAGES / f"{game}.md").read_text("utf-8"))
    summary = dict(re.findall(r"(?m)^\| (\w+) \| (.+) \|$", opening))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert list(summary) == ROWS
    assert list(sections)[: len(FIRST_SECTIONS)] == FIRST_SECTIONS
    assert list(sections)[-1] == "Checks"
    assert re.findall(r"`(\w+)`", summary["Baselines"]) == list(baselines(game))
    rules = game_class(game)
    for title, settings in (("Options", rules.options_type), ("Set-up", rules.setup_type)):
        assert [name for name in settings.model_fields if f"`{name}`" not in sections[title]] == []
