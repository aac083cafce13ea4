import pytest

import llm_envs
from llm_envs import SPECTATOR
from llm_envs.core.drawing.shapes import Text
from llm_envs.games.catan import actions
from llm_envs.games.catan.names import NAMES
from tests.games.catan.scenes import scene


def words(env, reader):
    return [shape.words for shape in env.env.picture(reader).shapes if isinstance(shape, Text)]


def test_every_placement_is_carried_by_its_own_place():
    picture = scene().env.picture(0)
    carried = {target.name: target.carried(NAMES) for target in picture.targets}
    assert carried["corner 1"] == ["settlement 1", "city 1"]
    assert carried["road 12-13"] == ["road 12-13"]
    assert carried["hex F, sheep 4"] == ["robber F", *(f"robber F steal {n}" for n in range(4))]
    assert {"trade with 2", "robber F steal 2"} <= set(carried["player_2"])
    assert (carried["dice"], carried["deck"], carried["ore"]) == (*(["roll"], ["buy card"], []),)
    placements = NAMES[actions.FIRST_SETTLEMENT : actions.FIRST_OFFER]
    assert set(placements) <= {name for names in carried.values() for name in names}


@pytest.mark.parametrize("reader", [0, 1, SPECTATOR, None])
def test_only_the_buyer_and_the_referee_see_a_card(reader):
    env = scene("roll", "buy card", deck=["knight"], hands={0: [0, 0, 1, 1, 1]})
    shown = words(env, reader)
    assert ("1 knight" in shown) == (reader in (0, None)) == ("knight" in env.env.svg(reader))
    assert {"deck 24", "Turn 1", "player_0 buys a development card."} <= set(shown)


def test_the_picture_is_an_image_before_any_move():
    env = llm_envs.make("catan", render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render().shape[1:] == (720, 3)
    assert "Set-up" in env.picture().label


def test_the_banks_piles_carry_its_trades_and_the_cards_that_name_a_resource():
    env = scene("roll", hands={0: [3, 0, 0, 0, 0]}, cards=[0, 0, 1, 1, 0]).env
    moves = env.game.wording.legal_moves(env.observe("player_0"))
    carried = {target.name: target.carried(moves) for target in env.picture(0).targets}
    assert carried["bank's ore"] == [
        *(f"year of plenty {name} ore" for name in ("wood", "brick", "sheep", "wheat", "ore")),
        *("monopoly ore", "bank 3 wood for 1 ore"),
    ]
