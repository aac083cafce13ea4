"""Reading replies at the first decision of a game."""

import llm_envs
from llm_envs.wrappers import InvalidReply, TextWrapper
from tests.outside import outside_rows


def meaning(reply, game, **options):
    env = TextWrapper(llm_envs.make(game, **options))
    env.reset(seed=0)
    try:
        return str(env.parse(reply))
    except InvalidReply:
        return None


def check_outside_cases(game):
    rows = [row for row in outside_rows("replies/cases.jsonl") if row["game"] == game]
    read = [(row["reply"], meaning(row["reply"], game, **row.get("options", {}))) for row in rows]
    assert rows
    assert read == [(row["reply"], row["move"]) for row in rows]
