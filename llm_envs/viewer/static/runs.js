// The dashboard, and one run.
import {
  alsoRemember,
  badge,
  capital,
  card,
  count,
  dollars,
  el,
  fill,
  gameTitle,
  heading,
  notices,
  number,
  problem,
  query,
  route,
  sleep,
  sum,
  table,
  waiting,
  when,
} from "./dom.js";
import { gameLink, gamesTable } from "./games.js";
import { boardSummary, sheetCard } from "./results.js";
import { get, watch } from "./server.js";
import { copyButton } from "./sharing.js";

const LONGEST_REST_MS = 60_000;
const RUNS_SHOWN = 8;
const KINDS = {
  eval: "evaluation",
  play: "single game",
  mixed: "mixed tables",
};
const TONES = { running: "accent", stopped: "warn", finished: "good" };

const runTitle = (run) => (run.kind === "suite" ? "Study" : gameTitle(run.games_played[0]));
const runKind = ({ kind, games_played }) =>
  kind === "suite" ? count(games_played.length, "game") : (KINDS[kind] ?? kind.replace("_", " "));
const status = (run) => badge(capital(run.status), TONES[run.status]);

function progress(run) {
  const share = el("progress", {
    value: run.games,
    max: run.planned_games || 1,
    "aria-label": "Games played",
  });
  if (run.status === "finished") return count(run.games, run.counting);
  if (run.kind === "play") return run.status === "running" ? "in play" : "unfinished";
  const planned = count(run.planned_games, run.counting);
  return el("div.progress", `${number(run.games)} of ${planned}`, share);
}

function spend(run) {
  if (!run.has_models) return el("span.quiet", "free");
  const spent = run.cost == null && run.status === "running" ? "pending" : dollars(run.cost);
  return [spent, run.budget != null && el("small", `of ${dollars(run.budget)}`)];
}

function names(players) {
  if (players.length <= 5) return players.join(", ");
  return `${players.slice(0, 4).join(", ")} and ${players.length - 4} more`;
}

function runRow(run, live) {
  const game = `${run.run}.0`;
  const opensGame = run.has_moves || live.includes(game);
  const href = opensGame ? gameLink(game) : `#/runs/${encodeURIComponent(run.run)}`;
  return [
    [
      el("a.strong", { href }, runTitle(run)),
      el("small", [runKind(run), run.options].filter(Boolean).join(" · ")),
    ],
    names(run.players),
    when(run.started_at),
    status(run),
    progress(run),
    spend(run),
  ];
}

const tile = (label, value) => el("div.tile", el("dt", label), el("dd", value));

/** Fills `node` apart from the rest of the page, and again when `key` changes, one load at a time. */
function loader(node, path, values, signal, draw) {
  let loaded, wanted, busy;
  return async (key) => {
    wanted = key;
    while (!busy && loaded !== wanted && !signal.aborted) {
      [busy, loaded] = [true, wanted];
      const started = performance.now();
      fill(node, await get(path, values, signal).then(draw, problem));
      // A running tournament must not lose its processor to its own leaderboard.
      await sleep(Math.min(10 * (performance.now() - started), LONGEST_REST_MS));
      busy = false;
    }
  };
}

