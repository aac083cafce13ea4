// The worst moves of a game.
import { card, el, fill, number } from "./dom.js";
import { regretText, seatName } from "./moves.js";

const WORST_SHOWN = 8;

/** The moves of models and people, whom a game is played to judge; with neither, everybody's. */
function judgedMoves({ frames, players }) {
  const moves = frames.map(({ move }, step) => ({ step, move })).filter(({ move }) => move);
  const isJudged = ({ move }) => move.calls > 0 || players[move.seat] === "human";
  return moves.some(isJudged) ? moves.filter(isJudged) : moves;
}

/** Graded moves by regret, then fallbacks, then moves that had to be asked for again. */
function worstMoves(story) {
  const rank = ({ regret, fault, calls }) =>
    regret >= 0.005 ? 2 + regret : fault ? 2 : Number(calls > 1);
  return judgedMoves(story)
    .filter(({ move }) => rank(move))
    .sort((a, b) => rank(b.move) - rank(a.move))
    .slice(0, WORST_SHOWN);
}

function worstList(story, worst, go) {
  const lost = (move) =>
    `regret ${regretText(story, move)}${move.best ? `, best ${move.best}` : ""}`;
  const why = (move) => (move.regret >= 0.005 ? lost(move) : move.fault ? "fallback" : "retried");
  return el(
    "ol.worst",
    worst.map(({ step, move }) =>
      el(
        "li",
        el(
          "button",
          { onclick: () => go(step) },
          el("b", `Move ${number(step)}: ${move.name}`),
          el("small", seatName(story, move.seat)),
          el("small", why(move)),
        ),
      ),
    ),
  );
}

export class WorstMoves {
  constructor(replay) {
    this.replay = replay;
    this.list = el("div");
    this.node = card("Worst moves", this.list);
    this.node.classList.add("late");
  }

  onStory(story) {
    const worst = worstMoves(story);
    if (JSON.stringify(worst) !== JSON.stringify(this.worst))
      fill(
        this.list,
        worstList(story, worst, (step) => this.replay.seek(step)),
      );
    this.worst = worst;
    this.node.hidden = !worst.length;
  }

  /** Go to the worst move, or from one of them to the next worst. */
  next() {
    const [steps, { step }] = [this.worst.map((each) => each.step), this.replay];
    const index = step === this.visited ? steps.indexOf(step) + 1 : 0;
    if (steps.length) this.replay.seek((this.visited = steps[index % steps.length]));
  }
}
