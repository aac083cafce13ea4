// The graph of each seat's chances, with the mistakes marked on it.
import { capital, card, el, fill, number, signed } from "./dom.js";
import { regretText } from "./moves.js";
import { svgEl } from "./svg.js";
import { percent, Timeline } from "./timeline.js";

const MOST_MARKS = 12;
const LEAST_REGRET = 0.005;
const COLOURS = 6;

/** The value between the two nearest moves at which it was reckoned. */
function valueAt(steps, values, step) {
  const after = steps.findIndex((each) => each >= step);
  if (after <= 0) return values.at(after);
  const share = (step - steps[after - 1]) / (steps[after] - steps[after - 1]);
  return values[after - 1] + share * (values[after] - values[after - 1]);
}

/** The lowest, middle and highest value of the axis. */
function axisOf({ is_chance, lines }) {
  if (is_chance) return [0, 0.5, 1];
  const values = lines.flatMap((line) => line.values);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const unit = 10 ** Math.floor(Math.log10(most - least || 1)) / 2;
  const [low, high] = [Math.floor(least / unit) * unit, Math.ceil(most / unit) * unit];
  if (low === high) return [low - unit, low, low + unit];
  return [low, low < 0 && high > 0 ? 0 : (low + high) / 2, high];
}

const isMistake = (move) => move?.regret >= LEAST_REGRET;

const worstMistakes = (story) =>
  story.frames
    .map(({ move }, step) => ({ move, step }))
    .filter(({ move }) => isMistake(move))
    .sort((a, b) => b.move.regret - a.move.regret)
    .slice(0, MOST_MARKS);

/** Past the last colour, lines are dashed. */
const lookOf = (index) => `series-${index % COLOURS}${index >= COLOURS ? ".dashed" : ""}`;

export class ChancesCard {
  constructor(replay) {
    this.replay = replay;
    this.timeline = new Timeline(replay);
    [this.title, this.body, this.verdict] = [el("span"), el("div"), el("p.verdict")];
    this.node = card(this.title, this.body);
    this.node.classList.add("chances");
  }

  show(review) {
    const chances = (this.chances = review?.chances);
    this.node.hidden = !(chances || review?.no_chances || review?.isPending);
    this.node.ariaBusy = `${Boolean(review?.isPending)}`;
    const { view, reward_unit: unit } = this.replay.story;
    const reward = `Expected reward${unit ? `, in ${unit}` : ""}`;
    fill(this.title, !chances ? "Chances" : chances.is_chance ? "Chance to win" : reward);
    if (!chances) {
      const note = review?.isPending ? "Working out the chances…" : review?.no_chances;
      return fill(this.body, el(review?.isPending ? "p.quiet.pending" : "p.quiet", note));
    }
    this.format = chances.is_chance ? percent : signed;
    this.readings = chances.lines.map(() => el("b"));
    const method = chances.games
      ? `Baselines play on ${number(chances.games)} times at each point`
      : "A value function’s estimate";
    const basis = view === "all" ? "" : ", from what the seat knew at its turn";
    fill(
      this.body,
      this.graph(),
      el("ul.legend", chances.lines.map(this.legendEntry, this)),
      this.verdict,
      el("small", `${method}${basis}.`),
    );
    this.onStep(this.replay.step);
  }

  legendEntry({ name, seats }, index) {
    const isSeat = name === `player_${seats[0]}`;
    const label = isSeat
      ? `${seats[0]} ${this.replay.story.players[seats[0]]}`
      : `${capital(name)} (${seats.join(", ")})`;
    return el(`li.${lookOf(index)}`, el("span", label), this.readings[index]);
  }

  graph() {
    const { chances, timeline, format } = this;
    const { steps, lines } = chances;
    const axis = axisOf(chances);
    const down = (value) => (100 * (axis[2] - value)) / (axis[2] - axis[0]);
    const rules = axis.map((value) => [
      svgEl("line.rule", { x1: 0, x2: "100%", y1: `${down(value)}%`, y2: `${down(value)}%` }),
      svgEl("text", { x: -8, y: `${down(value)}%` }, format(value)),
    ]);
    const paths = lines.map(({ values }, index) => {
      const points = steps.map((step, n) => `${timeline.along(step)},${down(values[n])}`);
      return svgEl(`polyline.${lookOf(index)}`, { points: points.join(" ") });
    });
    const { story } = this.replay;
    const mistakes = worstMistakes(story);
    const marks = mistakes.toReversed().map(({ move, step }) => {
      const index = lines.findIndex(({ seats }) => seats.includes(move.seat));
      const place = {
        cx: `${timeline.along(step)}%`,
        cy: `${down(valueAt(steps, lines[index].values, step))}%`,
        r: 3.5 + (3.5 * move.regret) / mistakes[0].move.regret,
        "data-move": step,
      };
      const title = svgEl("title", {}, `Move ${step}: ${move.name}, ${regretText(story, move)}`);
      return svgEl(`circle.mistake.${lookOf(index)}`, place, title);
    });
    const course = lines.map(
      ({ name, values }) => `${name} from ${format(values[0])} to ${format(values.at(-1))}`,
    );
    const marked = mistakes.map(({ step }) => step).sort((a, b) => a - b);
    return timeline.chart(
      `${course.join("; ")}.${marked.length ? ` Mistakes at moves ${marked.join(", ")}.` : ""}`,
      rules,
      svgEl("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, paths),
      marks,
    );
  }

  onStep(step) {
    const { chances, replay } = this;
    if (!chances) return;
    this.timeline.onStep(step);
    chances.lines.forEach(({ values }, index) =>
      fill(this.readings[index], this.format(valueAt(chances.steps, values, step))),
    );
    const move = replay.story.frames[step]?.move;
    const hasMarks = this.body.querySelector(".mistake");
    fill(
      this.verdict,
      isMistake(move)
        ? [
            `player_${move.seat} played `,
            el("b.worse", move.name),
            move.best && ["; better was ", el("b.better", move.best)],
            `. Regret: ${regretText(replay.story, move)}.`,
          ]
        : el("span.quiet", hasMarks ? "The dots are the worst mistakes." : "No mistake is graded."),
    );
  }
}
