from llm_envs.testing import GameSuite


class TestWebOfLies(GameSuite):
    game = "web_of_lies"
    variants = (
        {"statement_type": 2},
        {},
        {"language": "zh", "statement_type": 1, "difficulty": 5},
        {"num_person": 4, "statement_type": 2, "language": "zh"},
        {"num_person": 61, "difficulty": 1},
    )
    # The key follows from the text. test_game.py shows that nothing else depends on it.
    has_secrets = False
