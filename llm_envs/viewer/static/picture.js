// The picture of a position, or its text where the game has no picture.
import { el, fill, waiting } from "./dom.js";

const TALL = 1.3; // A picture of these proportions is scrolled, since it would be too small to read.

export class Picture {
  constructor(replay) {
    this.replay = replay;
    this.node = el(
      "div.picture",
      waiting("Dealing. The first game after an install takes up to a minute to compile."),
    );
  }

  onPosition({ picture, text }, step, story) {
    const image =
      picture && new DOMParser().parseFromString(picture, "image/svg+xml").documentElement;
    image?.classList.toggle(
      "tall",
      image.viewBox.baseVal.height > TALL * image.viewBox.baseVal.width,
    );
    fill(
      this.node,
      image ?? el("pre", { tabindex: 0, role: "group", "aria-label": "The position" }, text),
    );
    Object.assign(this.node.dataset, { step, view: story.view });
  }
}
