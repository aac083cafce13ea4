"""Avalon's five quests, the track of proposals and the players."""

from dataclasses import dataclass

from llm_envs.core.drawing.inks import AMBER, BLUE, MUTED, PANEL, PAPER, PURPLE, RED, RULE, TEXT
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.core.events import SPEECH, Event
from llm_envs.games.avalon.game import Avalon
from llm_envs.games.avalon.layout import ASSASSIN, ATTEMPTS, QUESTS, ROLE_NAMES
from llm_envs.games.social import render as social
from llm_envs.games.social.conversation import counted, seat_list
from llm_envs.games.social.table import seats_in

_TILES_AT = 166


@dataclass
class _Quest:
    size: int
    fails_needed: int
    team: int = 0
    fails: int | None = None
    failed: bool = False


def draw(game: Avalon, sight: Sight) -> Picture:
    board = _Board(game.seats)
    for event in sight.events:
        if event.kind != SPEECH:
            board.follow(event)
    results = [quest.failed for quest in board.quests if quest.fails is not None]
    score = f"{results.count(False)} succeeded, {results.count(True)} failed"
    news = social.latest_news(game, sight)
    label = f"Avalon. Quests: {score}.{social.described(board.people)} {' '.join(news)}"
    picture = Picture(_TILES_AT + social.tiles_height(game.seats) + social.NEWS_HEIGHT, label)
    picture.heading(f"Quest {board.quest + 1}", score)
    for number, quest in enumerate(board.quests):
        x = WIDTH / 2 + (number - QUESTS // 2) * 69
        _draw_quest(picture, quest, x, 62, number == board.quest)
    picture.text(108, 144, "Proposal", 10, MUTED, "end")
    picture.line((128, 144), (128 + 26 * (ATTEMPTS - 1), 144), stroke=RULE, weight=2)
    for attempt in range(ATTEMPTS):
        picture.counter(128 + 26 * attempt, 144, attempt + 1, attempt == board.attempt)
    picture.text(120 + 26 * ATTEMPTS, 144, "last chance", 9, MUTED, "start")
    social.draw_tiles(picture, board.people, _TILES_AT, sight.reader, ("Reject", "Approve"))
    social.draw_news(picture, news)
    return picture


def _draw_quest(picture: Picture, quest: _Quest, x: float, y: float, is_current: bool) -> None:
    if quest.fails is None:
        picture.disc(x, y, 27, PANEL, AMBER if is_current else RULE, 3 if is_current else 1)
        picture.text(x, y - 5, quest.size, 21, bold=True)
        picture.text(x, y + 13, "players", 9, MUTED)
        note = f"{quest.fails_needed} Fails to fail" * (quest.fails_needed > 1)
    else:
        picture.disc(x, y, 28, RED if quest.failed else BLUE)
        (picture.cross if quest.failed else picture.tick)(x, y, 9 if quest.failed else 12, PAPER, 4)
        note = counted(quest.fails, "Fail")
    lines = [(seat_list(quest.team), TEXT)] * bool(quest.team) + [(note, MUTED)]
    for row, (line, ink) in enumerate(lines):
        picture.text(x, y + 40 + 13 * row, line, 10, ink, bold=ink == TEXT, room=68)


class _Board:
    def __init__(self, players: int) -> None:
        self.people = [social.Person() for _ in range(players)]
        self.quests: list[_Quest] = []
        self.quest = self.attempt = 0
        self._claims = [""] * players

    def follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        people = self.people
        if kind == "mission":
            self.quests.append(_Quest(second, third))
        elif kind in ("leader", "hunt"):
            for person in people:
                person.office, person.chosen = "", False
            people[seat].office = "Leader" if kind == "leader" else "Assassin"
            if kind == "leader":
                self.quest, self.attempt, self.quests[first].team = first, second, 0
        elif kind == "proposal":
            self.quests[self.quest].team = first
            for other, person in enumerate(people):
                person.chosen, person.note = bool(first >> other & 1), self._claims[other]
            social.note_votes(people, 0, 0)
        elif kind == "vote":
            social.note_votes(people, first, second)
        elif kind == "quest":
            self.quests[first].fails, self.quests[first].failed = second, bool(third)
        elif kind == "claim":
            people[seat].note = self._claims[seat] = social.quoted(ROLE_NAMES[second].title())
        elif kind == "assassination":
            people[first].dead, people[first].note = True, "named"
        elif kind == "role":
            people[seat].know(ROLE_NAMES[first].title(), RED if first >= ASSASSIN else BLUE)
        elif kind in ("sees_evil", "sees_merlin"):
            merlin = ("Merlin?", PURPLE) if first.bit_count() > 1 else ("Merlin", BLUE)
            for other in seats_in(first):
                people[other].know(*(merlin if kind == "sees_merlin" else ("Evil", RED)), False)
        elif kind == "card":
            people[seat].note = f"gave {'Fail' if second else 'Success'}"
        if kind == "hunt":
            people[seat].know("Evil", RED, surely=False)
