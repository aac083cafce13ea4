// The targets that lie over a picture, and the bar under it that says what has been picked.
import { el, fill, sum } from "./dom.js";
import { svgEl } from "./svg.js";
import { moveButton } from "./turn.js";

const FINGER_PIXELS = 24;
const FEW_TO_OFFER = 4;
const MOST_BOLD = 60; // More outlines than this would drown the picture.
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const middleOf = (points) => [0, 1].map((axis) => sum(points, (at) => at[axis]) / points.length);
const cheapest = (items, cost) =>
  items.filter((item) => cost(item) < Infinity).sort((a, b) => cost(a) - cost(b))[0];

export class Targets {
  spots = [];

  constructor() {
    this.layer = svgEl("svg.targets", {
      role: "group",
      "aria-label": "Moves on the picture",
      tabindex: -1,
      onkeydown: (event) => this.press(event),
    });
    this.hint = el("p.quiet", { role: "status" });
    this.offers = el("div.moves");
    this.bar = el("div.picks", this.hint, this.offers);
  }

  /** Show a draft's targets, or with null, none. The keyboard keeps its place from turn to turn. */
  show(draft) {
    if (draft === this.draft) return;
    this.draft = draft;
    const hadFocus = this.layer.contains(document.activeElement);
    this.spots = draft?.targets.map((target) => this.spotOf(target)) ?? [];
    fill(
      this.layer,
      this.spots.map((spot) => spot.node),
    );
    this.layer.classList.toggle("dense", this.spots.length > MOST_BOLD);
    const [x, y] = this.place ?? [0, 0];
    const start = cheapest(this.spots, ({ middle }) => Math.hypot(middle[0] - x, middle[1] - y));
    start?.node.setAttribute("tabindex", 0);
    if (hadFocus) (start?.node ?? this.layer).focus({ preventScroll: true });
    if (draft) draft.watch(() => draft === this.draft && this.draw());
    else [this.hint, this.offers].forEach((node) => fill(node));
  }

  spotOf(target) {
    const { draft } = this;
    const [move, middle] = [draft.wholeMove(target), middleOf(target.outlines[0])];
    const label = move && move !== target.name ? `${target.name}: ${move}` : target.name;
    // A count sits on the top edge, clear of any number that the shape has of its own.
    const top = Math.min(...target.outlines[0].map(([, y]) => y));
    const isCounted = draft.blankOf(target)?.kind === "bundle";
    const value = svgEl("text", { x: middle[0], y: isCounted ? top : middle[1] });
    const node = svgEl(
      "g.target",
      {
        role: "button",
        tabindex: -1,
        "data-name": target.name,
        onclick: (event) => this.click(event, spot),
        onfocus: () => this.rove(spot),
      },
      svgEl("title", {}, [label, draft.turn.notes[move]].filter(Boolean).join(" · ")),
      target.outlines.map((outline) => svgEl("polygon", { points: outline.join(" ") })),
      value,
    );
    const spot = { target, node, middle, label, value };
    return spot;
  }

  /** The targets are one stop for the Tab key. */
  rove(focused) {
    for (const spot of this.spots) spot.node.setAttribute("tabindex", spot === focused ? 0 : -1);
    this.place = focused.middle;
  }

  click({ pointerType }, { target, node }) {
    const { width, height } = node.getBoundingClientRect();
    this.draft.pick(target, pointerType === "touch" && Math.min(width, height) < FINGER_PIXELS);
  }

  press(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!(key in DIRECTIONS || ["Enter", " ", "Escape"].includes(key))) return;
    event.preventDefault();
    const spot = this.spots.find(({ node }) => node === event.target);
    if (!spot) return;
    if (key in DIRECTIONS) this.neighbour(spot, ...DIRECTIONS[key])?.node.focus();
    else if (key === "Escape") this.draft.clear();
    else if (!event.repeat) this.draft.pick(spot.target, false);
  }

  /** Left and Right go through every target in reading order. Up and Down go to the nearest. */
  neighbour(spot, right, down) {
    const [x, y] = spot.middle;
    if (down)
      return cheapest(this.spots, ({ middle }) => {
        const ahead = (middle[1] - y) * down;
        return ahead > 1 ? ahead + 2 * Math.abs(middle[0] - x) : Infinity;
      });
    const read = this.spots.toSorted(
      (a, b) => Math.round(a.middle[1] - b.middle[1]) || a.middle[0] - b.middle[0],
    );
    return read[read.indexOf(spot) + right];
  }

  draw() {
    const { draft } = this;
    for (const { target, node, label, value } of this.spots) {
      const [blank, isPicked] = [draft.blankOf(target), draft.picks.includes(target)];
      const shown = blank?.shown(target.name) ?? "";
      fill(value, shown);
      node.ariaLabel = shown ? `${label}: ${shown}` : label;
      if (!blank && !draft.wholeMove(target)) node.ariaPressed = `${isPicked}`;
      node.classList.toggle("picked", isPicked || Boolean(shown));
      node.classList.toggle("apart", !draft.fits(target));
    }
    const { picks, ready } = draft;
    const left = draft.movesOf(picks);
    const offered = ready.length || left.length > FEW_TO_OFFER ? ready : left;
    fill(this.hint, this.hintFor(offered));
    fill(
      this.offers,
      offered.map((move) => moveButton(move, draft, offered.length === 1)),
      picks.length > 0 && el("button.plain", { onclick: () => draft.clear() }, "Clear"),
    );
  }

  hintFor(offered) {
    const { picks, targets, composing } = this.draft;
    if (composing)
      return offered.length ? "Ready:" : `${composing.title}: there is more to fill in.`;
    if (!picks.length) return targets.length ? "Pick an outlined part of the picture." : "";
    const names = picks.map(({ name }) => name).join(", ");
    return offered.length ? `${names}:` : `${names}. Pick more.`;
  }
}
