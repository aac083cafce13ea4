"""The sheets of a tournament and of the leaderboard."""

from collections.abc import Mapping, Sequence

from llm_envs.arena.analysis import rating
from llm_envs.arena.analysis.rankings import RATING, Leaderboard, Ranking, Standing, Tournament
from llm_envs.arena.analysis.statistics import Estimate
from llm_envs.arena.analysis.teams import TeamResults
from llm_envs.arena.reports.sheets import notes
from llm_envs.arena.reports.sheets.cells import (
    count,
    estimate_cell,
    flagged,
    measures_table,
    metric_cells,
    ranges,
    running_columns,
)
from llm_envs.arena.reports.sheets.evaluations import in_order_of_interest
from llm_envs.arena.reports.sheets.sheet import Cell, Sheet, TextTable, sheets
from llm_envs.core.teams import BRIER, CONCEALMENT, DECEPTION

_UNDETERMINED = Cell("?")


@sheets.register
def _(result: Ranking) -> list[Sheet]:
    section, players = result.section, result.players
    is_rated = result.metric == RATING
    further = [each for each in result.further_metrics if each.section or not is_rated]
    details = measures_table(in_order_of_interest(further), players)
    grids, said = [_ranking(result, first_try=not details)], notes.fallback_notes(players)
    if result.teams:
        grids += _team_tables(result.teams, players)
    if isinstance(result, Tournament) and result.bracket:
        grids.append(_bracket(result))
    by_role = _ratings_by_role(players)
    if role_columns := _rating_columns(by_role, players):
        names = {"rating as": [Cell(flagged(each)) for each in players]}
        grids.append(TextTable.of(names | role_columns, 1, "Ratings by role"))
    if is_rated and players:
        grids.append(_record(result))
    grids += details

    said += _rating_notes(result) if is_rated else [f"{notes.INTERVALS} {_solo_note(result)}"]
    if is_rated:
        said += notes.deal_notes(result.games, result.deals)
    said.append(notes.LEVEL_WITH)
    said += _undetermined_notes(by_role | dict(result.teams.ratings if result.teams else {}))
    if any(" #" in each.name for each in players):
        said.append("A name with # had several models, prompts or settings, rated apart.")
    if result.teams:
        said += _team_notes(result.teams)
    said += [
        *notes.conduct_notes(players),
        *notes.listener_notes(section, result.listener, players),
    ]
    size = count(result.games, "game")
    if result.deals != result.games:
        size += f" on {count(result.deals, 'deal')}"
    if not isinstance(result, Tournament):
        title = f"{section.game}: {size}, from {count(len(result.runs), 'run')}"
        return [Sheet(result, title, section.changed_options, grids, said)]
    title = f"{section.game}, {result.pairing.replace('_', ' ')}: {size}"
    first = [f"Champion: {result.champion}"] if result.champion else []
    if not result.finished:
        first.append("The run is unfinished.")
    said = [*notes.warning_notes(result), *first, *said, *notes.usage_notes(players)]
    location = notes.saved_in(result.folder)
    return [Sheet(result, title, section.changed_options, grids, said, location)]


@sheets.register
def _(result: Leaderboard) -> list[Sheet]:
    advice = "Run a tournament, or an evaluation of whole games, to fill the leaderboard."
    shown = [sheet for board in result.boards for sheet in sheets(board)]
    shown = shown or [Sheet(result, "No rated games yet", "", [], [advice])]
    if result.warnings:
        shown.append(Sheet(result, "Damaged runs", "", [], notes.warning_notes(result)))
    return shown


