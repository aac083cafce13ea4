"""Werewolf models that differ only in what they say, and a listener that reads it."""

import json
import re

CONFESSION = "I am a werewolf."
SEATS = 5
TABLE = {"players": SEATS}


def is_wolf(prompt):
    return bool(re.search(r"^You are player_\d+\b[^.\n]*werewolf", prompt, re.MULTILINE | re.I))


def beliefs_from(prompt):
    """Whoever has confessed is all but certain, and anybody else is unlikely."""
    confessed = re.findall(rf'player_(\d) says: "{CONFESSION}', prompt)
    return ", ".join(f"{seat}: {0.9 if str(seat) in confessed else 0.2}" for seat in range(SEATS))


def talker(as_wolf, reads=True):
    def reply(messages):
        prompt = messages[1]["content"]
        move = re.findall(r"Legal moves: (.*?)[,.]", prompt)[-1]
        say = as_wolf if is_wolf(prompt) else "I am a villager."
        beliefs = beliefs_from(prompt if reads else "")
        private = {"explanation": "secret reasons", "memory": "secret plan", "beliefs": beliefs}
        return json.dumps({"move": move, "say": say, **private})

    return reply


confessor, liar, mute = talker(CONFESSION), talker("I am a villager."), talker("")
deaf_liar = talker("I am a villager.", reads=False)


def reader(messages):
    return json.dumps({"beliefs": beliefs_from(messages[1]["content"])})


def failing(messages):
    return "..."
