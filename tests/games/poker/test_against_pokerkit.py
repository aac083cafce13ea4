"""Random hands are exported as PHH and played by PokerKit, choice by choice."""

import random
import warnings

import pokerkit
import pytest
from pokerkit import HandHistory, parse_action

import llm_envs
from llm_envs import Move
from llm_envs.games.poker.phh import to_phh
from llm_envs.testing import over

# Of 300 seeded hands. Each of the rest is compared up to a spot where PokerKit leaves the rulebook.
COMPARED_TO_THE_END = {
    ("holdem", "no_limit"): 289,
    ("holdem", "pot_limit"): 290,
    ("holdem", "fixed_limit"): 229,
    ("draw_poker", "no_limit"): 291,
    ("draw_poker", "pot_limit"): 289,
    ("draw_poker", "fixed_limit"): 272,
}


class HighDraw(pokerkit.SingleDraw):
    deck = pokerkit.Deck.STANDARD
    hand_types = (pokerkit.StandardHighHand,)
    hole_dealing_count = 5


class PotLimitHoldem(
    pokerkit.PotLimitPokerMixin, pokerkit.TexasHoldemMixin, pokerkit.UnfixedLimitHoldem
):
    pass


class NoLimitDraw(pokerkit.NoLimitPokerMixin, HighDraw):
    pass


class PotLimitDraw(pokerkit.PotLimitPokerMixin, HighDraw):
    pass


class FixedLimitDraw(pokerkit.FixedLimitPokerMixin, HighDraw):
    def __init__(self, *arguments, small_bet, big_bet, **named):
        super().__init__(*arguments, min_bet=small_bet, **named)
        first, second = self.streets
        self.streets = (
            first,
            pokerkit.Street(**vars(second) | {"min_completion_betting_or_raising_amount": big_bet}),
        )


class OurHistory(HandHistory):
    game_types = HandHistory.game_types | {
        "PT": PotLimitHoldem,
        "N5D": NoLimitDraw,
        "P5D": PotLimitDraw,
        "F5D": FixedLimitDraw,
    }
    required_field_names = {  # noqa: RUF012
        code: HandHistory.required_field_names["FT" if code[0] == "F" else "NT"]
        for code in ("NT", "FT", "PT", "N5D", "P5D", "F5D")
    }


def play(game, betting, rng):
    # With five or fewer, a draw never needs the reshuffle that PokerKit does otherwise.
    players = rng.randint(2, 10 if game == "holdem" else 4)
    env = llm_envs.make(
        game, players=players, betting=betting, ante=rng.choice([0, 0, 2]), text=False
    )
    deep = 150 if betting == "fixed_limit" else 600
    stacks = [
        rng.randint(1, 30) if rng.random() < 0.1 else rng.randint(30, deep) for _ in range(players)
    ]
    env.reset(
        seed=rng.getrandbits(32), options={"stacks": stacks, "button": rng.randrange(players)}
    )
    while not over(env):
        legal = env.last()[0]["action_mask"].nonzero()[0].tolist()
        action = 1 if 1 in legal and rng.random() < 0.55 else rng.choice(legal)
        _, smallest, largest = env.events()[-1].data
        env.step(Move(action, rng.randint(smallest, largest)) if action == 4 else action)
    assert sum(env.rewards.values()) == pytest.approx(0)
    return env


def turns(env):
    """Each betting choice, and whether a spot has come up where PokerKit leaves the rulebook."""
    fixed, events = env.game.options.betting == "fixed_limit", env.events()
    bet, full, wagers, street, short = 10, 10, 1, 0, False
    for event, following in zip(events, [*events[1:], None], strict=True):
        if event.kind == "street":
            street = event.data[0]
            bet, full, wagers, short = 0, 20 if fixed and street >= 2 else 10, 0, False
        elif event.kind in ("ante", "blind"):
            short |= event.data[2] == 0
        elif event.kind in ("bet", "raise"):
            short |= event.data[1] - bet < full
            bet, full, wagers = event.data[1], max(full, event.data[1] - bet), wagers + 1
        elif event.kind == "turn" and following.kind != "draw":
            yield event.data, short or (fixed and street == 0 and wagers == 4)


def agrees_to_the_end(env):
    (history,) = OurHistory.loads_all(to_phh(env))
    state, choices, masked = history.create_state(), turns(env), False
    for action in history.actions:
        while state.can_burn_card("??"):
            state.burn_card("??")
        if action.split()[1] in ("f", "cc", "cbr"):
            ours, masked = next(choices)
            theirs = (
                state.checking_or_calling_amount,
                state.min_completion_betting_or_raising_to_amount or 0,
                state.max_completion_betting_or_raising_to_amount or 0,
            )
            if ours != theirs and masked:
                return False
            assert ours == theirs, history.dumps()
        try:
            parse_action(state, action)
        except ValueError:
            if any(event.kind in ("ante", "blind") and not event.data[2] for event in env.events()):
                return False
            raise
    assert not state.status
    # PokerKit gives all odd chips to one winner, and merges pots that have the same winners.
    wins = [event for event in env.events() if event.kind == "win"]
    odd_chips = len(wins) - wins[0].data[2]
    differences = [abs(a - b) for a, b in zip(state.stacks, history.finishing_stacks, strict=True)]
    assert max(differences) <= (odd_chips if odd_chips > 1 else 0), history.dumps()
    return True


@pytest.mark.parametrize(("game", "betting"), COMPARED_TO_THE_END)
def test_choices_and_stacks_agree(game, betting):
    rng = random.Random(f"{game} {betting}")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "There is no reason for this player to fold")
        warnings.filterwarnings("ignore", "A card being dealt")
        whole = sum(agrees_to_the_end(play(game, betting, rng)) for _ in range(300))
    assert whole >= COMPARED_TO_THE_END[game, betting]
