import random
from dataclasses import replace

import numpy as np

import llm_envs
from llm_envs import IllegalMove, UsageError
from llm_envs.games.catan import actions
from llm_envs.games.catan.events import CardDrawn, Stole
from llm_envs.games.catan.observe import named
from llm_envs.games.catan.pieces import CARD_NAMES, RESOURCE_NAMES
from llm_envs.games.catan.state import ANSWERING
from llm_envs.testing import GameSuite, numbers, random_game, replay, stops


class TestCatan(GameSuite):
    game = "catan"
    variants = ({"players": 3, "target": 3, "offers": 1}, {"target": 3, "offers": 0, "talk": False})

    def twin(self, env, seat, rng):
        return twin(env, seat, rng)


def twin(env, seat, rng):
    """Other cards for rivals to draw, other thefts between rivals, and other sealed answers.

    A change is kept if every move can still be made, by the same seat.
    """
    record, told = env.record(), env.all_events()
    draws = [event for event in told if isinstance(event.data, CardDrawn)]
    thefts = [event for event in told if isinstance(event.data, Stole)]
    script = {
        "deck": [CARD_NAMES[event.data.card] for event in draws],
        "steals": [RESOURCE_NAMES[event.data.resource] for event in thefts],
    }
    hidden = {
        "deck": [n for n, event in enumerate(draws) if event.seat != seat],
        "steals": [n for n, e in enumerate(thefts) if seat not in (e.seat, e.data.victim)],
    }
    ending = public_facts(env)
    for key, names in (("deck", CARD_NAMES), ("steals", RESOURCE_NAMES)):
        for index in hidden[key][-2:]:
            for name in rng.sample(names, len(names)):
                changed = script | {key: [*script[key][:index], name, *script[key][index + 1 :]]}
                if name != script[key][index] and plays_out(record, changed) == ending:
                    script = changed
                    break
    moves = list(record.moves)
    seen = named(env.observe("player_0")["observation"])
    answering = seen.phase == ANSWERING and moves[-1] < actions.FIRST_OFFER
    if answering and (env.possible_agents.index(env.agent_selection) - 1) % seen.players != seat:
        moves[-1] = actions.REJECT
    return replace(record, setup=script, moves=moves)


def public_facts(env):
    """What a hand can change at a table with no illegal move: the end, and cards handed over."""
    open_kinds = "monopoly", "win"
    return env.over, [event for event in env.all_events() if event.kind in open_kinds]


def plays_out(record, script):
    env = llm_envs.make("catan", text=False, **record.options)
    try:
        env.reset(seed=record.seed, options=script)
        for move in record.moves:
            env.step(move)
    except (IllegalMove, UsageError):
        return None
    return public_facts(env)


def test_no_view_mask_turn_or_event_shows_a_secret_in_whole_games():
    env, rng = llm_envs.make("catan", target=7, offers=1, text=False), random.Random(0)
    varied = set()
    for seat in stops(env, 12, rng):
        record, agent = twin(env, seat, rng), f"player_{seat}"
        one, other = (llm_envs.make("catan", text=False, **record.options) for _ in range(2))
        one.reset(seed=record.seed)
        other.reset(seed=record.seed, options=record.setup)
        for move, twin_move in zip(env.moves, record.moves, strict=True):
            one.step(move)
            other.step(twin_move)
            assert numbers(one.observe(agent)) == numbers(other.observe(agent))
            assert one.agent_selection == other.agent_selection
            assert one.waits_for("player_0") == other.waits_for("player_0")
        assert one.events(agent) == other.events(agent)
        varied |= {event.kind for event in set(one.all_events()) ^ set(other.all_events())}
        if not env.over:
            worlds = [each.resample(agent, seed=1).state() for each in (one, other)]
            assert np.array_equal(*worlds)
    assert varied == {"draw_card", "steal"}


def test_resampled_worlds_are_sound_games_with_the_same_view():
    env, differing = llm_envs.make("catan", offers=1, text=False), 0
    for played, _ in enumerate(random_game(env, 3)):
        if played % 11:
            continue
        agent = env.agent_selection
        seen = env.observe(agent)
        for world in (env.resample(agent, played), llm_envs.resample(env.game, seen, played)):
            state, real = world._state.fields, env._state.fields
            assert numbers(world.observe(agent)) == numbers(seen)
            assert (state.hands.sum(axis=0) == real.hands.sum(axis=0)).all()
            assert (state.hands.sum(axis=1) == real.hand_sizes).all()
            assert (state.cards.sum(axis=1) == real.card_counts).all()
            assert ((state.unsure >= 0) & (state.unsure <= state.hands)).all()
            assert state.points[state.current] + state.cards[state.current, -1] < state.target
            for field in ("settled", "reached", "cities", "crowded", "producers"):
                assert np.array_equal(getattr(state, field), getattr(real, field))
            differing += (state.hands != real.hands).any()
    assert differing > 20


def test_a_clone_keeps_the_scripted_dice():
    env = llm_envs.make("catan", players=2, render_mode="ansi")
    env.reset(seed=0, options={"dice": [(1, 1)] * 3})
    clone = env.clone()
    for each in (clone, env):
        for _ in range(13):
            each.step(int(each.observe(each.agent_selection)["action_mask"].argmax()))
    *_, again = replay(env.record())
    assert clone.all_events() == env.all_events() == again.all_events()
    assert [event.data for event in env.events() if event.kind == "roll"] == [(1, 1)] * 3
