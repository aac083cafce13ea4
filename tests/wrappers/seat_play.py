"""A simple player, and its games in a text env, for comparing with those through an adapter."""

from llm_envs.wrappers.trainers.episode import seat_env


def check_or_call(text):
    return '{"move": "call"}' if "'call'" in text else '{"move": "check"}'


def direct_play(game, seed, answer, **arguments):
    """The reward of a game, and the chats that were asked."""
    env = seat_env(game, **arguments)
    (prompt, info), total, chats, done = env.reset(seed=seed), 0.0, [], False
    while not done:
        if info["legal_moves"]:
            chats.append(env.messages(prompt))
        reply = answer(env.messages(prompt)[-1]["content"])
        prompt, reward, terminated, truncated, info = env.step(reply)
        total, done = total + reward, terminated or truncated
    return total, chats
