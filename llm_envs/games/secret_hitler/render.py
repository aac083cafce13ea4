"""Secret Hitler's two tracks, the election tracker, the cards in hand and the players."""

from llm_envs.core.drawing.inks import BLUE, MUTED, PAPER, PURPLE, RED, RULE, TEXT, tint
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.core.events import SPEECH, Event
from llm_envs.games.secret_hitler import layout
from llm_envs.games.secret_hitler.game import SecretHitler
from llm_envs.games.secret_hitler.layout import FASCIST, HAND, LIBERAL, Phase, Power
from llm_envs.games.secret_hitler.names import hand_name, pile_name
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.social import render as social
from llm_envs.games.social.table import NONE

_GOALS = (layout.FASCIST_GOAL, layout.LIBERAL_GOAL)
_POWERS = {
    Power.NONE: "",
    Power.PEEK: "Peek",
    Power.INVESTIGATION: "Investigate",
    Power.SPECIAL_ELECTION: "Special election",
    Power.EXECUTION: "Execute",
}
_CLAIMED_CARDS = {Phase.DRAW_CLAIM: HAND, Phase.RECEIPT_CLAIM: HAND - 1}
_TILES_AT = 232


def draw(game: SecretHitler, sight: Sight) -> Picture:
    board = _Board(game)
    for event in sight.events:
        if event.kind != SPEECH:
            board.follow(event)
    theme, (fascist, liberal) = board.theme, board.tracks
    news = social.latest_news(game, sight)
    label = theme(
        f"Secret Hitler. Policies: {liberal} Liberal, {fascist} Fascist. Tracker: {board.tracker}."
    )
    height = _TILES_AT + social.tiles_height(game.seats) + social.NEWS_HEIGHT
    picture = Picture(height, f"{label}{social.described(board.people)} {' '.join(news)}")
    picture.heading(theme(f"Election {board.election + 1}"), f"Deck: {board.deck} cards")
    board.draw_track(picture, LIBERAL, 30)
    board.draw_track(picture, FASCIST, 110)
    board.draw_tracker(picture, 209)
    board.draw_hand(picture, 209)
    social.draw_tiles(picture, board.people, _TILES_AT, sight.reader, (theme("Nein"), theme("Ja")))
    social.draw_news(picture, news)
    return picture


