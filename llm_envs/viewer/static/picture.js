// The picture of a position, or its text where the game has no picture. A person moves on it.
import { el, waiting } from "./dom.js";
import { draftOf } from "./draft.js";
import { parsedPicture } from "./svg.js";
import { Targets } from "./targets.js";

const TALL = 1.3; // A picture of these proportions is scrolled, since it would be too small to read.
const FITTED = 1.8; // Up to these, it is made no higher than the window.

export class Picture {
  targets = new Targets();

  constructor(replay) {
    this.replay = replay;
    this.shown = waiting(
      "Dealing. The first game after an install takes up to a minute to compile.",
    );
    this.sheet = el("div.picture", this.shown);
    this.node = el("div", this.sheet);
  }

  onPosition({ picture, text }, step, story) {
    const image = picture && parsedPicture(picture);
    const shown =
      image ?? el("pre", { tabindex: 0, role: "group", "aria-label": "The position" }, text);
    this.shown.replaceWith(shown);
    Object.assign(this, { shown, image, step });
    Object.assign(this.sheet.dataset, { step, view: story.view });
    if (image) {
      const { width, height } = image.viewBox.baseVal;
      this.targets.layer.setAttribute("viewBox", image.getAttribute("viewBox"));
      this.sheet.style.setProperty("--proportions", width / height);
      this.sheet.classList.toggle("fitted", height < FITTED * width);
      for (const svg of [image, this.targets.layer])
        svg.classList.toggle("tall", height > TALL * width);
    }
    this.layTargets();
  }

  onStory() {
    this.layTargets();
  }

  /** The targets belong to the latest position, and to no earlier one. */
  layTargets() {
    const { replay, targets } = this;
    const isSeated = Boolean(this.image) && replay.isLive && replay.story.seat != null;
    if (!isSeated) {
      targets.layer.remove();
      targets.bar.remove();
    } else if (!targets.layer.isConnected) {
      this.sheet.append(targets.layer);
      this.node.append(targets.bar);
    }
    targets.show(isSeated && this.step === replay.last ? draftOf(replay.parts.seat) : null);
  }
}
