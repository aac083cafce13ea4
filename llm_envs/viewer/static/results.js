// Results: ratings with their intervals, the bracket, and the tables that the terminal prints.
import {
  alsoRemember,
  capital,
  card,
  count,
  el,
  field,
  fill,
  gameTitle,
  heading,
  notices,
  route,
  scrolling,
  select,
  table,
  waiting,
} from "./dom.js";
import { positionsLink } from "./positions.js";
import { intervalBars, scorecardCharts, teamMatrix } from "./scores.js";
import { get } from "./server.js";

const CHARTED_TABLES = ["The bracket", "Score by task", "Team against team"];
const SUMMARY = { boards: 3, players: 5 };

const boardTitle = (sheet) =>
  [gameTitle(sheet.board.game), sheet.subtitle].filter(Boolean).join(" · ");

/** A dot for each rating, on a bar that spans its interval. */
function ratings(sheet, role = "", most = Infinity) {
  const { players } = sheet.board;
  const isSplit = players.some((player) => player.group > 1);
  const rows = players
    .map((player) => ({ player, ...(role ? player.by_role[role] : player.metrics.rating) }))
    .filter((row) => row.mean != null)
    .sort((a, b) => a.player.group - b.player.group || b.mean - a.mean)
    .slice(0, most);
  const barOf = intervalBars(rows);
  const whole = (value) => (value == null ? "?" : Math.round(value));
  return el(
    "ol.ratings",
    { "aria-label": "Ratings with 95% intervals" },
    rows.map(({ player, mean, low, high }) => {
      const remarks = [
        !sheet.own_play[player.name] && "(!) too many fallbacks",
        isSplit && `group ${player.group}`,
      ];
      return el(
        "li",
        el(
          "span.name",
          player.name,
          remarks.map((text) => text && el("small", text)),
        ),
        barOf({ mean, low, high }),
        el(
          "span.value",
          el(low == null ? "span.quiet" : "b", whole(mean)),
          " ",
          el(
            "span.quiet",
            low == null ? "too few games" : `${whole(low)}${low < 0 ? " to " : "–"}${whole(high)}`,
          ),
        ),
      );
    }),
  );
}

function ratingsByRole(sheet) {
  const roles = [
    ...new Set(sheet.board.players.flatMap((player) => Object.keys(player.by_role))),
  ].sort();
  const key = ["role", sheet.board.game, sheet.subtitle].filter(Boolean).join(" ");
  const chosen = roles.find((role) => role === route().params[key]) ?? "";
  const chart = el("div", ratings(sheet, chosen));
  const buttons = ["", ...roles].map((role) =>
    el(
      "button",
      {
        "aria-pressed": `${role === chosen}`,
        onclick({ target }) {
          for (const button of buttons) button.ariaPressed = `${button === target}`;
          fill(chart, ratings(sheet, role));
          alsoRemember({ [key]: role });
        },
      },
      role ? capital(role) : "Overall",
    ),
  );
  const choice =
    roles.length > 0 &&
    el("div.segments", { role: "group", "aria-label": "Rating by role" }, buttons);
  return [el("div.caption", el("h3", "Rating, with its 95% interval"), choice), chart];
}

function bracket({ board, entrants }) {
  const rounds = [...Map.groupBy(board.bracket, (tie) => tie.round)];
  const side = (tie, name) =>
    name == null
      ? el("div.quiet", "bye")
      : el(
          name === tie.winner ? "div.winner" : "div",
          el("span", name),
          name === tie.winner && el("span", { role: "img", "aria-label": "won" }, "✓"),
        );
  const result = (tie) =>
    tie.second &&
    el(
      "small",
      !tie.winner
        ? "undecided"
        : `${count(tie.games, "game")}, ${tie.lead ? `lead ${Math.abs(tie.lead).toFixed(2)} a game` : "level: the higher seed"}`,
    );
  const column = (title, ties) =>
    el(
      "div.round",
      el("h3", title),
      el(
        "ol",
        ties.map((tie) => el("li", el("div.tie", tie))),
      ),
    );
  const unplayed = Math.ceil(Math.log2(entrants)) - rounds.length;
  return scrolling(
    "Bracket",
    el(
      "div.bracket",
      rounds.map(([round, ties]) =>
        column(
          capital(round),
          ties.map((tie) => [side(tie, tie.first), side(tie, tie.second), result(tie)]),
        ),
      ),
      column("Champion", [
        board.champion
          ? el("div.winner", board.champion)
          : el("div.quiet", `${count(unplayed + 1, "round")} to go`),
      ]),
    ),
  );
}

function grid({ columns, rows, words }) {
  const cells = rows.map((row) =>
    row.map(([text, detail]) => [text, detail && el("small", detail)]),
  );
  const headings = columns.map((name) => name.charAt(0).toUpperCase() + name.slice(1));
  return el("div.grid", table(columns.join(", "), headings, cells, words));
}

export function sheetCard(sheet) {
  const hasBracket = sheet.board?.bracket?.length > 0;
  const isCharted = ({ caption }) => CHARTED_TABLES.includes(caption);
  const grids = sheet.grids.filter((each) => !isCharted(each));
  const title = sheet.scorecard ? "Scorecard" : sheet.title.replace(/^\w+/, gameTitle);
  return card(
    [title, sheet.subtitle && el("span.quiet", sheet.subtitle)],
    hasBracket && bracket(sheet),
    sheet.board?.metric === "rating" && sheet.board.players.length > 0 && ratingsByRole(sheet),
    sheet.scorecard && scorecardCharts(sheet.scorecard, sheet.grids.find(isCharted)),
    sheet.board?.teams && teamMatrix(sheet.board),
    grids.map(grid),
    sheet.positions &&
      el("p.aside", el("a.button", { href: positionsLink(sheet.positions) }, "See each position")),
    el(
      "ul.notes",
      sheet.notes.map((note) => el("li", note)),
    ),
  );
}

const unrated = () =>
  el("p.quiet", "No rated games yet. Run a tournament to fill the leaderboard.");

export function boardSummary(sheets) {
  if (!sheets.length) return unrated();
  const busiest = sheets.toSorted((a, b) => b.board.games - a.board.games).slice(0, SUMMARY.boards);
  return busiest.map((sheet) => [
    el("h3.board", boardTitle(sheet), el("span.quiet", count(sheet.board.games, "game"))),
    sheet.board.metric === "rating"
      ? ratings(sheet, "", SUMMARY.players)
      : grid({ ...sheet.grids[0], rows: sheet.grids[0].rows.slice(0, SUMMARY.players) }),
  ]);
}

export async function leaderboardPage(page, params, signal) {
  const title = (...actions) =>
    heading("Leaderboard", "Each game and set of options is rated apart.", ...actions);
  fill(page, title(), waiting("Rating the players…"));
  const { sheets, warnings } = await get("leaderboard", {}, signal);
  const [boards, games] = [el("div.page"), [...new Set(sheets.map((sheet) => sheet.board.game))]];
  function show(game) {
    alsoRemember({ game });
    const shown = sheets.filter((sheet) => !games.includes(game) || sheet.board.game === game);
    fill(boards, shown.length ? shown.map(sheetCard) : el("div.card", unrated()));
  }
  const choices = [["", "Every game"], ...games.map((game) => [game, gameTitle(game)])];
  const choice = games.length > 1 && field("Game", select(choices, params.game, show));
  fill(page, title(choice), notices(warnings), boards);
  show(params.game);
}
