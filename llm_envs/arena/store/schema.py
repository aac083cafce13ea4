"""The stored rows, and the views that users query. docs/store.md describes both."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from llm_envs.llm import Completion

GAMES = {
    "number": "INTEGER",
    "section": "INTEGER",
    "deal": "INTEGER",
    "stage": "VARCHAR",
    "seed": "UBIGINT",
    "setup": "VARCHAR",
    "subject": "INTEGER",
    "players": "VARCHAR[]",
    "parts": "VARCHAR[][]",
    "rewards": "DOUBLE[]",
    "adjusted": "DOUBLE[]",
    "truncated": "BOOLEAN",
    "actions": "INTEGER[]",
    "details": 'STRUCT(move INTEGER, amount BIGINT, say VARCHAR, "then" INTEGER[],'
    " amounts BIGINT[])[]",
    "measures": 'STRUCT(seat INTEGER, "values" MAP(VARCHAR, DOUBLE[]))[]',
    # Only format 1 has a step's regret. Since then it is among the grades.
    "steps": "STRUCT(seat INTEGER, name VARCHAR, decision INTEGER, reasoning VARCHAR,"
    " notes VARCHAR, rejections STRUCT(fault VARCHAR, problem VARCHAR)[], fault VARCHAR,"
    " regret DOUBLE, attempts INTEGER[], played_attempt INTEGER)[]",
    "grades": "STRUCT(move INTEGER, seat INTEGER, regret DOUBLE, best VARCHAR)[]",
    # Only a row that is no game, but an answer to a graded position, has this.
    "question": "STRUCT(kind VARCHAR, role VARCHAR)",
    "suspicions": "STRUCT(round INTEGER, holder INTEGER, source VARCHAR, chances DOUBLE[])[]",
    "events": "STRUCT(moves_before INTEGER, kind VARCHAR, audience INTEGER, seat INTEGER,"
    " text VARCHAR)[]",
    "finished_at": "DOUBLE",
}
CALLS = {
    "number": "INTEGER",
    "section": "INTEGER",
    "seat": "INTEGER",
    "decision": "INTEGER",
    "attempt": "INTEGER",
    "player": "VARCHAR",
    "messages": "STRUCT(role VARCHAR, content VARCHAR)[]",
    "text": "VARCHAR",
    "ending": "VARCHAR",
    "reasoning": "VARCHAR",
    "model": "VARCHAR",
    "input_tokens": "BIGINT",
    "output_tokens": "BIGINT",
    "cached_tokens": "BIGINT",
    "cost": "DOUBLE",
    "seconds": "DOUBLE",
    "constrained": "BOOLEAN",
    "budgeted": "DOUBLE",
    "discarded": "BOOLEAN",
    "reasoning_tokens": "BIGINT",
    "cache_write_tokens": "BIGINT",
    "service_tier": "VARCHAR",
    "host": "VARCHAR",
    "error": "VARCHAR",
    "max_tokens": "BIGINT",
    "finished_at": "DOUBLE",
}
ROWS = {"games": GAMES, "calls": CALLS}
IS_WHOLE = {
    "games": "number >= 0 AND section >= 0 AND deal >= 0 AND seed >= 0 AND measures IS NOT NULL"
    " AND list_count(actions) = len(actions) AND list_count(players) = len(players)"
    " AND list_count(rewards) = len(players) AND list_count(parts) = len(players)",
    "calls": "number IS NOT NULL AND section >= 0 AND player IS NOT NULL AND messages IS NOT NULL",
}
"""What every undamaged row satisfies. DuckDB reads a value of the wrong type as NULL."""

# Filled from each run's plan and state.
TABLES = """
CREATE TABLE runs (
    run VARCHAR, kind VARCHAR, game VARCHAR, status VARCHAR, started_at TIMESTAMP, games BIGINT,
    planned_games BIGINT, cost DOUBLE, budget DOUBLE, seed UBIGINT, players VARCHAR[], plan JSON
);
CREATE TABLE sections (
    run VARCHAR, section INTEGER, task VARCHAR, game VARCHAR, rules INTEGER, options JSON
);
CREATE TABLE players (
    run VARCHAR, section INTEGER, player VARCHAR, is_model BOOLEAN, provider VARCHAR,
    model VARCHAR, personality VARCHAR, settings JSON, prompt_version VARCHAR, version VARCHAR,
    address VARCHAR
);
"""

VIEWS = """
CREATE MACRO as_time(seconds) AS make_timestamp((seconds * 1e6)::BIGINT);

