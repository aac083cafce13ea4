// What the charts over a game's moves share: the line at the move shown, and seeking by pointer.
import { svgEl } from "./svg.js";

export class Timeline {
  constructor(replay) {
    this.replay = replay;
    this.cursor = svgEl("line.cursor", { y1: 0, y2: "100%" });
  }

  /** How far along a move is, from 0 to 100. */
  along(step) {
    return (100 * step) / Math.max(1, this.replay.last);
  }

  /** A chart whose width is the game's length. A click goes to its move, or to a mark's. */
  chart(label, ...shapes) {
    const seek = ({ clientX, target }) => {
      const { left, width } = node.getBoundingClientRect();
      const marked = target.closest("[data-move]")?.dataset.move;
      this.replay.seek(Number(marked ?? Math.round(((clientX - left) / width) * this.replay.last)));
    };
    const onpointermove = (event) => event.pointerType === "mouse" && event.buttons && seek(event);
    const attributes = { role: "img", "aria-label": label, onclick: seek, onpointermove };
    const node = svgEl("svg.timeline", attributes, this.cursor, shapes);
    return node;
  }

  onStep(step) {
    for (const end of ["x1", "x2"]) this.cursor.setAttribute(end, `${this.along(step)}%`);
  }
}

export const percent = (share) => `${Math.round(100 * share)}%`;
