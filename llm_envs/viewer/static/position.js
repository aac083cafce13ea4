// One graded position: what the seat saw, what each move is worth, and each player's answer.
import { capital, card, el, fill, gameTitle, heading } from "./dom.js";
import { decisionDetails, fact } from "./moves.js";
import { markedAnswer, positionLink, positionsLink, runPath } from "./positions.js";
import { get } from "./server.js";
import { parsedPicture } from "./svg.js";

const MOST_UNFOLDED = 8;

const twoPlaces = (value) => value.toFixed(2).replace("-", "−");

/** The best moves and all that were chosen, then the rest in a fold. */
function valueBars({ values }, answers) {
  const [best, worst] = [values[0][1], values.at(-1)[1]];
  const choosers = Map.groupBy(answers, ({ move, fault }) => (fault ? null : move));
  const row = ([move, value]) => {
    const share = best > worst ? (value - worst) / (best - worst) : 1;
    const names = choosers.get(move)?.map(({ player }) => player);
    return el(
      "li",
      el("span.name", move, names && el("small", names.join(", "))),
      el(value === best ? "span.bar.better" : "span.bar", { style: { "--share": share } }),
      el("span.value", twoPlaces(value)),
    );
  };
  const { true: shown, false: rest } = Object.groupBy(
    values,
    ([move], rank) => rank < MOST_UNFOLDED || choosers.has(move),
  );
  const bars = (some) => el("ol.ratings", some.map(row));
  return [
    bars(shown),
    rest && el("details", el("summary", `The other ${rest.length}`), bars(rest)),
  ];
}

function answerCard(answer, unit) {
  const facts = el(
    "dl.facts",
    fact("Reward", twoPlaces(answer.reward)),
    fact("Regret", `${twoPlaces(answer.regret)} ${unit}`),
  );
  const details = decisionDetails(answer.decision, new Set());
  return card(answer.player, el("div.move", el("p.played", markedAnswer(answer)), facts, details));
}

export async function positionPage(page, run, { task, number }, signal) {
  const position = await get(`${runPath(run)}/position`, { task, number }, signal);
  const answers = position.players.flatMap((name) =>
    position.answers.filter(({ player }) => player === name),
  );
  const neighbour = (label, other) =>
    other != null && el("a.button", { href: positionLink(run, position.task, other) }, label);
  const text = el(
    "pre",
    { tabindex: 0, role: "group", "aria-label": "The position" },
    position.text,
  );
  const seen = position.picture
    ? [
        el("div.picture.seen", parsedPicture(position.picture)),
        el("details", el("summary", "The position as text"), text),
      ]
    : text;
  fill(
    page,
    heading(
      `${gameTitle(position.game)}, position ${position.number}`,
      capital([position.kind, position.role].filter(Boolean).join(" · ")),
      neighbour("Previous", position.previous),
      neighbour("Next", position.next),
      el("a.button", { href: positionsLink({ run, task: position.task }) }, "All positions"),
    ),
    el(
      "div.halves",
      card("What the seat saw", position.question && el("p.question", position.question), seen),
      el(
        "div.column",
        card(["The moves’ values", el("span.quiet", position.unit)], valueBars(position, answers)),
        answers.map((answer) => answerCard(answer, position.unit)),
      ),
    ),
  );
}