CREATE VIEW games AS
SELECT run || '.' || number AS game_id, run, section, task, game, options, rules, number, deal,
    stage, seed, players, rewards, len(actions) AS moves, actions,
    coalesce(truncated, false) AS truncated, counted,
    as_time(finished_at) AS finished_at
FROM stored_games JOIN sections USING (run, section) WHERE question IS NULL;

CREATE VIEW answers AS
SELECT run || '.' || number AS game_id, run, section, game, deal AS position, question.kind,
    question.role, players[1] AS player, steps[1].name AS move, grades[1].best AS best_move,
    rewards[1] AS reward, grades[1].regret AS regret, steps[1].fault AS fault,
    as_time(finished_at) AS finished_at
FROM stored_games JOIN sections USING (run, section) WHERE question IS NOT NULL;

CREATE VIEW seats AS
SELECT run || '.' || number AS game_id, run, section, game, number, deal, seed, seat, player,
    part[1] AS side, part[2] AS role, reward, coalesce(seat = subject, false) AS evaluated,
    adjusted_reward, counted
FROM (
    SELECT run, section, number, deal, seed, subject, counted,
        unnest(range(len(players))) AS seat,
        unnest(players) AS player, unnest(parts) AS part, unnest(rewards) AS reward,
        unnest(adjusted) AS adjusted_reward
    FROM stored_games WHERE question IS NULL
) JOIN sections USING (run, section);

CREATE VIEW measures AS
SELECT run || '.' || number AS game_id, run, section, game, deal, seat, player,
    entry.key AS metric, entry.value[1] AS total, entry.value[2] AS count,
    entry.value[1] / nullif(entry.value[2], 0) AS value, counted
FROM (
    SELECT run, section, number, deal, counted, judged.seat, players[judged.seat + 1] AS player,
        unnest(map_entries(judged."values")) AS entry
    FROM (SELECT *, unnest(measures) AS judged FROM stored_games)
) JOIN sections USING (run, section);

CREATE VIEW moves AS
SELECT run || '.' || number AS game_id, run, section, move,
    coalesce(step.seat, grade.seat) AS seat,
    players[coalesce(step.seat, grade.seat) + 1] AS player, action, step.name, detail.amount,
    nullif(detail.amounts, []) AS amounts,
    nullif(detail.say, '') AS say, step.decision, step.reasoning, step.notes,
    step.rejections, step.fault, coalesce(grade.regret, step.regret) AS regret,
    grade.best AS best_move,
    CASE WHEN step.decision IS NOT NULL THEN coalesce(step.attempts[1], 0) END AS first_attempt,
    CASE WHEN step.fault IS NULL THEN coalesce(step.played_attempt, len(step.rejections)) END
        AS played_attempt
FROM (
    SELECT run, section, number, players, unnest(range(len(actions))) AS move,
        unnest(actions) AS action, unnest(steps) AS step
    FROM stored_games
) LEFT JOIN (
    SELECT run, number, detail.move, detail
    FROM (SELECT run, number, unnest(details) AS detail FROM stored_games)
) USING (run, number, move) LEFT JOIN (
    SELECT run, number, grade.move, grade
    FROM (SELECT run, number, unnest(grades) AS grade FROM stored_games)
) USING (run, number, move);

CREATE VIEW events AS
SELECT run || '.' || number AS game_id, run, event, told.moves_before, told.kind, told.seat,
    told.audience = -1 AS public,
    list_filter(range(seats), lambda reader: (told.audience & (1 << reader)) != 0) AS seen_by,
    told.text