class _Board:
    def __init__(self, game: SecretHitler) -> None:
        self.theme = THEMES[game.options.theme]
        self.inks = (RED if game.options.theme == "classic" else PURPLE), BLUE
        self._resting = "term limit" if game.options.theme == "classic" else "resting"
        self.people = [social.Person() for _ in range(game.seats)]
        self.tracks = [0, 0]
        self.election = self.tracker = self.deck = 0
        self.hand = "", ""

    def follow(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        people, theme = self.people, self.theme
        if kind == "candidacy":
            self.election = first
            for other, person in enumerate(people):
                person.office, person.in_office = theme("President") * (other == seat), False
                is_barred = second >> other & 1 and not person.dead
                person.barred = self._resting if is_barred else ""
        elif kind == "nomination":
            people[first].office, self.hand = theme("Chancellor"), ("", "")
            social.note_votes(people, 0, 0)
        elif kind == "vote":
            social.note_votes(people, first, second)
            self.tracker = max(self.tracker, third)
            for person in people if third == NONE else ():
                person.in_office, person.barred, person.note = True, "", person.note * person.dead
        elif kind == "claim" and first in _CLAIMED_CARDS:
            people[seat].note = social.quoted(theme(hand_name(second, _CLAIMED_CARDS[first])))
        elif kind in ("session", "shuffle"):
            self.deck = first
        elif kind in ("policy", "chaos"):
            self.tracks[first], self.tracker = second, 0
            self.deck = third if kind == "chaos" else self.deck
        elif kind == "veto_answer":
            self.tracker = second
        elif kind == "execution":
            people[first].dead, people[first].note = True, theme("executed")
        elif kind == "not_hitler":
            people[seat].know(theme("not Hitler"), MUTED, surely=False)
        else:
            self._follow_secret(event)

    def _follow_secret(self, event: Event) -> None:
        kind, _, seat, (first, second, third) = event
        if kind in ("role", "ally"):
            who, role = (seat, first) if kind == "role" else (first, second)
            name = self.theme(layout.ROLE_NAMES[role].title())
            self.people[who].know(name, self.inks[role == LIBERAL])
        elif kind == "finding":
            # The Fascist party includes Hitler.
            party = self.theme("Liberal" if third == LIBERAL else "Fascist side")
            self.people[second].know(party, self.inks[third], surely=False)
        elif kind == "draw":
            self.hand = f"{seat} drew", hand_name(second, HAND)
        elif kind == "receipt":
            self.hand = f"{seat} received", hand_name(second, HAND - 1)
        elif kind == "top_cards":
            self.hand = f"{seat} saw", pile_name(second, HAND)

    def draw_track(self, picture: Picture, party: int, top: float) -> None:
        ink, theme, goal = self.inks[party], self.theme, _GOALS[party]
        picture.box(6, top, WIDTH - 12, 75, tint(ink), 7)
        name = theme(layout.ROLE_NAMES[party].title())
        picture.text(12, top + 11, name, 11, ink, "start", bold=True)
        if party == FASCIST:
            warning = theme(f"From {layout.HITLER_ZONE} on, Hitler wins as Chancellor")
            picture.text(WIDTH - 12, top + 11, warning, 9, ink, "end")
        pitch = (WIDTH - 18) / goal
        for slot in range(goal):
            x, y = 9 + (slot + 0.5) * pitch, top + 46
            if slot < self.tracks[party]:
                self._policy(picture, party, x, y, pitch - 3, 50)
                continue
            picture.box(x - pitch / 2 + 1.5, y - 25, pitch - 3, 50, PAPER, 4)
            lines = self._on_slot(party, slot + 1)
            for row, line in enumerate(lines):
                middle = y + 11 * row - 5.5 * (len(lines) - 1)
                picture.text(x, middle, line, 9, ink, bold=slot == goal - 1)

    def _on_slot(self, party: int, count: int) -> list[str]:
        if count == _GOALS[party]:
            return ["Win"]
        if party == LIBERAL:
            return []
        power = _POWERS[layout.power_for(len(self.people), count)]
        return self.theme(power).split() + ["and veto"] * (count == layout.VETO_ZONE)

    def _policy(
        self, picture: Picture, party: int, x: float, y: float, width: float, height: float
    ) -> None:
        left, top, rim = x - width / 2, y - height / 2, height / 12
        picture.box(left, top, width, height, self.inks[party], rim)
        picture.box(left + rim, top + rim, width - 2 * rim, height - 2 * rim, None, 2, PAPER, 0.8)
        picture.text(x, y, self.theme("FL"[party]), height * 0.45, PAPER, bold=True)

    def draw_tracker(self, picture: Picture, y: float) -> None:
        picture.text(12, y, "Tracker", 10, MUTED, "start")
        picture.line((66, y), (66 + 26 * layout.CHAOS_AT, y), stroke=RULE, weight=2)
        for step in range(layout.CHAOS_AT + 1):
            picture.counter(66 + 26 * step, y, step, step == self.tracker)
        picture.text(80 + 26 * layout.CHAOS_AT, y, self.theme("chaos"), 9, MUTED, "start")

    def draw_hand(self, picture: Picture, y: float) -> None:
        what, cards = self.hand
        left = WIDTH - 6 - 25 * len(cards)
        picture.text(left - 3, y, what, 10, TEXT, "end")
        for index, card in enumerate(cards):
            self._policy(picture, "FL".index(card), left + 25 * index + 13, y, 23, 31)
