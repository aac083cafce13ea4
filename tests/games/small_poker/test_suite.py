from dataclasses import replace

import pytest

import llm_envs
from llm_envs.testing import GameSuite
from llm_envs.wrappers import InvalidReply, TextWrapper


class SmallPokerSuite(GameSuite):
    def twin(self, env, seat, rng):
        """Another card for the rival, unless it was shown."""
        deck, events = env.game.variant.deck, env.all_events()
        if any(event.kind == "show" for event in events):
            return None
        cards = [deck[event.data.card] for event in events if event.kind in ("card", "board")]
        cards[1 - seat] = rng.choice([card for card in deck if card not in cards])
        return replace(env.record(), setup={"cards": cards})


class TestKuhnPoker(SmallPokerSuite):
    game = "kuhn_poker"


class TestLeducPoker(SmallPokerSuite):
    game = "leduc_poker"


@pytest.mark.parametrize("cards", [["K", "K"], ["A"], ["J", "Q", "K"]])
def test_a_wrong_deal_is_refused(cards):
    with pytest.raises(llm_envs.UsageError, match="up to 2 different ones of J, Q, K"):
        llm_envs.make("kuhn_poker").reset(options={"cards": cards})


def test_a_move_is_read_by_its_name_at_this_point():
    env = TextWrapper(llm_envs.make("leduc_poker"))
    env.reset(seed=0)
    replies = ["I call.", "Move: raise by 2", "I will bet 2 chips."]
    assert [str(env.parse(reply)) for reply in replies] == ["check", "bet", "bet"]
    env.step("bet")
    assert [str(env.parse(reply)) for reply in replies] == ["call", "raise", "raise"]
    with pytest.raises(InvalidReply):
        env.parse("I check.")
