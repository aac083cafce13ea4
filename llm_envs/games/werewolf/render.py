"""Werewolf's village: a ring of houses and graves, with the last vote as arrows."""

import math

from llm_envs.core.drawing import inks
from llm_envs.core.drawing.inks import BLUE, GOLD, GREEN, MUTED, PAPER, PURPLE, RED, TEXT, Ink
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH, Point
from llm_envs.core.events import SPEECH, Event
from llm_envs.games.social import render as social
from llm_envs.games.social.table import NONE, seats_in
from llm_envs.games.werewolf.game import Werewolf
from llm_envs.games.werewolf.layout import ROLE_NAMES, SEER, WEREWOLF, Topic

DAY = Ink("#f3f7e9", "#232c26")
NIGHT = Ink("#e3e6f5", "#141833")
_ROLE_INKS = (BLUE, PURPLE, GREEN, RED)
_HOUSE = ((-13, 12), (-13, -3), (-17, -3), (0, -17), (17, -3), (13, -3), (13, 12))


def draw(game: Werewolf, sight: Sight) -> Picture:
    village = _Village(game.seats)
    for event in sight.events:
        if event.kind != SPEECH:
            village.follow(event)
    people, news = village.people, social.latest_news(game, sight)
    time = f"{'Night' if village.is_night else 'Day'} {village.day + 1}"
    alive = f"{sum(not person.dead for person in people)} of {game.seats} alive"
    radii = (128, 112) if game.seats <= 9 else (140, 112 + 11 * (game.seats - 8))
    centre, ground = (WIDTH / 2, radii[1] + 60), 2 * radii[1] + 88
    label = f"Werewolf. {time}, {alive}.{social.described(people)} {' '.join(news)}"
    picture = Picture(30 + ground + social.NEWS_HEIGHT, label)
    picture.heading(time, alive)
    picture.box(6, 30, WIDTH - 12, ground, NIGHT if village.is_night else DAY, 10)
    _sky(picture, 30, 54, village.is_night)

    def on_ring(seat: int, inset: float) -> Point:
        angle = 2 * math.pi * seat / game.seats
        across, up = math.sin(angle), math.cos(angle)
        # The names hang below the houses, so the arrows keep a little lower.
        drop = inset / 5
        return centre[0] + (radii[0] - inset) * across, centre[1] + drop - (radii[1] - inset) * up

    for voter, target in village.votes.items():
        _arrow(picture, on_ring(voter, 40), on_ring(target, 40), people[target].dead)
    for seat, person in enumerate(people):
        _home(picture, person, seat, *on_ring(seat, 0), seat == sight.reader)
    claimed = any(each.note and each.note in village.claims for each in people)
    foot = 30 + ground - 9
    picture.text(12, foot, "→ a vote" * bool(village.votes), 9, MUTED, "start")
    picture.text(WIDTH - 12, foot, social.quoted("a claim") * claimed, 9, MUTED, "end")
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
    picture: Picture, person: social.Person, seat: int, x: float, y: float, is_own: bool
) -> None:
    ink = person.ink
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


class _Village:
    def __init__(self, players: int) -> None:
        self.people = [social.Person() for _ in range(players)]
        self.claims = [""] * players
        self.votes: dict[int, int] = {}
        self.day, self.is_night = 0, True

    def follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind == "nightfall":
            self.day, self.is_night = first, True
            for other, claim in enumerate(self.claims):
                self._note(other, claim)
        elif kind == "dawn":
            self.is_night, self.votes = False, {}
            self._bury(second, f"died night {first + 1}")
        elif kind == "ballots":
            self.votes |= dict.fromkeys(seats_in(first), seat)
        elif kind == "vote":
            self._bury(second, f"out day {first + 1}")
        elif kind == "claim":
            self.claims[seat] = social.quoted(ROLE_NAMES[second if first == Topic.ROLE else SEER])
            self._note(seat, self.claims[seat])
        elif kind == "role":
            self._know(seat, first)
            for other in seats_in(second):
                self._know(other, WEREWOLF)
        elif kind == "reveal":
            self._know(seat, second)
        elif kind == "inspection":
            self._know(second, WEREWOLF if third else NONE)
        elif kind in ("attack", "protection"):
            saved = kind == "protection" and self.people[second].note in ("attacked", "saved")
            self._note(
                second, "attacked" if kind == "attack" else "saved" if saved else "protected"
            )

    def _know(self, seat: int, role: int) -> None:
        """NONE is any role but the werewolf."""
        if role == NONE:
            self.people[seat].know("innocent", BLUE, surely=False)
        else:
            self.people[seat].know(ROLE_NAMES[role], _ROLE_INKS[role])

    def _note(self, seat: int, note: str) -> None:
        if not self.people[seat].dead:
            self.people[seat].note = note

    def _bury(self, seat: int, when: str) -> None:
        if seat != NONE:
            self.people[seat].dead, self.people[seat].note = True, when
