// Who suspected whom: a lane for each seat over the moves, and the whole table at the move shown.
import { capital, card, el, field, fill, number, scrolling, select, sum } from "./dom.js";
import { svgEl } from "./svg.js";
import { percent, Timeline } from "./timeline.js";

const KINDS = { believed: "Believed", said: "Said" };

/** Each holder's latest reading of each suspect, up to a move. */
function latestReadings(readings, step) {
  const latest = new Map();
  for (const [at, holder, suspect, level] of readings)
    if (at <= step) latest.set(`${holder} ${suspect}`, level);
  return latest;
}

/** The mean of the holders' latest readings of one suspect, at each move that changes it. */
function meanOverTime(readings) {
  const [latest, means] = [new Map(), new Map()];
  for (const [step, holder, , level] of readings) {
    latest.set(holder, level);
    means.set(step, sum([...latest.values()], (each) => each) / latest.size);
  }
  return [...means];
}

export class SuspicionCard {
  holder = "";

  constructor(replay) {
    this.replay = replay;
    this.timeline = new Timeline(replay);
    [this.body, this.lanes, this.matrix] = [el("div"), el("div"), el("div")];
    this.node = card("Who suspected whom", this.body);
    this.node.classList.add("suspicion", "late");
  }

  get readings() {
    return this.suspicion[this.kind];
  }

  show(suspicion) {
    const kinds = Object.keys(KINDS).filter((kind) => suspicion?.[kind].length);
    this.suspicion = kinds.length ? suspicion : null;
    this.node.hidden = !this.suspicion;
    if (!this.suspicion) return fill(this.body);
    if (!kinds.includes(this.kind)) [this.kind] = kinds;
    const buttons = kinds.map((kind) => {
      const onclick = () => {
        this.kind = kind;
        buttons.forEach((button, index) => (button.ariaPressed = `${kinds[index] === kind}`));
        this.draw();
      };
      return el("button", { "aria-pressed": `${kind === this.kind}`, onclick }, KINDS[kind]);
    });
    const holders = this.replay.story.players.map((_, seat) => [seat, `player_${seat}`]);
    const choose = (holder) => {
      this.holder = holder;
      this.draw();
    };
    fill(
      this.body,
      el(
        "div.toolbar",
        field("By", select([["", "everybody"], ...holders], this.holder, choose)),
        el("div.segments", { role: "group", "aria-label": "Source" }, buttons),
      ),
      this.lanes,
      this.matrix,
    );
    this.draw();
  }

  seatLabel(seat) {
    const role = this.suspicion.roles?.[seat];
    const name = role ? role.name : this.replay.story.players[seat];
    return el(role?.hides ? "span.hides" : "span", el("span.seat-number", seat), " ", name);
  }

  draw() {
    const { timeline, replay } = this;
    const seats = [...replay.story.players.keys()];
    const chosen = this.readings.filter(([, holder]) => ["", `${holder}`].includes(this.holder));
    const bySuspect = Map.groupBy(chosen, ([, , suspect]) => suspect);
    const height = 100 / seats.length;
    const lanes = seats.map((seat) => {
      const means = meanOverTime(bySuspect.get(seat) ?? []);
      const floor = height * (seat + 0.92);
      const corners = means.flatMap(([step, level], index) =>
        [step, means[index + 1]?.[0] ?? replay.last].map(
          (at) => `${timeline.along(at)},${floor - 0.84 * height * level}`,
        ),
      );
      const start = `${timeline.along(means[0]?.[0] ?? 0)},${floor}`;
      return [
        svgEl("rect", { x: 0, y: height * (seat + 0.08), width: 100, height: 0.84 * height }),
        means.length > 0 && [
          svgEl("polygon", { points: [start, ...corners, `100,${floor}`].join(" ") }),
          svgEl("polyline", { points: corners.join(" ") }),
        ],
      ];
    });
    const meaning = {
      believed: `the probability that it is on the hidden side (${capital(this.suspicion.minority)})`,
      said: "the share who last accused it, of those who accused it or vouched for it",
    }[this.kind];
    fill(
      this.lanes,
      el(
        "div.lanes",
        el(
          "div",
          seats.map((seat) => this.seatLabel(seat)),
        ),
        timeline.chart(
          "The suspicion of each seat over the moves. The table below has it for the move shown.",
          svgEl("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lanes),
        ),
      ),
      el("small", `A seat’s lane rises with ${meaning}.`),
    );
    timeline.cursor.parentNode.append(timeline.cursor); // Over the lanes, which would hide it.
    this.onStep(replay.step);
  }

  cell(level) {
    if (level == null) return el("td");
    const said = level ? ["✗", "accuses"] : ["✓", "vouches"];
    const mark = el("span", { role: "img", "aria-label": said[1], title: said[1] }, said[0]);
    const shown = this.kind === "said" ? mark : percent(level);
    return el("td.shaded", { style: { "--level": level } }, shown);
  }

  onStep(step) {
    if (!this.suspicion) return;
    this.timeline.onStep(step);
    const seats = [...this.replay.story.players.keys()];
    const latest = latestReadings(this.readings, step);
    const holders = seats.filter((seat) => this.readings.some(([, holder]) => holder === seat));
    const head = seats.map((seat) => el("th", { scope: "col" }, el("span.seat-number", seat)));
    const rows = holders.map((holder) =>
      el(
        "tr",
        el("th", { scope: "row" }, this.seatLabel(holder)),
        seats.map((suspect) => this.cell(latest.get(`${holder} ${suspect}`))),
      ),
    );
    const key = this.kind === "said" ? " (✗ accuses, ✓ vouches)" : "";
    fill(
      this.matrix,
      el("h3", `At move ${number(step)}, each row’s view of each column${key}`),
      scrolling(
        "Suspicion at this move",
        el("table.matrix", el("thead", el("tr", el("td"), head)), el("tbody", rows)),
      ),
    );
  }
}
