"""The dashboard's figures and the replays, against the store's own."""

import json

import pytest
import typer
from typer.testing import CliRunner

from llm_envs import arena
from llm_envs.cli.view import view as view_command
from llm_envs.core.drawing.picture import Sight
from llm_envs.core.errors import UsageError
from llm_envs.core.events import SPECTATOR
from llm_envs.viewer import catalogue, save_replay
from tests.viewer.served import COST_OF_A_CALL, SMALL, saved_game, served

HAS_FALLBACK = "game_id IN (SELECT game_id FROM moves WHERE fault IS NOT NULL)"


def test_runs_show_their_progress_and_spend(dashboard, stored):
    duel, roles, cup = dashboard.ask("runs")["runs"]
    assert (cup["kind"], cup["games"], cup["status"]) == ("knockout", stored.cup.games, "finished")
    assert roles["cost"] is None
    assert duel["cost"] == pytest.approx(COST_OF_A_CALL * len(stored.requests))
    (sheet,) = dashboard.ask(f"runs/{cup['run']}/results")["sheets"]
    assert sheet["board"] == json.loads(stored.cup.to_json())


@pytest.mark.parametrize(
    ("wanted", "condition"),
    [
        ({}, "true"),
        ({"game": "secret_hitler"}, "game = 'secret_hitler'"),
        ({"player": "hunt"}, "player = 'hunt'"),
        ({"player": "random", "only": "won"}, "player = 'random' AND reward > 0"),
        ({"player": "loyal", "only": "lost"}, "player = 'loyal' AND reward < 0"),
        ({"only": "fallbacks"}, HAS_FALLBACK),
        ({"player": "mock", "only": "fallbacks"}, HAS_FALLBACK),
        ({"player": "reader", "only": "fallbacks"}, "false"),
        ({"player": "x' OR true --"}, "false"),
    ],
)
def test_the_pages_of_a_filter_hold_each_matching_game_once(dashboard, stored, wanted, condition):
    rows = arena.Store(stored.out).rows(f"SELECT DISTINCT game_id FROM seats WHERE {condition}")
    first = dashboard.ask("games", order="longest", **wanted)
    games = first["games"]
    for page in range(2, -(-first["count"] // first["page_size"]) + 1):
        games += dashboard.ask("games", order="longest", page=page, **wanted)["games"]
    assert first["count"] == len(rows)
    assert sorted(f"{g['run']}.{g['number']}" for g in games) == sorted(r["game_id"] for r in rows)
    assert [g["moves"] for g in games] == sorted((g["moves"] for g in games), reverse=True)


def test_a_puzzle_is_won_or_lost_and_a_solo_board_is_neither(tmp_path):
    quiet = {"out": tmp_path, "progress": False, "grade": False}
    arena.evaluate("battleship", ["random"], games=2, options=SMALL, **quiet)
    arena.evaluate("web_of_lies", ["random"], games=20, **quiet)
    query = "SELECT reward FROM seats WHERE game = 'web_of_lies' AND player = 'random'"
    rewards = [row["reward"] for row in arena.Store(tmp_path).rows(query)]
    with served(tmp_path) as client:
        for only, reward in (("lost", 0), ("won", 1)):
            games = client.ask("games", player="random", only=only)["games"]
            found = [(game["game"], *game["rewards"]) for game in games]
            assert found == [("web_of_lies", reward)] * rewards.count(reward) != []


@pytest.mark.parametrize("game", ["holdem", "draw_poker"])
def test_a_hand_s_ending_is_drawn_once_as_the_view_saw_it(lobby, tmp_path, game):
    story = lobby.over(path := lobby.start(game, ["call", "fold"], {"hands": 4}))
    stored = arena.StoredGame.load(story["id"], tmp_path)
    events, steps = stored.replay().all_events(), range(len(story["frames"]))
    starts = [index for index, event in enumerate(events) if event.kind == "hand"]
    for view, reader in (("public", SPECTATOR), ("1", 1)):
        positions = [lobby.ask(f"{path}/position", step=step, view=view) for step in steps]
        seen = [[each for each in events[:end] if each.reaches(reader)] for end in starts[1:]]
        expected = [stored.scoring.game.draw(Sight(each, reader)).svg() for each in seen]
        assert [picture for each in positions for picture in each["endings"]] == expected
        assert ["Result" in picture for picture in expected] == [True] * 3


def test_the_leaderboard_is_worked_out_again_only_for_new_games(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(
        catalogue, "leaderboard", lambda out: calls.append(out) or arena.leaderboard(out)
    )
    with served(tmp_path) as client:
        assert client.ask("leaderboard")["sheets"] == client.ask("leaderboard")["sheets"] == []
        arena.tournament("battleship", ["hunt", "random"], games=4, options=SMALL, out=tmp_path)
        assert client.ask("leaderboard")["sheets"][0]["board"]["games"] == 4
    assert len(calls) == 2


def test_a_move_has_the_exact_prompts_and_replies(dashboard, stored):
    game = f"games/{stored.game}"
    moves = [frame["move"] for frame in dashboard.ask(game)["frames"]]
    first, second = [step for step, move in enumerate(moves) if move and move["calls"]][:2]
    assert [moves[first][key] for key in ("fault", "calls", "regret")] == ["invalid", 3, None]
    assert [moves[second][key] for key in ("fault", "calls", "tokens")] == [None, 2, 220]
    assert moves[second]["cost"] == pytest.approx(2 * COST_OF_A_CALL)
    assert 0 <= moves[second]["regret"] <= 1
    attempts = dashboard.ask(f"{game}/position", step=second)["decision"]["attempts"]
    assert [each["messages"] for each in attempts] == [r["messages"] for r in stored.requests[3:5]]
    assert attempts[0]["completion"]["text"] == "Let me think."
    for view in ("public", 1 - moves[second]["seat"]):
        assert dashboard.ask(f"{game}/position", step=second, view=view)["decision"] is None


@pytest.mark.parametrize(("view", "reader"), [("all", None), ("public", SPECTATOR), ("2", 2)])
def test_a_view_is_told_its_own_events_and_moves(dashboard, stored, view, reader):
    game = f"{stored.roles.run}.3"
    env = arena.StoredGame.load(game, stored.out).replay()
    story = dashboard.ask(f"games/{game}", view=view)
    seen = [event for event in env.all_events() if reader is None or event.reaches(reader)]
    frames = story["frames"]
    assert [e["text"] for frame in frames for e in frame["events"]] == list(map(env.narrate, seen))
    movers = {frame["move"]["seat"] for frame in frames if frame["move"]}
    assert movers == {"all": set(range(5)), "public": set(), "2": {2}}[view]
    assert (story["seed"] is None) == (view != "all")
    last = len(frames) - 1
    there, _, back = (
        dashboard.ask(f"games/{game}/position", view=view, step=step) for step in (last, 3, last)
    )
    assert there == back
    assert there["picture"] == env.svg(reader)


def test_a_saved_replay_is_smaller_than_its_pictures(dashboard, stored, tmp_path):
    story = dashboard.ask(f"games/{stored.game}")
    picture = dashboard.ask(f"games/{stored.game}/position")["picture"]
    file = save_replay(stored.game, tmp_path / "new" / "game.html", stored.out, secrets=True)
    page = file.read_text(encoding="utf-8")
    packed = page.partition('id="game">')[2].partition("<")[0]
    assert len(packed) < len(picture) * len(story["frames"]) * len(story["views"]) / 10
    with pytest.raises(UsageError, match="Unknown view '7'"):
        save_replay(stored.game, tmp_path / "game.html", stored.out, seat=7)


@pytest.mark.parametrize(
    ("flags", "views"),
    [([], ["public"]), (["--seat=1"], ["1"]), (["--secrets"], ["all", "public", "0", "1"])],
)
def test_the_command_saves_secrets_only_when_asked(stored, tmp_path, flags, views):
    file = tmp_path / "game.html"
    arguments = [stored.game, f"--out={stored.out}", f"--save={file}", *flags]
    command = typer.Typer()
    command.command()(view_command)
    assert CliRunner().invoke(command, arguments).exit_code == 0
    game = saved_game(file)
    assert list(json.loads(game)["stories"]) == views
    assert ("lies at" in game) == bool(flags)
