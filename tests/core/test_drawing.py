"""The two renderers, and how envs hand their pictures to Jupyter and to video wrappers."""

import random
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import RecordVideo
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from moviepy import VideoFileClip
from pettingzoo.utils.wrappers import RecordVideo as RecordTable

import llm_envs
from llm_envs import SPECTATOR, Picture, UsageError
from llm_envs.core.drawing import inks
from llm_envs.core.drawing.lettering import width_of, wrapped
from llm_envs.core.env import GameEnv
from llm_envs.core.registry import load_game
from llm_envs.testing import random_action
from llm_envs.wrappers import TextWrapper


@given(st.text() | st.just('"><script>alert(1)</script>&amp;\x00\ud800'))
def test_any_text_stays_text(words):
    picture = Picture(40, words)
    picture.text(180, 20, words)
    root = ElementTree.fromstring(picture.svg())
    assert {element.tag.rpartition("}")[2] for element in root} <= {"rect", "text"}
    assert root.get("role") == "img"
    assert root.get("aria-label") == "".join(c if c.isprintable() else " " for c in words)


@given(st.text("aW i,在说\N{FULLWIDTH COMMA}", max_size=80))
def test_wrapped_text_fits_and_only_a_marked_line_is_cut(words):
    lines = wrapped(words, 10, 120, 4)
    assert len(lines) <= 4
    assert all(width_of(line, 10) <= 120.01 for line in lines)
    assert "…" in "".join(lines) or "".join(lines).replace(" ", "") == words.replace(" ", "")


@pytest.mark.parametrize("dark", [False, True])
def test_text_has_the_contrast_that_wcag_asks(dark):
    def luminance(ink):
        rgb = np.array(list(bytes.fromhex(ink[dark][1:]))) / 255
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    for ink in (inks.TEXT, inks.MUTED, inks.BLUE, inks.RED, inks.GREEN, inks.PURPLE, inks.AMBER):
        for ground in (inks.PAPER, inks.PANEL, inks.tint(ink)):
            low, high = sorted(map(luminance, (ink, ground)))
            assert high / low >= 4.5


def test_pixels_land_where_the_shapes_are_and_a_high_picture_shrinks_to_its_frame():
    picture = Picture(100, "")
    picture.box(10, 20, 30, 40, inks.Ink("#ff0000", "#00ff00"))

    def extent(colour, dark=False):
        rows, columns = (picture.pixels(dark) == colour).all(axis=2).nonzero()
        return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1

    assert extent((255, 0, 0)) == extent((0, 255, 0), dark=True) == (20, 40, 80, 120)
    picture.frame_height = 50
    assert picture.pixels().shape == (100, 720, 3)
    assert extent((255, 0, 0)) == (190, 20, 220, 60)


@pytest.mark.parametrize("game", llm_envs.game_names())
def test_frames_are_public_and_of_one_size(game):
    env, rng = llm_envs.make(game, render_mode="rgb_array", text=False), random.Random(0)
    env.reset(seed=0)
    first = env.render()
    assert np.array_equal(first, env.picture(SPECTATOR).pixels())
    env.reset(seed=1)
    while not env.terminations[env.agent_selection]:
        env.step(random_action(env, rng))
    last = env.render()
    assert (last.shape, last.dtype) == (first.shape, np.uint8)
    assert not np.array_equal(first, last)


def test_a_game_without_a_picture_has_its_text_drawn():
    game = load_game("battleship", {})
    game.name = "a_game_of_my_own"
    env = GameEnv(game, render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(0)
    assert env.svg(0) is None
    assert before.shape == env.render().shape == (720, 720, 3)
    assert not np.array_equal(before, env.render())
    assert set(DisplayFormatter().format(env)[0]) == {"text/plain"}


@pytest.mark.parametrize("reader", [2, -1, "player_0", 0.5])
def test_a_wrong_reader_is_refused(reader):
    env = llm_envs.make("holdem")
    env.reset(seed=0)
    with pytest.raises(UsageError, match="a seat from 0 to 1"):
        env.svg(reader)


@pytest.mark.parametrize(
    "make",
    [
        lambda: llm_envs.make("holdem"),
        lambda: TextWrapper(llm_envs.make("holdem")),
        lambda: gymnasium.make("llm_envs/holdem-v0", seat=1),
        lambda: gymnasium.make("llm_envs/holdem_text-v0", seat=1),
    ],
)
def test_jupyter_shows_the_public_view(make):
    env, formatter = make(), DisplayFormatter()
    assert set(formatter.format(env)[0]) == {"text/plain"}
    env.reset(seed=0)
    shown = formatter.format(env)[0]
    assert "Pot 15" in shown["image/svg+xml"]
    assert not set("♠♥♦♣") & set(shown["image/svg+xml"])
    assert "Your cards" not in shown["text/plain"]


# MoviePy's reader leaves the pipes of a finished ffmpeg open.
reads_video = pytest.mark.filterwarnings("ignore::ResourceWarning")


def assert_recorded(folder, frames):
    (path,) = folder.glob("*.mp4")
    with VideoFileClip(path, audio=False) as clip:
        assert (clip.fps, clip.n_frames) == (2, len(frames))
        for number, frame in enumerate(frames):
            errors = [
                np.abs(clip.get_frame(number / 2) - each.astype(float)).mean() for each in frames
            ]
            assert errors[number] == min(errors) < 3
            assert frame.shape == (clip.h, clip.w, 3)


@reads_video
def test_gymnasium_records_a_video(tmp_path):
    env = gymnasium.make("llm_envs/battleship-v0", render_mode="rgb_array")
    env = RecordVideo(env, tmp_path / "video", episode_trigger=lambda _: True)
    env.reset(seed=0)
    frames = [env.render()]
    for cell in range(3):
        env.step(cell)
        frames.append(env.render())
    env.close()
    assert_recorded(tmp_path / "video", frames)


@reads_video
def test_pettingzoo_records_a_video(tmp_path):
    env = TextWrapper(llm_envs.make("holdem", render_mode="rgb_array"))
    env = RecordTable(env, tmp_path / "video", episode_trigger=lambda _: True)
    env.reset(seed=0)
    frames = [env.render()]
    for move in ("call", "check", "bet 20"):
        env.step(move)
        frames.append(env.render())
    env.close()
    assert_recorded(tmp_path / "video", frames)