FROM (
    SELECT run, number, len(players) AS seats, unnest(range(len(events))) AS event,
        unnest(events) AS told
    FROM stored_games
);

CREATE VIEW suspicions AS
SELECT run || '.' || number AS game_id, run, section, round, source, holder,
    players[holder + 1] AS holder_player, seat, players[seat + 1] AS player,
    parts[seat + 1][1] AS side, parts[seat + 1][2] AS role, probability, counted
FROM (
    SELECT run, section, number, players, parts, counted, held.round, held.source, held.holder,
        unnest(range(len(players))) AS seat, unnest(held.chances) AS probability
    FROM (SELECT *, unnest(suspicions) AS held FROM stored_games)
) WHERE probability IS NOT NULL;

CREATE VIEW calls AS
SELECT run || '.' || nullif(number, -1) AS game_id, run, section, game, seat, decision, attempt,
    player, provider, players.model, address, stored_calls.model AS served_model, messages,
    text AS reply, reasoning, ending, constrained AS with_schema, input_tokens,
    cached_tokens, cache_write_tokens, output_tokens, reasoning_tokens, max_tokens, cost, seconds,
    nullif(service_tier, '') AS service_tier, nullif(host, '') AS host,
    nullif(error, '') AS error, prompt_version, discarded,
    as_time(finished_at) AS finished_at
FROM stored_calls JOIN players USING (run, section, player) JOIN sections USING (run, section);

CREATE VIEW player_stats AS
WITH results AS (
    SELECT run, section, player, count(DISTINCT number) AS games, count(*) AS seats,
        count(*) FILTER (reward > 0) AS wins, count(*) FILTER (reward < 0) AS losses,
        sum(reward) AS reward
    FROM seats WHERE counted GROUP BY ALL
), fallbacks AS (
    SELECT run, section, player, sum(total) AS fallbacks, sum(count) AS decisions
    FROM measures WHERE metric = 'fallback_rate' AND counted GROUP BY ALL
)
SELECT game, options, rules, player, version, sum(games)::BIGINT AS games,
    sum(seats)::BIGINT AS seats, sum(wins)::BIGINT AS wins, sum(losses)::BIGINT AS losses,
    sum(wins) / sum(seats) AS win_rate, sum(reward) / sum(seats) AS mean_reward,
    coalesce(sum(fallbacks) / sum(decisions), 0) AS fallback_rate
FROM results JOIN sections USING (run, section) JOIN players USING (run, section, player)
LEFT JOIN fallbacks USING (run, section, player)
GROUP BY ALL ORDER BY game, options, mean_reward DESC;

CREATE VIEW model_metrics AS
SELECT player, provider, model, count(*) AS calls, count(*) FILTER (attempt > 0) AS repeats,
    sum(input_tokens)::BIGINT AS input_tokens, sum(output_tokens)::BIGINT AS output_tokens,
    sum(reasoning_tokens)::BIGINT AS reasoning_tokens,
    sum(cost) AS cost, count(*) - count(cost) AS unpriced_calls, avg(seconds) AS mean_seconds,
    quantile_cont(seconds, 0.95) AS p95_seconds
FROM calls GROUP BY ALL ORDER BY player;

CREATE VIEW recent_games AS
SELECT game_id, game, players, rewards, moves, finished_at
FROM games ORDER BY finished_at DESC, number DESC LIMIT 100;
"""
PUBLIC = [
    "runs",
    "sections",
    "players",
    "games",
    "answers",
    "seats",
    "measures",
    "moves",
    "events",
    "suspicions",
    "calls",
    "player_stats",
    "model_metrics",
    "recent_games",
]


def stored_completion(row: Mapping[str, Any]) -> Completion:
    stored = {field.name: row.get(field.name) for field in fields(Completion)}
    # Rows from earlier releases lack the newer columns.
    known: dict[str, Any] = {name: value for name, value in stored.items() if value is not None}
    return Completion(**known)
