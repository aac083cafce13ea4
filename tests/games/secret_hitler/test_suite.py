import random
from dataclasses import replace

import llm_envs
from llm_envs.games.secret_hitler.state import DISCARD, ROLE_NAMES, VOTE, pile_name
from llm_envs.testing import GameSuite, random_game, replay, seen_by


class TestSecretHitler(GameSuite):
    game = "secret_hitler"
    variants = ({}, {"players": 5, "theme": "neutral"}, {"players": 10, "talk": 0})

    def twin(self, env, seat, rng):
        """Other roles, other unseen cards, and the opposite of each other seat's pending vote."""
        record, events = env.record(), env.all_events()
        moves = list(record.moves)
        setup = {
            "roles": other_roles(events, seat, rng),
            "first_president": next(e.seat for e in events if e.kind == "candidacy"),
            "decks": other_decks(events, seat, rng, moves),
        }
        waiting = [env.possible_agents.index(agent) for agent in env.pending()]
        if moves and moves[-1] in (VOTE, VOTE + 1) and events[-1].kind in ("remark", "nomination"):
            dead = [e.data[0] for e in events if e.kind == "execution"]
            voted = [voter for voter in range(waiting[0]) if voter not in dead]
            for back, voter in enumerate(reversed(voted), 1):
                if voter != seat:
                    moves[-back] = 2 * VOTE + 1 - moves[-back]
        return replace(record, seed=record.seed + 1, setup=setup, moves=moves)

    def test_the_twin_varies_every_kind_of_secret(self):
        varied = set()
        for players in (5, 9):
            env = llm_envs.make(self.game, players=players, talk=0, render_mode="ansi")
            for seed in range(12):
                list(random_game(env, seed))
                *_, twin = replay(self.twin(env, seed % players, random.Random(seed)))
                agent = f"player_{seed % players}"
                assert seen_by(twin, agent) == seen_by(env, agent)
                varied |= {event.kind for event in set(env.all_events()) - set(twin.all_events())}
        assert varied == {
            "role",
            "ally",
            "deck",
            "draw",
            "discard",
            "receipt",
            "top_cards",
            "finding",
        }


def other_roles(events, seat, rng):
    roles = [ROLE_NAMES[e.data[0]] for e in events if e.kind == "role"]
    if roles[seat] == "fascist" or (roles[seat] == "hitler" and len(roles) <= 6):
        return roles
    # Being executed, or elected after three Fascist policies, shows whether one is Hitler.
    tested, investigated, fascist_policies = set(), set(), 0
    for kind, _, actor, data in events:
        fascist_policies += kind in ("policy", "chaos") and data.party == 0
        if kind == "nomination":
            nominee = data.nominee
        elif kind == "vote" and data.elected and fascist_policies >= 3:
            tested.add(nominee)
        elif kind == "execution":
            tested.add(data.target)
        elif kind == "investigation" and actor == seat:
            investigated.add(data.target)
    while True:
        other = rng.sample(roles, len(roles))
        if (
            other[seat] == roles[seat]
            and all((other[at] == "hitler") == (roles[at] == "hitler") for at in tested)
            and all((other[at] == "liberal") == (roles[at] == "liberal") for at in investigated)
        ):
            return other


def other_decks(events, seat, rng, moves):
    """Shuffle the cards that the seat has not seen, and mend the discards in `moves`."""
    decks, seen, discards = [], set(), []
    for kind, _, actor, data in events:
        if kind == "deck":
            decks.append(list(pile_name(data.pile, data.deck_size)))
            top = 0
        elif kind == "chaos":
            seen.add((len(decks) - 1, top))
            top += 1
        elif kind == "peek" and actor == seat:
            seen |= {(len(decks) - 1, top + card) for card in range(3)}
        elif kind == "session":
            hand = [(len(decks) - 1, top + card) for card in range(3)]
            top += 3
            seen |= set(hand) if actor == seat else set()
        elif kind in ("discard", "policy"):
            party = "FL"[data.party]
            card = next(card for card in hand if decks[card[0]][card[1]] == party)
            hand.remove(card)
            discards.append(card) if kind == "discard" else seen.add(card)
        elif kind == "receipt" and actor == seat:
            seen |= set(hand)
    for index, deck in enumerate(decks):
        unseen = [at for at in range(len(deck)) if (index, at) not in seen]
        for at, card in zip(
            unseen, rng.sample([deck[at] for at in unseen], len(unseen)), strict=True
        ):
            deck[at] = card
    discarding = [at for at, move in enumerate(moves) if move in (DISCARD, DISCARD + 1)]
    for at, (index, position) in zip(discarding, discards, strict=True):
        moves[at] = DISCARD + "FL".index(decks[index][position])
    return ["".join(deck) for deck in decks]
