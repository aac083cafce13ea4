// Scores as charts: bars for intervals, a study's scorecard, and the matrix of team against team.
import { capital, count, el, query, scrolling } from "./dom.js";
import { positionsLink } from "./positions.js";
import { percent } from "./timeline.js";

/** A function that draws an estimate as a dot on its interval, on one scale for all of these. */
export function intervalBars(estimates, ...landmarks) {
  const ends = estimates.flatMap(({ mean, low, high }) => [low ?? mean, high ?? mean]);
  const [least, most] = [Math.min(...ends, ...landmarks), Math.max(...ends, ...landmarks)];
  const at = (value) => `${most > least ? (100 * (value - least)) / (most - least) : 50}%`;
  return ({ mean, low, high }) => {
    const style = { "--low": at(low ?? mean), "--mean": at(mean), "--high": at(high ?? mean) };
    const marks = landmarks.map((value) => el("i", { style: { left: at(value) } }));
    return el("span.interval", { style, "aria-hidden": "true" }, marks);
  };
}

const range = ({ low, high }, format) =>
  low == null || high == null ? "too few to tell" : `${format(low)} to ${format(high)}`;

/** `level` runs from -1, which is red, through 0, which is plain, to 1, which is blue. */
function shadedCell(level, ...content) {
  const shade = level < 0 ? "var(--bad)" : "var(--accent)";
  const style = { "--level": Math.min(1, Math.abs(level)), "--shade": shade };
  return el("td.shaded", { style }, content);
}

const shadedTable = (label, corner, columns, rows) =>
  scrolling(
    label,
    el(
      "table.matrix.scores",
      el(
        "thead",
        el(
          "tr",
          [corner, ...columns].map((name) => el("th", { scope: "col" }, name)),
        ),
      ),
      el(
        "tbody",
        rows.map(([name, ...cells]) => el("tr", el("th", { scope: "row" }, name), cells)),
      ),
    ),
  );

function meanScores(players) {
  const format = (score) => score.toFixed(2).replace("-", "−");
  const barOf = intervalBars(
    players.map(({ score }) => score),
    0,
    1,
  );
  const row = ({ name, own_play, score }) =>
    el(
      "li",
      el("span.name", name, !own_play && el("small", "(!) too many fallbacks")),
      barOf(score),
      el("span.value", el("b", format(score.mean)), " ", el("span.quiet", range(score, format))),
    );
  return [
    el("h3.board", "Mean score", el("span.quiet", "with its 95% interval; the ticks are 0 and 1")),
    el("ol.ratings", { "aria-label": "Mean scores" }, players.map(row)),
  ];
}

/** `byTask` is the report's table of the same scores, whose words the cells keep. */
export function scorecardCharts({ run, players, tasks }, byTask) {
  if (!byTask) return null;
  const rows = tasks.map((task, index) => {
    const [[, size], ...cells] = byTask.rows[index];
    const href = task.has_positions
      ? positionsLink({ run, task: task.name })
      : `#/games${query({ run, game: task.game })}`;
    return [
      [el("a", { href }, task.name), el("small", size)],
      ...cells.map(([text, detail], column) =>
        shadedCell(task.scores[column]?.mean ?? 0, el("b", text), detail && el("small", detail)),
      ),
    ];
  });
  return [
    players.every(({ score }) => score) && meanScores(players),
    el("h3.board", "Score by task"),
    shadedTable("Score by task", "Task", byTask.columns.slice(1), rows),
  ];
}

export function teamMatrix({ players, teams: { minority, majority, matrix } }) {
  const ranked = players.map(({ name }) => name);
  const [hiders, seekers] = ["minority", "majority"].map((side) =>
    ranked.filter((name) => matrix.some((match) => match[side] === name)),
  );
  function cell(hider, seeker) {
    const match = matrix.find((each) => each.minority === hider && each.majority === seeker);
    if (!match) return el("td.quiet", "not played");
    const { win_rate: rate, games } = match;
    const details = [range(rate, percent), count(games, "game")].map((text) => el("small", text));
    return shadedCell(2 * rate.mean - 1, el("b", percent(rate.mean)), details);
  }
  const rows = hiders.map((hider) => [hider, ...seekers.map((seeker) => cell(hider, seeker))]);
  const meaning = `how often each row wins as ${capital(minority)}, against each column as ${capital(majority)}`;
  return [
    el("h3.board", "Team against team", el("span.quiet", meaning)),
    shadedTable("Team against team", `As ${capital(minority)}`, seekers, rows),
  ];
}