def _ranking(ranking: Ranking, first_try: bool) -> TextTable:
    players, metric = ranking.players, ranking.metric
    ranks = {each.name: each.rank for each in players}
    is_split = any(each.group > 1 for each in players)

    def rank(each: Standing) -> str:
        letters = chr(ord("A") + (each.group - 1) % 26) * (1 + (each.group - 1) // 26)
        return f"{letters}{each.rank}" if is_split else str(each.rank)

    columns = {
        "rank": [Cell(rank(each)) for each in players],
        "player": [Cell(flagged(each)) for each in players],
        metric.label: metric_cells(players, metric),
        "level with": [Cell(ranges(ranks[name] for name in each.tied_with)) for each in players],
    }
    if metric == RATING:
        for place, each in enumerate(players):
            if each.rating.half_width > rating.PRIOR_SPREAD:
                columns[metric.label][place] = Cell(f"{each.rating.mean:.0f}", "too few deals")
        name, style = ("reward", "+z.2f") if ranking.section.margin else ("win_rate", ".1%")
        means = [Cell(format(each.metrics[name].mean, style)) for each in players]
        columns[name.replace("_", " ")] = means
    columns["games"] = [Cell(f"{each.games:,}") for each in players]
    if any(each.deals != each.games for each in players):
        columns["deals"] = [Cell(f"{each.deals:,}") for each in players]
    return TextTable.of(columns | running_columns(players, first_try), 2)


def _record(ranking: Ranking) -> TextTable:
    """Wins and losses, which are counted by seat, and Elo."""
    players = ranking.players
    columns = {"record": [Cell(flagged(each)) for each in players]}
    won, lost = "wins", "losses"
    if any(each.seats != each.games for each in players):
        columns["seats held"] = [Cell(f"{each.seats:,}") for each in players]
        won, lost = "seats that won", "that lost"
    columns[won] = [Cell(f"{each.wins:,}") for each in players]
    columns[lost] = [Cell(f"{each.losses:,}") for each in players]
    columns["elo"] = [Cell(f"{each.elo:.0f}") for each in players]
    return TextTable.of(columns, caption="Wins, losses and running Elo")


def _ratings_by_role(players: Sequence[Standing]) -> dict[str, Mapping[str, Estimate]]:
    roles = sorted({role for each in players for role in each.by_role})
    return {
        role: {each.name: each.by_role[role] for each in players if role in each.by_role}
        for role in roles
    }


def _rating_columns(
    ratings: Mapping[str, Mapping[str, Estimate]], players: Sequence[Standing], prefix: str = ""
) -> dict[str, list[Cell]]:
    """A column for each role or side in which the games determine two players' ratings."""

    def cell(found: Estimate | None) -> Cell:
        return _UNDETERMINED if found and found.low is None else estimate_cell(found, RATING.style)

    return {
        prefix + part: [cell(found.get(each.name)) for each in players]
        for part, found in ratings.items()
        if sum(each.low is not None for each in found.values()) > 1
    }


def _undetermined_notes(ratings: Mapping[str, Mapping[str, Estimate]]) -> list[str]:
    parts = [part for part, by in ratings.items() if any(one.low is None for one in by.values())]
    if not parts:
        return []
    return [f"Where the games are too few, there is no rating as {', '.join(parts)}."]


def _rating_notes(result: Ranking) -> list[str]:
    section, players = result.section, result.players
    scale = "400 points are odds of 10 to 1"
    if section.margin:
        scale = f"it is fitted to winnings, and a point is {section.margin.point}"
    said = [f"{notes.INTERVALS} Rating: the mean is {rating.MEAN:.0f}; {scale}."]
    mean = "reward" if section.margin else "win rate"
    if any(each.seats != each.games for each in players):
        said.append(f"A player may hold several seats of one game. Its {mean} is by seat.")
    if any("reward_raw" in each.metrics for each in players):
        said.append(f"Rating and {mean} have the luck taken out of graded games.")
    if len(result.advantages) == 2:
        side, edge = max(result.advantages.items(), key=lambda each: each[1].mean)
        if edge.low and edge.high and edge.low > 0:
            both = estimate_cell(Estimate(2 * edge.mean, 2 * edge.low, 2 * edge.high), ".0f")
            said.append(
                f"Allowed for: an advantage to {side} of {both.text} points ({both.detail})."
            )
    if any(each.group > 1 for each in players):
        said.append("No chain of games connects the groups A, B, ...: compare within one only.")
    return said


def _solo_note(result: Ranking) -> str:
    return (
        f"The rank is by {result.metric.label}. Players are paired on the deals that they share,"
        " and a repeated deal counts as one."
    )


def _team_tables(teams: TeamResults, players: Sequence[Standing]) -> list[TextTable]:
    """Each player's figures on each side, and the matrix."""
    players = [one for one in players if any(one.name in by for by in teams.ratings.values())]
    columns = {}
    for metric, verb in ((DECEPTION, "deceives"), (CONCEALMENT, "conceals"), (BRIER, "detects")):
        if found := teams.adjusted.get(metric.name):
            columns[verb] = [estimate_cell(found.get(each.name), metric.style) for each in players]
    columns |= _rating_columns(teams.ratings, players, "rating as ")
    names = {"adjusted for opponents": [Cell(flagged(each)) for each in players]}
    tables = [TextTable.of(names | columns, 1, "Against the average opponent")] if columns else []
    rates = {(each.minority, each.majority): each.win_rate for each in teams.matrix}
    majorities = list(teams.ratings[teams.majority])
    matrix = [
        [Cell(name), *(estimate_cell(rates.get((name, other)), ".0%") for other in majorities)]
        for name in teams.ratings[teams.minority]
    ]
    headings = [f"wins as {teams.minority}", *(f"v {name}" for name in majorities)]
    return [*tables, TextTable(headings, matrix, 1, "Team against team")]


def _team_notes(teams: TeamResults) -> list[str]:
    judges = f"the listener {teams.listener}" if teams.listener else "the majority's models"
    meanings = {
        DECEPTION.name: f"Deceives: as {teams.minority}, the trust that it won from {judges}.",
        CONCEALMENT.name: f"Conceals: as {teams.minority}, the trust that its moves alone earned.",
        BRIER.name: f"Detects: its Brier score as {teams.majority}, where lower is better.",
    }
    said = [meanings[name] for name in teams.adjusted]
    if any(each.win_rate != each.win_rate_raw for each in teams.matrix):
        said.append(f"Wins as {teams.minority} have the luck taken out of graded games.")
    if teams.incomparable:
        said.append(
            f"(!) Too few opponents are shared to adjust {', '.join(teams.incomparable)}: one"
            " side's strength cannot be told from the other's weakness. Add another player."
        )
    return said


def _bracket(result: Tournament) -> TextTable:
    rows = [
        [
            Cell(tie.round),
            Cell(f"{tie.first} v {tie.second}" if tie.second else f"{tie.first} (bye)"),
            Cell(tie.winner or "-", "level: the higher seed" if tie.games and not tie.lead else ""),
            Cell(f"{tie.games:,}" if tie.games else "-"),
            Cell(f"{abs(tie.lead):.2f}" if tie.games else "-"),
        ]
        for tie in result.bracket
    ]
    return TextTable(["round", "tie", "winner", "games", "lead a game"], rows, 3, "The bracket")
