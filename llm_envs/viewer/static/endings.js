// How a round ended, beside the new deal that the same move brought.
import { el, fill } from "./dom.js";
import { parsedPicture } from "./svg.js";

export class Endings {
  node = el("div.endings");

  onPosition({ endings }) {
    fill(this.node, endings.map(parsedPicture));
  }
}
