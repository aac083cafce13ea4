"""Avalon's five quests, the track of proposals and the players."""

from llm_envs.core.drawing.inks import AMBER, BLUE, MUTED, PANEL, PAPER, PURPLE, RED, RULE, TEXT
from llm_envs.core.drawing.picture import Picture, Sight
from llm_envs.core.drawing.shapes import WIDTH
from llm_envs.games.avalon.game import Avalon
from llm_envs.games.avalon.position import AvalonPosition, Quest
from llm_envs.games.avalon.state import ASSASSIN, ATTEMPTS, QUESTS, ROLE_NAMES, QuestTerms
from llm_envs.games.social import render as social
from llm_envs.games.social.phrases import counted, seat_list
from llm_envs.games.social.table import NONE

_TILES_AT = 166


def draw(game: Avalon, sight: Sight) -> Picture:
    position = AvalonPosition.after(game.seats, sight.events)
    people = [_portrait(position, seat) for seat in range(game.seats)]
    score = f"{position.succeeded} succeeded, {position.failed} failed"
    news = social.latest_news(game, sight, QuestTerms)
    label = f"Avalon. Quests: {score}.{social.described(people)} {' '.join(news)}"
    picture = Picture(_TILES_AT + social.tiles_height(game.seats) + social.NEWS_HEIGHT, label)
    picture.heading(f"Quest {position.quest + 1}", score)
    for number, quest in enumerate(position.quests):
        x = WIDTH / 2 + (number - QUESTS // 2) * 69
        _draw_quest(picture, quest, x, 62, number == position.quest)
    picture.text(108, 144, "Proposal", 10, MUTED, "end")
    picture.line((128, 144), (128 + 26 * (ATTEMPTS - 1), 144), stroke=RULE, weight=2)
    for attempt in range(ATTEMPTS):
        picture.counter(128 + 26 * attempt, 144, attempt + 1, attempt == position.rejections)
    picture.text(120 + 26 * ATTEMPTS, 144, "last chance", 9, MUTED, "start")
    social.draw_tiles(picture, people, _TILES_AT, sight.reader, ("Reject", "Approve"))
    social.draw_news(picture, news)
    return picture


def _draw_quest(picture: Picture, quest: Quest, x: float, y: float, is_current: bool) -> None:
    terms, result = quest.terms, quest.result
    if result is None:
        picture.disc(x, y, 27, PANEL, AMBER if is_current else RULE, 3 if is_current else 1)
        picture.text(x, y - 5, terms.team_size, 21, bold=True)
        picture.text(x, y + 13, "players", 9, MUTED)
        note = f"{terms.fails_needed} Fails to fail" if terms.fails_needed > 1 else ""
    else:
        picture.disc(x, y, 28, RED if result.failed else BLUE)
        if result.failed:
            picture.cross(x, y, 9, PAPER, 4)
        else:
            picture.tick(x, y, 12, PAPER, 4)
        note = counted(result.fails, "Fail")
    lines = [(seat_list(quest.team), TEXT), (note, MUTED)] if quest.team else [(note, MUTED)]
    for row, (line, ink) in enumerate(lines):
        picture.text(x, y + 40 + 13 * row, line, 10, ink, bold=ink == TEXT, room=68)


def _portrait(at: AvalonPosition, seat: int) -> social.Portrait:
    person = social.Portrait(vote=social.vote_of(seat, at.approvers, at.rejecters))
    if seat in at.roles:
        role = at.roles[seat]
        person.role, person.ink = ROLE_NAMES[role].title(), RED if role >= ASSASSIN else BLUE
    elif at.seen_merlin >> seat & 1:
        is_sure = at.seen_merlin == 1 << seat
        person.role, person.ink = ("Merlin", BLUE) if is_sure else ("Merlin?", PURPLE)
    elif at.seen_evil >> seat & 1 or seat == at.assassin:
        person.role, person.ink = "Evil", RED
    if at.assassin == NONE:
        person.office = "Leader" if seat == at.leader else ""
        person.chosen = bool(at.quests[at.quest].team >> seat & 1)
    elif seat == at.assassin:
        person.office = "Assassin"
    if seat == at.assassinated:
        person.dead, person.note = True, "named"
    elif seat in at.cards:
        person.note = "gave Fail" if at.cards[seat].is_fail else "gave Success"
    elif seat in at.role_claims:
        person.note = social.quoted(ROLE_NAMES[at.role_claims[seat]].title())
    return person
