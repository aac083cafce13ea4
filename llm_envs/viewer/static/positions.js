// A run's graded positions, with each player's answer to each.
import {
  badge,
  el,
  field,
  fill,
  heading,
  number,
  problem,
  query,
  remember,
  select,
  table,
} from "./dom.js";
import { get } from "./server.js";

const ORDERS = [
  ["number", "By number"],
  ["hardest", "Hardest first"],
  ["disputed", "Most disputed first"],
];

export const runPath = (run) => `runs/${encodeURIComponent(run)}`;
export const positionsLink = ({ run, task }) => `#/${runPath(run)}/positions${query({ task })}`;
export const positionLink = (run, task, number) =>
  `#/${runPath(run)}/position${query({ task, number })}`;

/** An answer's move, marked by whether it was a best one. */
export function markedAnswer({ move, reward, fault }) {
  if (fault) return badge("no usable move", "warn");
  return reward === 1 ? el("span.better", `✓ ${move}`) : el("span.worse", `✗ ${move}`);
}

function positionsTable(run, { task, players, positions }) {
  const rows = positions.map(({ number, kind, role, best, answers }) => [
    [
      el("a.strong", { href: positionLink(run, task, number) }, `Position ${number}`),
      el("small", [kind, role].filter(Boolean).join(" · ")),
    ],
    best,
    ...players.map((player) => {
      const answer = answers.find((each) => each.player === player);
      return answer ? markedAnswer(answer) : el("span.quiet", "–");
    }),
  ]);
  return table("Positions", ["Position", "Best move", ...players], rows);
}

export async function positionsPage(page, run, params, signal) {
  const wanted = { task: params.task, order: params.order, page: Number(params.page) || null };
  const [list, found] = [el("div.positions"), el("p.quiet", { role: "status" })];
  const turn = (label, by) => {
    const onclick = ({ target }) =>
      target.ariaDisabled || change({ page: (wanted.page ?? 1) + by });
    return el("button", { onclick }, label);
  };
  const [previous, next] = [turn("Previous", -1), turn("Next", 1)];

  const change = (values) => load(values).catch((error) => fill(list, problem(error)));

  let latest;
  async function load(values) {
    remember(Object.assign(wanted, { page: null }, values));
    const mine = (latest = get(`${runPath(run)}/positions`, wanted, signal));
    const answer = await mine;
    if (mine !== latest) return answer;
    const before = ((wanted.page ?? 1) - 1) * answer.page_size;
    const last = before + answer.positions.length;
    fill(list, positionsTable(run, answer));
    fill(
      found,
      last > before
        ? `${number(before + 1)}–${number(last)} of ${number(answer.count)}`
        : "No answers here yet.",
    );
    previous.ariaDisabled = before ? null : "true";
    next.ariaDisabled = last < answer.count ? null : "true";
    return answer;
  }

  const { task, tasks } = await load({ page: wanted.page });
  fill(
    page,
    heading("Graded positions", run, el("a.button", { href: `#/${runPath(run)}` }, "The results")),
    el(
      "section.card",
      { "aria-label": "Positions" },
      el(
        "div.filters",
        field(
          "Task",
          select(tasks, task, (task) => change({ task })),
        ),
        field(
          "Order",
          select(ORDERS, wanted.order, (order) => change({ order })),
        ),
      ),
      list,
      el("div.pager", found, previous, next),
    ),
  );
}