export async function runsPage(page, signal) {
  const [tiles, list, top, damage] = [el("dl.tiles"), el("div"), el("div"), el("div.page")];
  const [boards, recent] = [
    el("div", waiting("Rating the players…")),
    el("div", waiting("Loading…")),
  ];
  const loadRecent = loader(recent, "games", {}, signal, ({ games }) =>
    gamesTable(games.slice(0, 6)),
  );
  const loadBoards = loader(boards, "leaderboard", {}, signal, ({ sheets }) =>
    boardSummary(sheets),
  );
  const more = el("button", { onclick: showMore }, "Show more runs");
  const body = [
    top,
    damage,
    tiles,
    card("Runs", list, more),
    el(
      "div.halves",
      card(["Leaderboard", el("a", { href: "#/leaderboard" }, "In full")], boards),
      card(["Latest games", el("a", { href: "#/games" }, "All games")], recent),
    ),
  ];
  let [shown, latest] = [Number(route().params.shown) || RUNS_SHOWN];

  function showMore() {
    alsoRemember({ shown: (shown += 50) });
    draw(latest);
  }

  function draw(answer) {
    const { out, runs, live, warnings } = (latest = answer);
    fill(damage, notices(warnings)).hidden = !warnings.length;
    if (!runs.length)
      return fill(page, heading("Dashboard", `In ${out}`), damage, nothingYet(answer.out_option));
    if (!top.isConnected) {
      fill(
        top,
        heading("Dashboard", `In ${out}`, el("a.button.primary", { href: "#/new" }, "New game")),
      );
      fill(page, body);
    }
    const going = runs.filter((run) => run.status === "running");
    const games = sum(runs, (run) => run.games);
    fill(
      tiles,
      tile("Runs", number(runs.length)),
      tile("Running now", number(going.length)),
      tile("Games", number(games)),
      tile("Known spend", dollars(sum(runs, (run) => run.cost ?? 0))),
    );
    const rows = [...going, ...runs.filter((run) => run.status !== "running")].slice(0, shown);
    const columns = ["Run", "Players", "Started", "Status", "Progress", "Spend"];
    fill(
      list,
      table(
        "Runs",
        columns,
        rows.map((run) => runRow(run, live)),
        4,
      ),
    ).className = "stacks runs";
    more.hidden = runs.length <= shown;
    loadRecent(games);
    loadBoards(sum(runs, (run) => (run.kind === "play" ? 0 : run.games)));
  }
  await watch("runs", signal, draw);
}

const nothingYet = (outOption) =>
  el(
    "section.card.empty",
    el("h2", "No runs yet"),
    el("p", "Start a game here, or run a tournament in a terminal. It will appear as it goes."),
    el("pre", `llm-envs tournament GAME -p PLAYER -p PLAYER ${outOption}`),
    el("a.button.primary", { href: "#/new" }, "Start a game"),
  );

const resumeCard = (command) =>
  card(
    "To continue",
    el("pre", command),
    copyButton("Copy the command", () => command),
  );

function movesLink(run) {
  if (run.has_moves)
    return el("p", el("a.button", { href: gameLink(`${run.run}.0`) }, "Replay it"));
  return run.status === "stopped" && el("p.quiet", "No move of this game was stored.");
}

export async function runPage(page, id, signal) {
  const [facts, results, games] = [
    el("div.page"),
    el("div.page", waiting("Working out the results…")),
    el("div"),
  ];
  const path = `runs/${encodeURIComponent(id)}`;
  const loadResults = loader(results, `${path}/results`, {}, signal, ({ sheets }) =>
    sheets.map(sheetCard),
  );
  const loadGames = loader(games, "games", { run: id }, signal, (found) =>
    gamesTable(found.games.slice(0, 8)),
  );
  const all = el("a", { href: `#/games${query({ run: id })}` }, "All of this run’s games");
  await watch(path, signal, (run) => {
    const latest =
      run.counting === "game" && run.kind !== "play" && card(["Latest games", all], games);
    if (!facts.isConnected) fill(page, facts, results, latest);
    fill(
      facts,
      heading(`${runTitle(run)}, ${runKind(run)}`, run.run),
      el(
        "dl.tiles",
        tile("Status", status(run)),
        tile("Started", when(run.started_at)),
        tile("Progress", progress(run)),
        tile("Spend", spend(run)),
      ),
      run.status === "stopped" && el("p.notice", run.reason),
      run.status === "stopped" && run.resume && resumeCard(run.resume),
      run.kind === "play" && movesLink(run),
    );
    loadResults(run.games + run.status);
    loadGames(run.games);
  });
}
