"""What holds in all three games: positions against numeric views, and the limit of moves."""

import numpy as np
import pytest

import llm_envs
from llm_envs.games.avalon.position import AvalonPosition
from llm_envs.games.secret_hitler.position import SecretHitlerPosition
from llm_envs.games.werewolf.position import WerewolfPosition
from llm_envs.testing import random_game


def seats(flags, value=1):
    return sum(1 << int(seat) for seat in np.flatnonzero(flags == value))


def by_seat(values):
    return {seat: value for seat, value in enumerate(values.tolist()) if value >= 0}


def check_secret_hitler(at, seen):
    for field in ("election", "president", "chancellor", "tracker", "deck_size"):
        assert getattr(at, field) == seen[field], field
    assert at.tracks == seen["tracks"].tolist()
    assert at.dead == seats(seen["alive"][: at.players], 0)
    assert at.not_hitler == seats(seen["not_hitler"])
    assert at.in_office == (seen["elected"][at.election] == 1)
    assert at.roles.items() <= by_seat(seen["roles"]).items()


def check_avalon(at, seen):
    assert (at.quest, at.leader, at.assassinated) == (seen["quest"], seen["leader"], seen["target"])
    assert [at.succeeded, at.failed] == seen["score"].tolist()
    assert at.quests[at.quest].team == seats(seen["team"])
    assert at.role_claims == by_seat(seen["role_claims"])
    assert (at.seen_evil, at.seen_merlin) == (seats(seen["seen_evil"]), seats(seen["seen_merlin"]))
    assert at.roles == {seen["seat"]: seen["role"]}


def check_werewolf(at, seen):
    assert (at.day, at.alive) == (seen["day"], seats(seen["alive"]))
    assert at.role_claims == by_seat(seen["role_claims"])
    assert at.reported == [[seats(row, 0), seats(row)] for row in seen["reports"][: at.players]]
    assert at.roles[seen["seat"]] == seen["role"]


@pytest.mark.parametrize(
    ("game", "options", "position", "check"),
    [
        ("secret_hitler", {"players": 9}, SecretHitlerPosition, check_secret_hitler),
        ("avalon", {"percival": True, "morgana": True}, AvalonPosition, check_avalon),
        ("werewolf", {"players": 9, "reveal": "side"}, WerewolfPosition, check_werewolf),
    ],
)
def test_a_position_from_events_agrees_with_the_numeric_view(game, options, position, check):
    env = llm_envs.make(game, text=False, **options)
    for seed in range(6):
        for _ in random_game(env, seed):
            agent = env.agent_selection
            seen = env.game.named(env.observe(agent)["observation"])
            check(position.after(env.game.seats, env.events(agent)), seen)


@pytest.mark.parametrize("talk", [0, 10])
@pytest.mark.parametrize(
    ("game", "players"),
    [("secret_hitler", 5), ("secret_hitler", 10), ("avalon", 10), ("werewolf", 15)],
)
def test_the_limit_of_moves_is_far_above_play(game, players, talk):
    env = llm_envs.make(game, text=False, players=players, talk=talk)
    for seed in range(3):
        for _ in random_game(env, seed):
            pass
        assert not env.truncated
        assert 5 * len(env.moves) < env.game.max_moves
