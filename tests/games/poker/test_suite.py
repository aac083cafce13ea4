from dataclasses import replace

from llm_envs.games.poker.cards import NAMES, unpacked
from llm_envs.testing import GameSuite


class PokerSuite(GameSuite):
    def twin(self, env, seat, rng):
        """Change the first hand's cards of every rival who has not had to show them."""
        events = env.all_events()
        starts = [index for index, event in enumerate(events) if event.kind == "hand"]
        events = events[: starts[1]] if len(starts) > 1 else events
        holes, later = {}, []
        for event in events:
            if event.kind == "cards":
                cards = unpacked(event.data[0]).split()
                later += [card for card in cards if card not in holes.setdefault(event.seat, cards)]
            elif event.kind == "street":
                later += unpacked(event.data[2]).split()
        used = [*later, *(card for cards in holes.values() for card in cards)]
        if len(set(used)) < len(used):
            return None  # A script cannot say what a reshuffle deals.
        shown = {event.seat for event in events if event.kind == "show"}
        hidden = [other for other in holes if other != seat and other not in shown]
        pool = [card for card in NAMES if card not in used] + [c for s in hidden for c in holes[s]]
        rng.shuffle(pool)
        for other in hidden:
            holes[other] = [pool.pop() for _ in holes[other]]
        cards = [holes[other] for other in sorted(holes)]
        return replace(env.record(), setup={"hole_cards": cards, self.later_cards: later})


class TestHoldem(PokerSuite):
    game = "holdem"
    later_cards = "board"
    variants = (
        {"players": 3, "hands": 3, "betting": "pot_limit", "ante": 1},
        {},
        {"players": 6},
        {"players": 3, "hands": 2, "perfect_recall": True},
        {"players": 10, "betting": "fixed_limit", "hands": 2},
        {"players": 4, "stack": 25, "ante": 4, "hands": 20},
    )


class TestDrawPoker(PokerSuite):
    game = "draw_poker"
    later_cards = "draws"
    variants = (
        {"players": 3, "betting": "fixed_limit", "hands": 3},
        {},
        {"players": 8, "betting": "pot_limit", "stack": 40},
    )


del PokerSuite
