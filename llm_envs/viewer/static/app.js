import { onRoute } from "./dom.js";
import { gamesPage } from "./games.js";
import { positionPage } from "./position.js";
import { positionsPage } from "./positions.js";
import { replayPage } from "./replay.js";
import { leaderboardPage } from "./results.js";
import { runPage, runsPage } from "./runs.js";
import { servedGame } from "./server.js";
import { setupPage } from "./setup.js";

onRoute((page, { path, params }, signal) => {
  const [, name = "", id, part] = path.split("/").map(decodeURIComponent);
  for (const link of document.querySelectorAll("[data-page]")) {
    link.ariaCurrent = link.dataset.page === (name || "runs") ? "page" : null;
  }
  if (name === "games" && id) return replayPage(page, servedGame(id, signal), params, signal);
  if (name === "runs" && part === "positions") return positionsPage(page, id, params, signal);
  if (name === "runs" && part === "position") return positionPage(page, id, params, signal);
  if (name === "runs" && id) return runPage(page, id, signal);
  if (name === "games") return gamesPage(page, params, signal);
  if (name === "leaderboard") return leaderboardPage(page, params, signal);
  if (name === "new") return setupPage(page, params, signal);
  if (name === "" || name === "runs") return runsPage(page, signal);
  throw new Error("There is no such page.");
});
