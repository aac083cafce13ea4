// The move that a person is putting together, which the picture and the form both show and change.
import { sum } from "./dom.js";

class AmountBlank {
  constructor(part) {
    Object.assign(this, part, { value: part.least });
  }
  get words() {
    const { value, least, most } = this;
    return Number.isInteger(value) && value >= least && value <= most ? `${value}` : null;
  }
}

class BundleBlank {
  constructor(part) {
    const things = Object.keys(part.stock).filter((thing) => part.stock[thing] > 0);
    Object.assign(this, part, { counts: new Map(things.map((thing) => [thing, 0])) });
  }
  get total() {
    return sum([...this.counts.values()], (count) => count);
  }
  get words() {
    if (this.size == null ? !this.total : this.total !== this.size) return null;
    const taken = [...this.counts].filter(([, count]) => count > 0);
    return taken.map(([thing, count]) => `${count} ${thing}`).join(" ");
  }
  mayAdd(thing) {
    return this.counts.get(thing) < this.stock[thing] && this.total < (this.size ?? Infinity);
  }
  add(thing, more) {
    this.counts.set(thing, this.counts.get(thing) + more);
  }
  answersTo(name) {
    return this.counts.has(name);
  }
  /** A pick adds one, and a pick too many puts them all back. */
  advance(thing) {
    this.add(thing, this.mayAdd(thing) ? 1 : -this.counts.get(thing));
  }
  shown(thing) {
    return this.counts.get(thing) ? `×${this.counts.get(thing)}` : "";
  }
}

class ChoiceBlank {
  constructor(part) {
    Object.assign(this, part, { words: null });
  }
  answersTo(name) {
    return name === this.label;
  }
  advance() {
    this.words = this.options[(this.options.indexOf(this.words) + 1) % this.options.length];
  }
  shown() {
    return this.words ?? "";
  }
}

const BLANKS = { amount: AmountBlank, bundle: BundleBlank, choice: ChoiceBlank };

/** A move with blanks. */
class Composition {
  constructor({ title, parts, separator }) {
    Object.assign(this, { title, separator });
    this.parts = parts.map((part) => (part.kind in BLANKS ? new BLANKS[part.kind](part) : part));
    this.blanks = this.parts.filter((part) => part.kind in BLANKS);
  }
  /** The move's name, or null until every blank is filled. */
  get move() {
    const words = this.parts.map((part) => part.words);
    return words.includes(null) ? null : words.join(this.separator);
  }
}

class Draft extends EventTarget {
  /** The targets that have been picked, the earliest first. */
  picks = [];
  /** The composition that was last filled in from the picture. */
  composing = null;

  constructor(seat) {
    super();
    Object.assign(this, { seat, turn: seat.turn });
    this.compositions = this.turn.composers.map((composer) => new Composition(composer));
    this.targets = this.turn.targets.filter((each) => each.moves.length || this.blankOf(each));
    const carried = this.targets.flatMap((target) => target.moves);
    this.carriers = Map.groupBy(carried, (move) => move);
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** Call `draw` now, and after each change. */
  watch(draw) {
    this.addEventListener("change", draw);
    draw();
  }

  /** The blank that a target fills in, if it carries no move of its own. */
  blankOf({ name, moves }) {
    if (moves.length) return null;
    const blanks = this.compositions.flatMap((composition) => composition.blanks);
    return blanks.find((blank) => blank.answersTo?.(name));
  }

  /** The moves that all these targets carry. */
  movesOf([first, ...others]) {
    return first?.moves.filter((move) => others.every(({ moves }) => moves.includes(move))) ?? [];
  }

  /** The move that a target makes by itself, if it carries no other. */
  wholeMove({ moves }) {
    return moves.length === 1 && this.carriers.get(moves[0]).length === 1 ? moves[0] : null;
  }

  /** The moves that need no further pick. */
  get ready() {
    if (this.composing) return [this.composing.move].filter(Boolean);
    const moves = this.movesOf(this.picks);
    if (moves.length === 1) return moves;
    return moves.filter((move) => this.carriers.get(move).length === this.picks.length);
  }

  fits(target) {
    return !this.picks.length || this.movesOf([...this.picks, target]).length > 0;
  }

  /** With `asksFirst`, even a whole move waits for a second pick. */
  pick(target, asksFirst) {
    const [blank, isPicked] = [this.blankOf(target), this.picks.includes(target)];
    const move = this.wholeMove(target);
    if (move && (isPicked || !asksFirst)) return this.seat.play(move);
    this.composing = this.compositions.find(({ blanks }) => blanks.includes(blank));
    if (blank) {
      this.picks = [];
      blank.advance(target.name);
    } else if (isPicked) {
      this.picks = this.picks.filter((each) => each !== target);
    } else {
      while (!this.fits(target)) this.picks.shift();
      this.picks.push(target);
    }
    this.changed();
  }

  clear() {
    this.picks = [];
    this.changed();
  }
}

const drafts = new WeakMap();

/** The draft for a seat's open turn, or null between turns. */
export function draftOf(seat) {
  if (!seat.turn) return null;
  if (drafts.get(seat)?.turn.number !== seat.turn.number) drafts.set(seat, new Draft(seat));
  return drafts.get(seat);
}
