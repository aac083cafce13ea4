"""Games that people played, replayed against what their sites recorded."""

from llm_envs.games.catan.pieces import VICTORY_POINT
from tests.games.catan.table import human_games, replayed


def scores(state):
    return (state.points + state.cards[:, VICTORY_POINT])[: state.players].tolist()


def test_every_human_game_replays_with_its_hands_roads_and_scores():
    games = human_games()
    assert len(games) == 97
    for game in games:
        seats, turns = game["players"], {"hands": [], "road_lengths": [], "scores": []}
        for env, name in replayed(game):
            state = env._state.fields
            if name == "end turn":
                turns["hands"].append(state.hands[:seats].tolist())
                turns["road_lengths"].append(state.road_lengths[:seats].tolist())
                turns["scores"].append(scores(state))
        road, army = (None if seat < 0 else seat for seat in state.awards.tolist())
        ending = {
            "final_hands": state.hands[:seats].tolist(),
            "points": scores(state),
            "winner": list(env.rewards.values()).index(1.0),
            "longest_road": road,
            "largest_army": army,
        }
        assert env.over
        for key, value in (turns | ending).items():
            assert game.get(key, value) == value, (game["id"], key)
