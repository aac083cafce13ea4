"""Secret Hitler's two tracks, the election tracker, the cards in hand and the players."""

from llm_envs.core.drawing.inks import BLUE, MUTED, PAPER, PURPLE, RED, RULE, TEXT, tint
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.core.drawing.targets import rectangle
from llm_envs.games.secret_hitler import state
from llm_envs.games.secret_hitler.game import SecretHitler
from llm_envs.games.secret_hitler.position import SecretHitlerPosition
from llm_envs.games.secret_hitler.state import (
    FASCIST,
    HAND,
    LIBERAL,
    Phase,
    Power,
    hand_name,
    pile_name,
)
from llm_envs.games.secret_hitler.theme import THEMES
from llm_envs.games.social import render as social

_GOALS = (state.FASCIST_GOAL, state.LIBERAL_GOAL)
_POWERS = {
    Power.NONE: "",
    Power.PEEK: "Peek",
    Power.INVESTIGATION: "Investigate",
    Power.SPECIAL_ELECTION: "Special election",
    Power.EXECUTION: "Execute",
}
_TILES_AT = 232


def draw(game: SecretHitler, sight: Sight) -> Picture:
    position = SecretHitlerPosition.after(game.seats, sight.events)
    painter = _Painter(position, game.options.theme)
    theme, (fascist, liberal) = painter.theme, position.tracks
    people = [painter.portrait(seat) for seat in range(game.seats)]
    news = social.latest_news(game, sight)
    label = theme(
        f"Secret Hitler. Policies: {liberal} Liberal, {fascist} Fascist."
        f" Tracker: {position.tracker}."
    )
    height = _TILES_AT + social.tiles_height(game.seats) + social.NEWS_HEIGHT
    picture = Picture(height, f"{label}{social.described(people)} {' '.join(news)}")
    picture.heading(theme(f"Election {position.election + 1}"), f"Deck: {position.deck_size} cards")
    painter.draw_track(picture, LIBERAL, 30)
    painter.draw_track(picture, FASCIST, 110)
    painter.draw_tracker(picture, 209)
    painter.draw_hand(picture, 209)
    social.draw_tiles(picture, people, _TILES_AT, sight.reader, (theme("Nein"), theme("Ja")))
    social.draw_news(picture, news)
    return picture


class _Painter:
    """Draws the parts of a position in a theme's words and colours."""

    def __init__(self, position: SecretHitlerPosition, theme: str) -> None:
        self.position = position
        self.theme = THEMES[theme]
        self.inks = (RED if theme == "classic" else PURPLE), BLUE
        self._resting = "term limit" if theme == "classic" else "resting"

    def portrait(self, seat: int) -> social.Portrait:
        at, theme = self.position, self.theme
        person = social.Portrait(in_office=at.in_office, vote=social.vote_of(seat, at.ja, at.nein))
        if seat in at.roles:
            person.role = theme(state.ROLE_NAMES[at.roles[seat]].title())
            person.ink = self.inks[at.roles[seat] == LIBERAL]
        elif seat in at.parties:
            # The Fascist party includes Hitler.
            person.role = theme("Liberal" if at.parties[seat] == LIBERAL else "Fascist side")
            person.ink = self.inks[at.parties[seat]]
        elif at.not_hitler >> seat & 1:
            person.role = theme("not Hitler")
        if seat in (at.president, at.chancellor):
            person.office = theme("President" if seat == at.president else "Chancellor")
        if at.term_limited >> seat & 1:
            person.barred = self._resting
        if at.dead >> seat & 1:
            person.dead, person.note = True, theme("executed")
        elif claim := at.hand_claims.get(seat):
            cards = HAND if claim.topic == Phase.DRAW_CLAIM else HAND - 1
            person.note = social.quoted(theme(hand_name(claim.claimed, cards)))
        return person

    def draw_track(self, picture: Picture, party: int, top: float) -> None:
        ink, theme, goal = self.inks[party], self.theme, _GOALS[party]
        picture.box(6, top, WIDTH - 12, 75, tint(ink), 7)
        name = theme(state.ROLE_NAMES[party].title())
        picture.text(12, top + 11, name, 11, ink, "start", bold=True)
        if party == FASCIST:
            warning = theme(f"From {state.HITLER_ZONE} on, Hitler wins as Chancellor")
            picture.text(WIDTH - 12, top + 11, warning, 9, ink, "end")
        pitch = (WIDTH - 18) / goal
        for slot in range(goal):
            x, y = 9 + (slot + 0.5) * pitch, top + 46
            if slot < self.position.tracks[party]:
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
        lines = self.theme(_POWERS[state.power_for(self.position.players, count)]).split()
        return [*lines, "and veto"] if count == state.VETO_ZONE else lines

    def _policy(
        self, picture: Picture, party: int, x: float, y: float, width: float, height: float
    ) -> None:
        left, top, rim = x - width / 2, y - height / 2, height / 12
        picture.box(left, top, width, height, self.inks[party], rim)
        picture.box(left + rim, top + rim, width - 2 * rim, height - 2 * rim, None, 2, PAPER, 0.8)
        picture.text(x, y, self.theme("FL"[party]), height * 0.45, PAPER, bold=True)

    def draw_tracker(self, picture: Picture, y: float) -> None:
        picture.text(12, y, "Tracker", 10, MUTED, "start")
        picture.line((66, y), (66 + 26 * state.CHAOS_AT, y), stroke=RULE, weight=2)
        for step in range(state.CHAOS_AT + 1):
            picture.counter(66 + 26 * step, y, step, step == self.position.tracker)
        picture.text(80 + 26 * state.CHAOS_AT, y, self.theme("chaos"), 9, MUTED, "start")

    def draw_hand(self, picture: Picture, y: float) -> None:
        if not (event := self.position.cards_seen):
            return
        match event.data:
            case state.HandDrawn(hand=hand):
                verb, cards = "drew", hand_name(hand, HAND)
            case state.HandReceived(hand=hand):
                verb, cards = "received", hand_name(hand, HAND - 1)
            case state.TopCards(pile=pile):
                verb, cards = "saw", pile_name(pile, HAND)
        left = WIDTH - 6 - 25 * len(cards)
        picture.text(left - 3, y, f"{event.seat} {verb}", 10, TEXT, "end")
        for index, card in enumerate(cards):
            party, x = "FL".index(card), left + 25 * index + 13
            self._policy(picture, party, x, y, 23, 31)
            name = state.ROLE_NAMES[party]
            moves = (self.theme(f"{verb} {name}") for verb in ("discard", "enact"))
            picture.target(self.theme(f"{name} card"), rectangle(x - 12, y - 16, 24, 32), *moves)
