"""Werewolf's village: a ring of houses and graves, with the last vote as arrows."""

import math

from llm_envs.compiled.seats import seats_in
from llm_envs.core.drawing import inks
from llm_envs.core.drawing.inks import BLUE, GOLD, GREEN, MUTED, PAPER, PURPLE, RED, TEXT, Ink
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH, Point
from llm_envs.core.drawing.targets import rectangle
from llm_envs.core.events import agent_name
from llm_envs.games.social import render as social
from llm_envs.games.werewolf.game import Werewolf
from llm_envs.games.werewolf.position import WerewolfPosition
from llm_envs.games.werewolf.state import ROLE_NAMES

DAY = Ink("#f3f7e9", "#232c26")
NIGHT = Ink("#e3e6f5", "#141833")
_ROLE_INKS = (BLUE, PURPLE, GREEN, RED)
_CLAIMS = [social.quoted(role) for role in ROLE_NAMES]
_HOUSE = ((-13, 12), (-13, -3), (-17, -3), (0, -17), (17, -3), (13, -3), (13, 12))


def draw(game: Werewolf, sight: Sight) -> Picture:
    position = WerewolfPosition.after(game.seats, sight.events)
    people = [_portrait(position, seat) for seat in range(game.seats)]
    news = social.latest_news(game, sight)
    time = f"{'Night' if position.is_night else 'Day'} {position.day + 1}"
    alive = f"{position.alive.bit_count()} of {game.seats} alive"
    radii = (128, 112) if game.seats <= 9 else (140, 112 + 11 * (game.seats - 8))
    centre, ground = (WIDTH / 2, radii[1] + 60), 2 * radii[1] + 88
    label = f"Werewolf. {time}, {alive}.{social.described(people)} {' '.join(news)}"
    picture = Picture(30 + ground + social.NEWS_HEIGHT, label)
    picture.heading(time, alive)
    picture.box(6, 30, WIDTH - 12, ground, NIGHT if position.is_night else DAY, 10)
    _sky(picture, 30, 54, position.is_night)

    def on_ring(seat: int, inset: float) -> Point:
        angle = 2 * math.pi * seat / game.seats
        across, up = math.sin(angle), math.cos(angle)
        # The names hang below the houses, so the arrows keep a little lower.
        drop = inset / 5
        return centre[0] + (radii[0] - inset) * across, centre[1] + drop - (radii[1] - inset) * up

    for target, voters in position.votes_against.items():
        for voter in seats_in(voters):
            _arrow(picture, on_ring(voter, 40), on_ring(target, 40), people[target].dead)
    for seat, person in enumerate(people):
        _home(picture, person, seat, *on_ring(seat, 0), seat == sight.reader)
    foot = 30 + ground - 9
    if position.votes_against:
        picture.text(12, foot, "→ a vote", 9, MUTED, "start")
    if any(person.note in _CLAIMS for person in people):
        picture.text(WIDTH - 12, foot, social.quoted("a claim"), 9, MUTED, "end")
    social.draw_news(picture, news)
    return picture


def _sky(picture: Picture, x: float, y: float, is_night: bool) -> None:
    if is_night:
        picture.disc(x, y, 11, MUTED)
        picture.disc(x + 6, y - 4, 9, NIGHT)
        return
    picture.disc(x, y, 7, GOLD)
    for ray in range(8):
        dx, dy = math.cos(ray * math.pi / 4), math.sin(ray * math.pi / 4)
        picture.line((x + 10 * dx, y + 10 * dy), (x + 14 * dx, y + 14 * dy), stroke=GOLD, weight=2)


def _arrow(picture: Picture, start: Point, end: Point, decisive: bool) -> None:
    ink, length = TEXT if decisive else inks.mix(MUTED, DAY, 0.3), math.dist(start, end)
    dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    x, y = end[0] - 12 * dx, end[1] - 12 * dy
    picture.disc(*start, 2, ink)
    picture.line(start, (x, y), stroke=ink, weight=1.6 if decisive else 1)
    head = (x + 7 * dx, y + 7 * dy), (x - 3 * dy, y + 3 * dx), (x + 3 * dy, y - 3 * dx)
    picture.line(*head, stroke=ink, fill=ink)


def _home(
    picture: Picture, person: social.Portrait, seat: int, x: float, y: float, is_own: bool
) -> None:
    ink = person.ink
    picture.target(agent_name(seat), rectangle(x - 27, y - 21, 54, 48), str(seat))
    if person.dead:
        arch = (
            (x - 11 * math.cos(n * math.pi / 8), y - 4 - 11 * math.sin(n * math.pi / 8))
            for n in range(9)
        )
        picture.line((x - 11, y + 12), *arch, (x + 11, y + 12), stroke=ink, weight=1.2, fill=PAPER)
        picture.line((x - 15, y + 12), (x + 15, y + 12), stroke=ink, weight=2)
    else:
        picture.line(*((x + dx, y + dy) for dx, dy in _HOUSE), stroke=ink, fill=ink)
    picture.text(x, y + 1, seat, 13, ink if person.dead else PAPER, bold=True)
    if is_own:
        picture.pill(x, y - 18, "you", GOLD, inks.BLACK, 9)
    picture.text(x, y + 20, person.role, 10, ink, bold=True, room=56)
    picture.text(x, y + (31 if person.role else 21), person.note, 9, MUTED)


def _portrait(at: WerewolfPosition, seat: int) -> social.Portrait:
    person = social.Portrait(note=_note(at, seat), dead=seat in at.deaths)
    if seat in at.roles:
        person.role, person.ink = ROLE_NAMES[at.roles[seat]], _ROLE_INKS[at.roles[seat]]
    elif at.innocent >> seat & 1:
        person.role, person.ink = "innocent", BLUE
    return person


def _note(at: WerewolfPosition, seat: int) -> str:
    """The latest news of a seat: its death, its claim, or what befell it in the night."""
    if death := at.deaths.get(seat):
        return f"{'died night' if death.by_night else 'out day'} {death.day + 1}"
    attacked, protected = at.attacked >> seat & 1, at.protected >> seat & 1
    if (attacked or protected) and not at.claimed_today >> seat & 1:
        return "saved" if attacked and protected else "attacked" if attacked else "protected"
    return _CLAIMS[at.role_claims[seat]] if seat in at.role_claims else ""
