"""A replay as one HTML file that needs nothing else."""

import base64
import gzip
import hashlib
import re
from html import escape
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from llm_envs.arena.reports.page import write_page
from llm_envs.arena.store.stopped import load_game
from llm_envs.core.errors import UsageError
from llm_envs.viewer.recording import ALL, PUBLIC, Recording
from llm_envs.viewer.review import review

STATIC = Path(__file__).with_name("static")
MAX_POSITIONS = 20_000
_IMPORT = re.compile(r'^import [^;]*"\./([\w.]+)";\n', re.MULTILINE)
_STYLESHEET = re.compile(r'rel="stylesheet" href="/static/([\w.]+)"')
_SHORT_TEXT = 100
_PIECES = re.compile(r"(?=<[^/])|(?<=\n)")

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
 script-src '{script_hash}'; style-src '{style_hash}'">
<title>{title}</title><link rel="icon" href="data:,"><style>{style}</style></head>
<body><a class="skip" href="#main">Skip to the game</a>
<header class="top"><span class="brand">llm-envs</span><span class="quiet">A saved replay</span>
</header><main id="main" tabindex="-1"><noscript>This replay needs JavaScript.</noscript></main>
<script type="application/gzip" id="game">{game}</script>
<script type="module">{script}</script></body></html>
"""


def save_replay(
    game_id: str,
    path: str | Path,
    out: str | Path = "results",
    *,
    seat: int | None = None,
    secrets: bool = False,
) -> Path:
    """Save a game as one HTML file: what the table saw, or `seat`; with `secrets`, every view."""
    if secrets and seat is not None:
        raise UsageError("Save one seat's view or all the secrets, not both.")
    recording = Recording.of(load_game(game_id, out))
    page = replay_page(recording, ALL if secrets else PUBLIC if seat is None else str(seat))
    return write_page(path, page, '<span class="quiet">A saved replay</span>', "saved replay")


def replay_page(recording: Recording, widest: str) -> str:
    """The HTML of a replay. The all-seeing view brings the others, which show nothing more."""
    views = recording.views if widest == ALL else [widest]
    if (count := len(views) * len(recording.frames)) > MAX_POSITIONS:
        raise UsageError(
            f"The file would hold {count:,} positions, and the limit is {MAX_POSITIONS:,}."
            + (" Save one view of the game." if len(views) > 1 else "")
        )
    pieces: dict[str, int] = {}
    stories = {view: recording.story(view, recording.frames) | {"views": views} for view in views}
    positions: dict[str, list[Any]] = {view: [] for view in views}
    for step in range(len(recording.frames)):
        for view in views:
            position = recording.position(step, view, heat=True)
            if position["has_heat"]:
                position["plain"] = recording.position(step, view, heat=False)
            positions[view].append(_packed(position, pieces))
    # Forecasts take seconds, so only the widest view has them.
    reviews = {view: review(recording, view, with_chances=view == widest) for view in views}
    game = {"stories": stories, "reviews": reviews, "positions": positions, "pieces": list(pieces)}

    style = "".join(map(_static, _STYLESHEET.findall(_static("index.html"))))
    script = _bundled("saved.js", set())
    return _PAGE.format(
        title=escape(f"{recording.section.game}: {', '.join(dict.fromkeys(recording.players))}"),
        style=style,
        style_hash=_hash(style),
        script=script,
        script_hash=_hash(script),
        game=base64.b64encode(
            gzip.compress(to_json(game, inf_nan_mode="null"), 6, mtime=0)
        ).decode(),
    )


def _static(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _bundled(module: str, included: set[str]) -> str:
    """A script after all that it imports, as one module. Their top-level names must differ."""
    if module in included:
        return ""
    included.add(module)
    source = _static(module)
    imported = "".join(_bundled(name, included) for name in _IMPORT.findall(source))
    return imported + _IMPORT.sub("", source)


def _packed(value: Any, pieces: dict[str, int]) -> Any:
    """Replace long texts by indices into `pieces`, as pictures and prompts change little."""
    if isinstance(value, str) and len(value) > _SHORT_TEXT:
        return {"$": [pieces.setdefault(piece, len(pieces)) for piece in _PIECES.split(value)]}
    if isinstance(value, dict):
        return {key: _packed(each, pieces) for key, each in value.items()}
    return [_packed(each, pieces) for each in value] if isinstance(value, list) else value


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
