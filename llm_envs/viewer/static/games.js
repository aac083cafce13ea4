// The stored games, to filter and open.
import {
  count,
  el,
  field,
  fill,
  gameTitle,
  heading,
  number,
  options,
  problem,
  remember,
  select,
  table,
  when,
  withUnit,
} from "./dom.js";
import { get } from "./server.js";

export const gameLink = (id) => `#/games/${encodeURIComponent(id)}`;

/** Seats with the same player and result are told once. */
function outcome({ players, rewards, reward_unit }) {
  const groups = Map.groupBy(players.keys(), (seat) => `${rewards[seat]} ${players[seat]}`);
  const bestFirst = [...groups.values()].sort(([a], [b]) => rewards[b] - rewards[a]);
  return el(
    "ul.outcome",
    bestFirst.map(([seat, ...others]) =>
      el(
        rewards[seat] > 0 ? "li.won" : "li",
        players[seat],
        others.length > 0 && ` ×${others.length + 1}`,
        " ",
        el("b", withUnit(rewards[seat], reward_unit)),
      ),
    ),
  );
}

const remarks = (game) => [
  game.stage,
  game.options,
  game.truncated && "truncated at the limit of moves",
  !game.counted && "(!) counts in no result: its deal does not replay",
];

export function gamesTable(games) {
  if (!games.length) return el("p.quiet", "No games.");
  const rows = games.map((game) => [
    [
      el(
        "a.strong",
        { href: gameLink(`${game.run}.${game.number}`) },
        `${gameTitle(game.game)} #${game.number}`,
      ),
      el("small", remarks(game).filter(Boolean).join(" · ")),
    ],
    outcome(game),
    when(game.finished_at),
    count(game.moves, "move"),
  ]);
  return el(
    "div.stacks.games",
    table("Games", ["Game", "Players and rewards", "Finished", "Length"], rows, 3),
  );
}

export async function gamesPage(page, params, signal) {
  const { runs } = await get("runs", {}, signal);
  const { game, run, player, only, order } = params;
  const wanted = { game, run, player, only, order, page: params.page };
  const [results, found] = [el("div"), el("p.quiet", { role: "status" })];
  const distinct = (values) => [...new Set(values)].sort();
  const choose = (name, choices) =>
    select(choices, wanted[name], (value) => load({ [name]: value, page: null }));
  const outcomes = choose("only", []);
  const turn = (by) =>
    el(
      "button",
      { onclick: () => load({ page: Number(wanted.page ?? 1) + by }) },
      by < 0 ? "Previous" : "Next",
    );
  const [previous, next] = [turn(-1), turn(1)];
  let loads = 0;

  async function load(changes) {
    Object.assign(wanted, changes);
    if (!wanted.player && wanted.only !== "fallbacks") wanted.only = "";
    const byPlayer = wanted.player
      ? [
          ["won", "That player won"],
          ["lost", "That player lost"],
        ]
      : [];
    fill(
      outcomes,
      options([["", "Any"], ...byPlayer, ["fallbacks", "With fallback moves"]], wanted.only),
    );
    remember(wanted);
    const mine = ++loads;
    const answer = await get("games", wanted, signal).catch((error) => error);
    if (mine !== loads) return;
    if (answer instanceof Error) return fill(results, problem(answer));
    const before = ((wanted.page ?? 1) - 1) * answer.page_size;
    const last = before + answer.games.length;
    fill(results, gamesTable(answer.games));
    fill(
      found,
      answer.games.length > 0 &&
        `${number(before + 1)}–${number(last)} of ${count(answer.count, "game")}`,
    );
    [previous.disabled, next.disabled] = [!before, last >= answer.count];
  }

  const games = distinct(runs.flatMap((each) => each.games_played)).map((name) => [
    name,
    gameTitle(name),
  ]);
  fill(
    page,
    heading("Games"),
    el(
      "section.card",
      { "aria-label": "Stored games" },
      el(
        "div.filters",
        { role: "search" },
        field("Game", choose("game", [["", "Any"], ...games])),
        field("Run", choose("run", [["", "Any"], ...runs.map((each) => each.run)])),
        field(
          "Player",
          choose("player", [["", "Any"], ...distinct(runs.flatMap((each) => each.entrants))]),
        ),
        field("Outcome", outcomes),
        field(
          "Order",
          choose("order", [
            ["newest", "Newest first"],
            ["oldest", "Oldest first"],
            ["longest", "Longest first"],
            ["shortest", "Shortest first"],
          ]),
        ),
      ),
      results,
      el("div.pager", found, previous, next),
    ),
  );
  await load({});
}
